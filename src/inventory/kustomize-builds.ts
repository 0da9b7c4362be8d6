import { basename, dirname, relative, resolve } from 'node:path';
import type { ObjectName } from '../kinds/metadata.ts';
import { addTo } from '../text/groups.ts';
import { skipsFile } from './argo-directory.ts';
import {
  type Applier,
  type GeneratedName,
  type KustomizeFolder,
  namespacesAfter,
  type Route,
  type Way,
} from './kustomize-route.ts';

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

const firstNamespaceOf = (all: readonly { readonly namespace: string }[]): string | undefined =>
  all.find(({ namespace }) => namespace !== '')?.namespace;

/** Which kustomization includes what, so that a generator counts only for the files that are built with it. */
export class KustomizeBuilds {
  readonly #byFolder = new Map<string, KustomizeFolder>();
  /** For each file or folder, the kustomizations that include it. */
  readonly #parents = new Map<string, KustomizeFolder[]>();
  /** A cache for `#generatedIn`. */
  readonly #generated = new Map<KustomizeFolder, Map<string, GeneratedName[]>>();
  readonly #generatorNames = new Set<string>();
  /** By the folder that they apply. */
  readonly #appliers = new Map<string, Applier[]>();
  /** The same, by each component that they add to it. */
  readonly #adders = new Map<string, Applier[]>();

