// Where Flux and Argo CD take up what the kustomizations have made, and what they add to it.

import { dirname, relative } from 'node:path';
import { addTo } from '../text/groups.ts';
import { skipsFile } from './argo-directory.ts';
import type { Applier, Way } from './kustomize-route.ts';
import type { OverlayGraph, Stop } from './overlay-graph.ts';

function* ancestorsOf(path: string): Generator<string> {
  for (let inner = path; dirname(inner) !== inner; inner = dirname(inner)) yield dirname(inner);
}

/** All paths are absolute. */
export class Applying {
  readonly #graph: OverlayGraph;
  readonly #counts: (applier: Applier) => boolean;
  readonly #byFolder = new Map<string, Applier[]>();
  readonly #byComponent = new Map<string, Applier[]>();

  constructor(graph: OverlayGraph, counts: (applier: Applier) => boolean) {
    this.#graph = graph;
    this.#counts = counts;
  }

  add(applier: Applier): void {
    addTo(this.#byFolder, applier.folder, applier);
    for (const component of applier.components) addTo(this.#byComponent, component, applier);
  }

  get all(): Applier[] {
    return [...this.#byFolder.values()].flat();
  }

  /** The ways on which a stop is the last. What nothing includes or surely applies is taken to be applied from outside the files. */
  waysFrom(stop: Stop): Way[] {
    const { path, namespace } = stop;
    const root = this.#graph.at(path);
    const isIncluded = this.#graph.parentsOf(path).length > 0;
    const adders = (this.#byComponent.get(path) ?? []).filter(this.#counts);
    const appliers = this.#appliersOf(path);
    const sure = appliers.filter((applier) => !isGuess(applier, root ? path : dirname(path)));
    // A guess would have every base applied as it is.
    const counted = root && isIncluded ? appliers.filter((one) => sure.includes(one) || one.folder === path) : appliers;
    const isLoose = !isIncluded && sure.length === 0 && adders.every(({ mayBeForeign }) => mayBeForeign);
    return [
      ...counted.map((applier) => ({ applier, root, namespace: this.#namespaceFor(path, applier) || namespace })),
      ...adders.map((applier) => ({ applier, namespace: this.#namespaceForAdded(path, applier) || namespace })),
      ...(isLoose ? [{ root, namespace }] : []),
    ];
  }

  /**
   * Both tools write their settings into the kustomization of the folder: the namespace replaces its own, and the
   * components follow its own. Empty if that leaves what comes from a path where it was.
   */
  #namespaceFor(path: string, applier: Applier): string {
    const keepsOwn = applier.namespace === '' && Boolean(this.#graph.at(applier.folder)?.namespace);
    return keepsOwn || applier.directory ? '' : this.#graph.namespaceFor(path, applier);
  }

  #namespaceForAdded(component: string, applier: Applier): string {
    return this.#namespaceFor(component, applier) || (this.#graph.at(applier.folder)?.namespace ?? '');
  }

  /** Those that take a file or a kustomization with no kustomization between. */
  #appliersOf(path: string): Applier[] {
    const at = (folder: string): Applier[] => (this.#byFolder.get(folder) ?? []).filter(this.#counts);
    const isFile = !this.#graph.at(path);
    const found = at(path).filter(({ directory }) => !directory);
    let isPlain = true;
    for (const folder of ancestorsOf(path)) {
      isPlain &&= !this.#graph.at(folder);
      // With a `directory`, Argo CD applies plain files and builds no kustomization.
      const takes = ({ directory }: Applier): boolean =>
        directory ? isFile && !skipsFile(directory, relative(folder, path)) : isPlain;
      for (const applier of at(folder).filter(takes)) found.push(applier);
    }
    return found;
  }
}

/** Its folder may be another repository's. Or it is an Application that reaches a subfolder only if a plugin does. */
function isGuess({ mayBeForeign, kind, directory, folder }: Applier, reached: string): boolean {
  return mayBeForeign || (kind === 'Application' && !directory && reached !== folder);
}
