import { basename, dirname, resolve } from 'node:path';
import type { ObjectName } from '../kinds/metadata.ts';
import { addTo } from '../text/groups.ts';
import { Applying } from './applying.ts';
import type { Applier, GeneratedName, KustomizeFolder, Route, Way } from './kustomize-route.ts';
import { OverlayGraph, type Stop } from './overlay-graph.ts';

/** A kustomization that is built by itself, and the namespace that the way up to it imposes. */
interface Build {
  readonly root: KustomizeFolder;
  readonly namespace: string;
}

/** `kustomization.yaml`, `Kustomization` */
const KUSTOMIZATION_NAME = /^kustomization(?:\.ya?ml)?$/i;

export const isNamedKustomization = (file: string): boolean => KUSTOMIZATION_NAME.test(basename(file));

/** What others include to get a file's objects: the file, or the folder of a kustomization. */
export const includedAs = (file: string): string => (isNamedKustomization(file) ? dirname(file) : file);

const distinct = <Item>(items: readonly Item[]): Item[] => [...new Set(items)];

/** What the kustomizations, Flux Kustomizations and Applications among the files say of each file. */
export class KustomizeBuilds {
  readonly #graph = new OverlayGraph();
  /** A patch of a Flux Kustomization looks like one that applies the repository's root. */
  readonly #applying = new Applying(this.#graph, ({ file }) => !this.isPatch(file));
  /** A cache for `#generatedIn`. */
  readonly #generated = new Map<KustomizeFolder, Map<string, GeneratedName[]>>();
  readonly #generatorNames = new Set<string>();

  noteAppliers(appliers: readonly Applier[]): void {
    for (const applier of appliers) this.#applying.add(applier);
  }

  note(kustomization: KustomizeFolder): void {
    for (const { name } of kustomization.generators) this.#generatorNames.add(name);
    this.#graph.add(kustomization);
  }

  get kustomizations(): KustomizeFolder[] {
    return this.#graph.all;
  }

  get appliers(): Applier[] {
    return this.#applying.all;
  }

  /** The kustomizations that take in a folder, a URL or a file that is none of these absolute ones. */
  buildingOnOthers(files: ReadonlySet<string>): KustomizeFolder[] {
    const isRead = (path: string): boolean => files.has(path) || this.#graph.at(path) !== undefined;
    return this.kustomizations.filter(({ includes, patchFiles }) =>
      includes.some((path) => !isRead(path) && !patchFiles.includes(path)),
    );
  }

