import { resolve } from 'node:path';
import { directoryOf } from '../../inventory/argo-directory.ts';
import type { Applier } from '../../inventory/kustomize-route.ts';
import { APPLICATION } from '../../kinds/application.ts';
import { kindAmong } from '../../kinds/kind.ts';
import { FLUX_KUSTOMIZATION } from '../../kinds/kustomization.ts';
import { type Fields, fieldsAt, textAt, isFields, listAt } from '../../text/fields.ts';
import { showName } from '../../values/names.ts';
import { changesOfOverlay } from './changes.ts';

/** What an object says of the folders that it applies. `root` is that of the repository. */
export function appliersIn(object: Fields, file: string, root: string): Applier[] {
  return asWritten(object, file, root).map((applier) => ({
    ...applier,
    components: applier.components.map((path) => resolve(applier.folder, path)),
  }));
}

function asWritten(object: Fields, file: string, root: string): Applier[] {
  if (!kindAmong([FLUX_KUSTOMIZATION, APPLICATION], object)) return [];
  const spec = fieldsAt(object, 'spec');
  const title = { file, kind: String(object.kind), name: showName(textAt(object, 'metadata', 'name')) };
  if (kindAmong([FLUX_KUSTOMIZATION], object)) {
    const [folder, namespace] = [resolve(root, `./${textAt(spec, 'path')}`), textAt(spec, 'targetNamespace')];
    return [
      {
        ...title,
        ...changesOfOverlay(spec),
        folder,
        mayBeForeign: folder === resolve(root) && !['', 'flux-system'].includes(textAt(spec, 'sourceRef', 'name')),
        namespace,
        defaultNamespace: '',
        decrypts: isFields(spec.decryption),
        substitutes: isFields(spec.postBuild),
      },
    ];
  }
  return [spec.source, ...listAt(spec, 'sources')]
    .filter((source) => textAt(source, 'path') !== '')
    .map((source) => ({
      ...title,
      ...changesOfOverlay(fieldsAt(source, 'kustomize')),
      folder: resolve(root, `./${textAt(source, 'path')}`),
      directory: directoryOf(source),
      namespace: textAt(source, 'kustomize', 'namespace'),
      defaultNamespace: textAt(spec, 'destination', 'namespace'),
      mayBeForeign: textAt(source, 'path') === '.',
      decrypts: false,
      substitutes: false,
    }));
}
