// How a repository's files are built and applied: by its kustomizations, and by the Flux and Argo CD objects among them.
import { dirname, join, resolve } from 'node:path';
import { type KustomizeFolder, KustomizeBuilds, isNamedKustomization } from '../inventory/kustomize-builds.ts';
import { APPLICATION } from '../kinds/application.ts';
import { kindAmong } from '../kinds/kind.ts';
import { FLUX_KUSTOMIZATION } from '../kinds/kustomization.ts';
import type { KindAndName } from '../kinds/metadata.ts';
import { isWithin } from '../repository/disk.ts';
import { documentsIn } from '../repository/documents.ts';
import { chartOfTemplate } from '../repository/helm/charts.ts';
import { changesOfOverlay, type OverlayChanges } from '../repository/kustomize/changes.ts';
import { folderOf } from '../repository/kustomize/folder.ts';
import { kustomizationIn } from '../repository/kustomize/kustomization.ts';
import { objectsIn } from '../repository/objects.ts';
import type { Tree } from '../repository/tree.ts';
import { type Fields, fieldsAt, textAt, isFields, listAt } from '../text/fields.ts';
import { decodeText } from '../text/lines.ts';
import { showName } from '../values/names.ts';

/** A Flux Kustomization or an Argo CD Application, and the folder that it applies. */
export interface Applier extends KindAndName, OverlayChanges {
  readonly folder: string;
  /** Overrides every other. */
  readonly namespace: string;
  /** For an object that has none. */
  readonly defaultNamespace: string;
  readonly decrypts: boolean;
  readonly substitutes: boolean;
}

function appliersIn(object: Fields, root: string): Applier[] {
  const spec = fieldsAt(object, 'spec');
  const title = { kind: String(object.kind), name: showName(textAt(object, 'metadata', 'name')) };
  if (kindAmong([FLUX_KUSTOMIZATION], object)) {
    const [folder, namespace] = [join(root, textAt(spec, 'path')), textAt(spec, 'targetNamespace')];
    return [
      {
        ...title,
        ...changesOfOverlay(spec),
        folder,
        namespace,
        defaultNamespace: '',
        decrypts: isFields(spec.decryption),
        substitutes: isFields(spec.postBuild),
      },
    ];
  }
  const sources = kindAmong([APPLICATION], object) ? [spec.source, ...listAt(spec, 'sources')] : [];
  return sources
    .filter((source) => textAt(source, 'path') !== '')
    .map((source) => ({
      ...title,
      ...changesOfOverlay(fieldsAt(source, 'kustomize')),
      folder: join(root, textAt(source, 'path')),
      namespace: textAt(source, 'kustomize', 'namespace'),
      defaultNamespace: textAt(spec, 'destination', 'namespace'),
      decrypts: false,
      substitutes: false,
    }));
}

/** What happens to a file on its way to the cluster. */
export interface Route {
  readonly overlays: readonly KustomizeFolder[];
  readonly appliers: readonly Applier[];
  /** One for each build. An empty one leaves an object where it says. */
  readonly namespaces: readonly string[];
}

/** `kind: Kustomization`, `"kind": "Application"` */
const MAY_APPLY = /\b(?:Kustomization|Component|Application)\b/;

export class Builds {
  readonly #kustomize = new KustomizeBuilds();
  readonly #appliers: Applier[] = [];
  readonly #withKustomization = new Set<string>();

  /** Reads all of a repository, since an overlay may stand far from the files that it changes. */
  static async of(tree: Tree): Promise<Builds> {
    const builds = new Builds();
    await tree.read(
      tree.files.filter((file) => !chartOfTemplate(file, tree.has)),
      ({ path, bytes }) => builds.#note(path, bytes, tree.root),
    );
    return builds;
  }

  #note(file: string, bytes: () => Buffer, root: string): void {
    if (!isNamedKustomization(file) && !/\.(?:ya?ml|json)$/i.test(file)) return;
    const source = decodeText(bytes());
    if (!isNamedKustomization(file) && !MAY_APPLY.test(source)) return;
    for (const document of documentsIn(source, false)) {
      if ('reason' in document) continue;
      const kustomization = kustomizationIn({ ...document, file });
      if (kustomization) {
        this.#kustomize.note(folderOf(kustomization, file));
        this.#withKustomization.add(resolve(dirname(file)));
      } else for (const { value } of objectsIn({ ...document, file })) this.#appliers.push(...appliersIn(value, root));
    }
  }

  routeOf(file: string): Route {
    const overlays = this.#kustomize.overlaysOf(file);
    // Without a kustomization of its own, a folder is applied with all that is in it.
    const applies = ({ folder }: Applier): boolean =>
      this.#withKustomization.has(resolve(folder))
        ? overlays.some((overlay) => overlay.folder === resolve(folder))
        : isWithin(resolve(file), resolve(folder));
    const appliers = this.#appliers.filter(applies);
    const built = this.#kustomize.namespacesOf(file);
    const inner = built.length > 0 ? built : [''];
    const namespaces =
      appliers.length > 0 ? appliers.flatMap(({ namespace }) => (namespace === '' ? inner : [namespace])) : inner;
    return { overlays, appliers, namespaces };
  }
}