  /** Whether a folder has a kustomization that is built by itself: no other includes it, or Flux or Argo CD applies it. */
  isRoot(folder: string): boolean {
    const path = resolve(folder);
    if (!this.#graph.at(path)) return false;
    return this.#graph.parentsOf(path).length === 0 || this.waysOfOutput(path).some(({ root }) => root);
  }

  /** Whether any generator makes, or merges into, a Secret of this name. */
  generates(name: string): boolean {
    return this.#generatorNames.has(name);
  }

  /** Whether a file stands beside a kustomization that does not build from it, as a patch does. */
  leavesOut(file = ''): boolean {
    const path = resolve(file);
    return this.#graph.at(dirname(path)) !== undefined && this.#graph.parentsOf(path).length === 0;
  }

  /** Whether all that include a file take it for a patch. */
  isPatch(file: string): boolean {
    const path = resolve(file);
    const parents = this.#graph.parentsOf(path);
    return parents.length > 0 && parents.every(({ patchFiles }) => patchFiles.includes(path));
  }

  /** The namespaces into which the builds put what a file defines. An empty one leaves it where the file says. */
  namespacesOf(file: string): string[] {
    return distinct(this.#buildsOf(resolve(includedAs(file))).map(({ namespace }) => namespace));
  }

  /** The same in each base on the way: a kustomization that is no root, or a folder of plain files. */
  namespacesInBases(file: string): string[] {
    const isBase = ({ path }: Stop): boolean =>
      this.#graph.parentsOf(path).length > 0 &&
      (this.#graph.at(path) ? !this.isRoot(path) : !this.#graph.at(dirname(path)));
    const bases = this.#graph.stopsOf(resolve(includedAs(file))).filter(isBase);
    return distinct(bases.map(({ namespace }) => namespace));
  }

  /** Of what a file, or a kustomization, defines. `counts` leaves some appliers out. */
  routeOf(file: string, counts: (applier: Applier) => boolean = () => true): Route {
    const stops = this.#graph.stopsOf(resolve(includedAs(file)));
    const ways = stops
      .flatMap((stop) => this.#applying.waysFrom(stop))
      .filter(({ applier }) => !applier || counts(applier));
    return {
      ways,
      namespaces: distinct(ways.map(({ namespace }) => namespace)),
      appliers: distinct(ways.flatMap(({ applier }) => applier ?? [])),
      overlays: this.#graph.withComponents(stops.map(({ path }) => path)),
      overlaysOnApply: distinct(ways.flatMap((way) => this.#joinedOn(way))),
    };
  }

  /** The overlays of a route that are neither built by themselves, nor a component of one that is. */
  basesOn({ overlays, ways }: Route): KustomizeFolder[] {
    const outermost = new Set(this.#graph.withComponents(ways.flatMap(({ root }) => root?.folder ?? [])));
    return overlays.filter((overlay) => !outermost.has(overlay));
  }

  /** Of what a kustomization has built. What an overlay makes of that is part of the overlay's build. */
  waysOfOutput(folder: string): Way[] {
    return this.#applying.waysFrom({ path: resolve(folder), namespace: '' });
  }

  /** The components that an applier adds, and, for what comes from one of them, the kustomization that they are added to. */
  #joinedOn({ applier, root }: Way): KustomizeFolder[] {
    if (!applier || applier.components.length === 0) return [];
    const applied = root ? undefined : this.#graph.at(applier.folder);
    return this.#graph.withComponents(applier.components).concat(applied ?? []);
  }

  /** Whether every build of a file gives a Secret that it names a suffix that changes with the values. */
  namesByHash(file: string, secret: ObjectName): boolean {
    const builds = this.#buildsOf(resolve(file));
    return (
      builds.length > 0 &&
      builds.every(({ root, namespace }) => {
        const wanted = namespace || secret.namespace;
        const generators = (this.#generatedIn(root).get(secret.name) ?? []).filter(
          (generator) => !generator.namespace || !wanted || generator.namespace === wanted,
        );
        return generators.some(({ creates }) => creates) && generators.every(({ hashed }) => hashed);
      })
    );
  }

  #buildsOf(path: string): Build[] {
    return this.#graph.stopsOf(path).flatMap(({ path: folder, namespace }) => {
      const root = this.#graph.at(folder);
      return root && this.isRoot(folder) ? { root, namespace } : [];
    });
  }

  /** The Secrets that a build generates, by name, each in the namespace that the build gives it. */
  #generatedIn(root: KustomizeFolder): Map<string, GeneratedName[]> {
    const known = this.#generated.get(root);
    if (known) return known;
    const byName = new Map<string, GeneratedName[]>();
    const seen = new Set<string>();
    const visit = (kustomization: KustomizeFolder | undefined, outer: string): void => {
      if (!kustomization || !isFirstVisit(seen, kustomization, outer)) return;
      const namespace = outer || kustomization.namespace;
      for (const generator of kustomization.generators)
        addTo(byName, generator.name, { ...generator, namespace: namespace || generator.namespace });
      for (const path of kustomization.includes) visit(this.#graph.at(path), namespace);
    };
    visit(root, '');
    this.#generated.set(root, byName);
    return byName;
  }
}

/** Notes a visit in `seen`. Kustomizations may include each other in a circle, or one base by many ways. */
function isFirstVisit(seen: Set<string>, { folder }: KustomizeFolder, namespace: string): boolean {
  const visit = `${namespace}\n${folder}`;
  if (seen.has(visit)) return false;
  seen.add(visit);
  return true;
}
