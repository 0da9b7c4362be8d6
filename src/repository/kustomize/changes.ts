import type { OverlayChanges, PatchTarget } from '../../inventory/kustomize-route.ts';
import { textAt, type Fields, listAt, fieldsAt, isFields } from '../../text/fields.ts';
import { documentsIn } from '../documents.ts';
import { makesSecrets } from '../secret-makers.ts';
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

/** `/metadata/namespace`, `metadata.namespace` */
const OWN_NAMESPACE = /(?<![\w.-][./])metadata[./]namespace/;

/** Of the operations of a patch, or the paths of a replacement. */
export const setsNamespace = (change: unknown): boolean => OWN_NAMESPACE.test(JSON.stringify(change ?? ''));

function movesSecrets(selector: unknown, change: unknown): boolean {
  const kind = textAt(selector, 'kind');
  // It may be a pattern.
  const isAnyKind = !/^\w+$/.test(kind);
  return (isAnyKind || makesSecrets(kind)) && setsNamespace(change);
}

/** What a kustomization does to the objects that it takes in. Flux's and Argo CD's settings have the same fields. */
export function changesOfOverlay(fields: Fields): OverlayChanges {
  const patches = [...listAt(fields, 'patches'), ...listAt(fields, 'patchesJson6902')];
  const strategic = listAt(fields, 'patchesStrategicMerge').map(String);
  const replacements = listAt(fields, 'replacements').map((one) => fieldsAt(one));
  const replacing = replacements.flatMap((one) => listAt(one, 'targets')).map((target) => fieldsAt(target));
  const replaced = [...replacements.map(({ source }) => source), ...replacing.map(({ select }) => select)];
  const transforms =
    listAt(fields, 'transformers').length > 0 || replacements.some((one) => textAt(one, 'path') !== '');
  const moves =
    patches.some((one) => isFields(one) && isFields(one.target) && movesSecrets(one.target, one.patch)) ||
    replacing.some(({ select, fieldPaths }) => movesSecrets(select, fieldPaths));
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
    affixes: textAt(fields, 'namePrefix') + textAt(fields, 'nameSuffix'),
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
    transforms,
    movesOrMakes: moves || transforms || listAt(fields, 'generators').length > 0,
  };
}
