// Which kustomization includes what, and the namespaces that this imposes. It knows nothing of Flux or Argo CD.

import { addTo } from '../text/groups.ts';
import type { KustomizeFolder } from './kustomize-route.ts';

/** A file, or the folder of a kustomization that is built from it, and the namespace imposed so far. */
export interface Stop {
  readonly path: string;
  readonly namespace: string;
}

/** All paths are absolute. Kustomizations may include each other in a circle, or one base by many ways. */
export class OverlayGraph {
  readonly #byFolder = new Map<string, KustomizeFolder>();
  readonly #parents = new Map<string, KustomizeFolder[]>();

  add(kustomization: KustomizeFolder): void {
    this.#byFolder.set(kustomization.folder, kustomization);
    for (const path of kustomization.includes) addTo(this.#parents, path, kustomization);
  }

  get all(): KustomizeFolder[] {
    return [...this.#byFolder.values()];
  }

  at(folder: string): KustomizeFolder | undefined {
    return this.#byFolder.get(folder);
  }

  /** The kustomizations that include a file or a folder. */
  parentsOf(path: string): readonly KustomizeFolder[] {
    return this.#parents.get(path) ?? [];
  }

  /** The kustomizations in some folders, and all their components. */
  withComponents(folders: readonly string[]): KustomizeFolder[] {
    const all = new Set(folders);
    // A set is gone through to its end, however it grows.
    for (const folder of all) for (const component of this.at(folder)?.components ?? []) all.add(component);
    return [...all].flatMap((folder) => this.at(folder) ?? []);
  }

  /**
   * The namespace that a kustomization gives to what it has from a path, or else an empty one. Its components run in
   * their order, each on all that came before it, and its own namespace is set last.
   */
  namespaceFor(
    path: string,
    { namespace, components }: Pick<KustomizeFolder, 'namespace' | 'components'>,
    seen = new Set<string>(),
  ): string {
    if (namespace !== '') return namespace;
    for (const folder of components.slice(components.indexOf(path) + 1).reverse()) {
      const component = seen.has(folder) ? undefined : this.at(folder);
      const imposed = component && this.namespaceFor(path, component, seen.add(folder));
      if (imposed) return imposed;
    }
    return '';
  }

  /** A path itself, and then each kustomization that it is built through, once for each namespace that it has there. */
  stopsOf(path: string): Stop[] {
    const own = this.at(path);
    const first = { path, namespace: own ? this.namespaceFor(path, own) : '' };
    const stops = new Map([[`${first.namespace}\n${path}`, first]]);
    for (const stop of stops.values())
      for (const parent of this.parentsOf(stop.path)) {
        const namespace = this.namespaceFor(stop.path, parent) || stop.namespace;
        stops.set(`${namespace}\n${parent.folder}`, { path: parent.folder, namespace });
      }
    return [...stops.values()];
  }
}