  /** The files through which a route may differ from what `routeOf` gives. */
  get reroutingFiles(): string[] {
    const inBuild = [...this.#byFolder.values()].filter(({ reroutes }) => reroutes);
    const onApply = [...this.#appliers.values()].flat().filter(({ reroutes, needsBuild }) => reroutes || needsBuild);
    return [...new Set([...inBuild, ...onApply].map(({ file }) => file))];
  }

  /** The kustomizations of which only a build shows where their Secrets end. `moving`: the absolute patch files that set a namespace. */
  needingBuild(moving: ReadonlySet<string>): KustomizeFolder[] {
    return [...this.#byFolder.values()].filter(
      ({ needsBuild, patchFiles }) => needsBuild || patchFiles.some((file) => moving.has(file)),
    );
  }

  noteAppliers(appliers: readonly Applier[]): void {
    for (const applier of appliers) {
      addTo(this.#appliers, applier.folder, applier);
      for (const component of applier.components) addTo(this.#adders, component, applier);
    }
  }

  note(kustomization: KustomizeFolder): void {
    for (const { name } of kustomization.generators) this.#generatorNames.add(name);
    this.#byFolder.set(kustomization.folder, kustomization);
    for (const path of kustomization.includes) addTo(this.#parents, path, kustomization);
  }

  /** A patch of a Flux Kustomization looks like one that applies the repository's root. */
  #withoutPatches(appliers: readonly Applier[] = []): Applier[] {
    return appliers.filter(({ file }) => !this.isPatch(file));
  }

  #appliersOf(folder: string): Applier[] {
    return this.#withoutPatches(this.#appliers.get(folder));
  }

  #addersOf(component: string): Applier[] {
    return this.#withoutPatches(this.#adders.get(component));
  }

  /** The kustomizations that take in a folder, a URL or a file that is none of these absolute ones. */
  buildingOnOthers(files: ReadonlySet<string>): KustomizeFolder[] {
    const isRead = (path: string): boolean => files.has(path) || this.#byFolder.has(path);
    return [...this.#byFolder.values()].filter(({ includes, patchFiles }) =>
      includes.some((path) => !isRead(path) && !patchFiles.includes(path)),
    );
  }

  /** Whether a folder has a kustomization that is built by itself: no other includes it, or Flux or Argo CD applies it. */
  isRoot(folder: string): boolean {
    const path = resolve(folder);
    if (!this.#byFolder.has(path)) return false;
    if (!this.#parents.has(path) || this.#appliersOf(path).length > 0) return true;
    // Flux builds each kustomization that it finds below a plain folder.
    return this.#plainFoldersAround(path)
      .flatMap((above) => this.#appliersOf(above))
      .some(({ kind, mayBeForeign }) => kind === 'Kustomization' && !mayBeForeign);
  }

  /** The folders that are built by themselves, of an absolute path and of those on its route. */
  rootsOf(path: string, { overlays }: Route = this.routeOf(path)): string[] {
    return [path, ...overlays.map(({ folder }) => folder)].filter((one) => this.isRoot(one));
  }

  /** Whether any generator makes, or merges into, a Secret of this name. */
  generates(name: string): boolean {
    return this.#generatorNames.has(name);
  }

  /** Whether a file stands beside a kustomization that does not build from it, as a patch does. */
  leavesOut(file = ''): boolean {
    return this.#byFolder.has(dirname(resolve(file))) && !this.#parents.has(resolve(file));
  }

  /** Whether all that include a file take it for a patch. */
  isPatch(file: string): boolean {
    const path = resolve(file);
    return this.#parents.get(path)?.every(({ patchFiles }) => patchFiles.includes(path)) ?? false;
  }

  get hasAppliers(): boolean {
    return this.#appliers.size > 0;
  }

  get setsNamespaces(): boolean {
    return [...this.#byFolder.values()].some(({ namespace }) => namespace !== '');
  }

  /** The namespaces into which the builds put what a file defines. An empty one leaves it where the file says. */
  namespacesOf(file: string): string[] {
    return [...new Set(this.#buildsOf(resolve(includedAs(file))).map(({ namespace }) => namespace))];
  }

  /** Whether a file is in a build that gives it no namespace, and that nothing among the files applies. */
  hasLooseBuild(file: string): boolean {
    const isApplied = (folder: string): boolean =>
      this.#addersOf(folder).length > 0 ||
      [folder, ...this.#plainFoldersAround(folder)].some((one) => this.#appliersOf(one).length > 0);
    return this.#buildsOf(resolve(file)).some(({ root, namespace }) => namespace === '' && !isApplied(root.folder));
  }

  /** Of a file, or of a kustomization's folder. `counts` leaves some appliers out. */
  routeOf(file: string, counts: (applier: Applier) => boolean = () => true): Route {
    const path = resolve(file);
    return this.#routeThrough(path, this.#withComponents(this.#overlaysOf(path)), this.#buildsOf(path), counts);
  }

  /** Of what a kustomization has built. What an overlay makes of that is part of the overlay's build. */
  routeOfOutput(folder: string): Route {
    return this.#routeThrough(resolve(folder), [], [], () => true);
  }

  #routeThrough(
    path: string,
    overlays: readonly KustomizeFolder[],
    outer: readonly Build[],
    counts: (applier: Applier) => boolean,
  ): Route {
    const own = this.#byFolder.get(path);
    const through = [
      ...new Set([...overlays.concat(own ?? []).map(({ folder }) => folder), ...this.#plainFoldersAbove(path)]),
    ];
    const adders = through.flatMap((folder) => this.#addersOf(folder)).filter(counts);
    // With a `directory`, Argo CD applies plain files and builds no kustomization.
    const takes = ({ directory, folder }: Applier): boolean =>
      !directory || (!own && !skipsFile(directory, relative(folder, path)));
    const direct = through.flatMap((folder) => this.#appliersOf(folder)).filter((one) => counts(one) && takes(one));
    const appliers = [...new Set([...direct, ...adders])];

    const builds = [...outer, ...(own && this.isRoot(path) ? [{ root: own, namespace: '' }] : [])];
    const ways = builds
      .filter(({ root }) => !adders.some(({ components }) => components.includes(root.folder)))
      .map(({ root, namespace }) => ({ namespace, folders: [root.folder, ...this.#plainFoldersAbove(root.folder)] }));
    if (builds.length === 0) ways.push({ namespace: '', folders: through });
    const around = own ? [] : this.#plainFoldersAround(path);
    const plain = direct.filter(({ folder }) => around.includes(folder));
    const waysAsIs = adders.map((adder) => this.#wayOfComponent(adder, builds));
    if (plain.length > 0) waysAsIs.push({ namespace: '', folders: around });
    return {
      overlays,
      appliers,
      appliedComponents: this.#componentsAddedBy(appliers),
      namespaces: namespacesAfter(appliers, [...ways, ...waysAsIs]),
      namespacesAsIs: namespacesAfter([...plain, ...adders], waysAsIs),
    };
  }

  #componentsAddedBy(appliers: readonly Applier[]): KustomizeFolder[] {
    const added = appliers.flatMap(({ components }) => components.flatMap((one) => this.#byFolder.get(one) ?? []));
    return this.#withComponents(added);
  }

  /** An applier adds its components to the kustomization of its folder, whose namespace goes for them too. */
  #wayOfComponent(adder: Applier, builds: readonly Build[]): Way {
    const applied = this.#byFolder.get(adder.folder);
    const outermostFirst = [
      ...this.#withComponents(applied ? [applied] : []),
      ...this.#componentsAddedBy([adder]),
      ...builds.filter(({ root }) => adder.components.includes(root.folder)),
    ];
    return { namespace: firstNamespaceOf(outermostFirst) ?? '', folders: [adder.folder] };
  }

  /** The folders above a path, as far as none of them has a kustomization. */
  #plainFoldersAround(path: string): string[] {
    const above = dirname(path);
    return above === path || this.#byFolder.has(above) ? [] : [above, ...this.#plainFoldersAround(above)];
  }

  /** Without a kustomization of its own, a folder is applied with all that is in it. */
  *#plainFoldersAbove(path: string): Generator<string> {
    for (let inner = resolve(path); dirname(inner) !== inner; inner = dirname(inner))
      if (!this.#byFolder.has(dirname(inner))) yield dirname(inner);
  }

  #withComponents(overlays: readonly KustomizeFolder[]): KustomizeFolder[] {
    const all = new Set(overlays);
    for (const { components } of all)
      for (const component of components.flatMap((path) => this.#byFolder.get(path) ?? [])) all.add(component);
    return [...all];
  }

  /** Each kustomization that a file is built through. */
  #overlaysOf(file: string): KustomizeFolder[] {
    const overlays = new Set(this.#parents.get(resolve(file)));
    // A set is gone through to its end, however it grows.
    for (const { folder } of overlays) for (const parent of this.#parents.get(folder) ?? []) overlays.add(parent);
    return [...overlays];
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

  /** `inner` is the namespace that the way up has imposed so far. An outer kustomization's overrides it. */
  #buildsOf(path: string, inner = '', seen = new Set<string>()): Build[] {
    return (this.#parents.get(path) ?? []).flatMap((parent) => {
      const namespace = firstNamespaceOf(this.#withComponents([parent])) ?? inner;
      if (!isFirstVisit(seen, parent, namespace)) return [];
      const outer = this.#buildsOf(parent.folder, namespace, seen);
      return this.isRoot(parent.folder) ? [{ root: parent, namespace }, ...outer] : outer;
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
      for (const path of kustomization.includes) visit(this.#byFolder.get(path), namespace);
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
