import { KustomizeBuilds, isNamedKustomization } from '../inventory/kustomize-builds.ts';
import { documentsIn } from '../repository/documents.ts';
import { chartOfTemplate } from '../repository/helm/charts.ts';
import { appliersIn } from '../repository/kustomize/appliers.ts';
import { folderOf } from '../repository/kustomize/folder.ts';
import { kustomizationIn } from '../repository/kustomize/kustomization.ts';
import { objectsIn } from '../repository/objects.ts';
import type { Tree } from '../repository/tree.ts';
import { decodeText } from '../text/lines.ts';

/** `kind: Kustomization`, `"kind": "Application"` */
const MAY_APPLY = /\b(?:Kustomization|Component|Application)\b/;

/** Reads all of a repository, since an overlay may stand far from the files that it changes. */
export async function buildsOf(tree: Tree): Promise<KustomizeBuilds> {
  const builds = new KustomizeBuilds();
  const mayBuild = (file: string): boolean =>
    (isNamedKustomization(file) || /\.(?:ya?ml|json)$/i.test(file)) && !chartOfTemplate(file, tree.has);
  await tree.read(tree.files.filter(mayBuild), ({ path: file, bytes }) => {
    const source = decodeText(bytes());
    if (!isNamedKustomization(file) && !MAY_APPLY.test(source)) return;
    for (const document of documentsIn(source, false)) {
      if ('reason' in document) continue;
      const kustomization = kustomizationIn({ ...document, file });
      if (kustomization) builds.note(folderOf(kustomization, file));
      else
        for (const { value } of objectsIn({ ...document, file }))
          builds.noteAppliers(appliersIn(value, file, tree.root));
    }
  });
  return builds;
}
