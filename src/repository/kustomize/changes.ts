import type { OverlayChanges, PatchTarget } from '../../inventory/kustomize-route.ts';
import { textAt, type Fields, listAt, fieldsAt, isFields } from '../../text/fields.ts';
import { documentsIn } from '../documents.ts';
import { patchesRoutes } from './rerouting.ts';

/** `app=web`, `tier in (a, b)` */
const NEEDS_LABEL = /(?:^|,) ?([\w./-]{1,317})(?: ?=| in )/g;

const targetOf = (selector: unknown): PatchTarget => ({
  kind: textAt(selector, 'kind'),
  name: textAt(selector, 'name'),
  labels: [...textAt(selector, 'labelSelector').matchAll(NEEDS_LABEL)].map(([, label = '']) => label),
});

/** A patch without a target names its object itself. */
function targetsOfInline(text: string): PatchTarget[] {
  const documents = [...documentsIn(text, false)].filter((document) => 'value' in document);
  return documents.map(({ value }) =>
    targetOf({ kind: textAt(value, 'kind'), name: textAt(value, 'metadata', 'name') }),
  );
}

/** What a kustomization does to the objects that it takes in. Flux's and Argo CD's settings have the same fields. */
export function changesOfOverlay(fields: Fields): OverlayChanges {
  const patches = [...listAt(fields, 'patches'), ...listAt(fields, 'patchesJson6902')];
  const strategic = listAt(fields, 'patchesStrategicMerge').map(String);
  const replaced = listAt(fields, 'replacements').flatMap((one) => [
    fieldsAt(one).source,
    ...listAt(one, 'targets').map((target) => fieldsAt(target).select),
  ]);
  const added = [
    fields.commonLabels,
    fields.commonAnnotations,
    fieldsAt(fields, 'commonMetadata').labels,
    fieldsAt(fields, 'commonMetadata').annotations,
    ...listAt(fields, 'labels').map((labels) => fieldsAt(labels).pairs),
  ];
  return {
    adds: added.flatMap((map) => Object.keys(fieldsAt(map))),
    components: listAt(fields, 'components').map(String),
    renames: textAt(fields, 'namePrefix') + textAt(fields, 'nameSuffix') !== '',
    targets: [
      ...patches.flatMap((patch) =>
        fieldsAt(patch).target
          ? { ...targetOf(fieldsAt(patch).target), path: textAt(patch, 'path') || undefined }
          : targetsOfInline(textAt(patch, 'patch')),
      ),
      ...strategic.filter((text) => text.includes('\n')).flatMap(targetsOfInline),
      ...replaced.filter(isFields).map(targetOf),
    ],
    patchFiles: [
      ...strategic.filter((text) => !text.includes('\n')),
      ...patches.map((patch) => textAt(patch, 'path')),
    ].filter(Boolean),
    reroutes: patchesRoutes(fields),
    transforms:
      listAt(fields, 'transformers').length > 0 ||
      listAt(fields, 'replacements').some((one) => textAt(one, 'path') !== ''),
  };
}
