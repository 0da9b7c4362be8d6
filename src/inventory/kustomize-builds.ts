import { basename, dirname, resolve } from 'node:path';
import type { KindAndName, ObjectName } from '../kinds/metadata.ts';
import { addTo } from '../text/groups.ts';
import { anyGoPattern } from '../tools/annotation-syntax.ts';

export interface GeneratedName extends ObjectName {
  readonly hashed: boolean;
  /** False if it merges into, or replaces, a Secret that is defined elsewhere. */
  readonly creates: boolean;
}

/** What a kustomization says of names. Its paths are absolute. */
export interface KustomizeFolder {
  readonly folder: string;
  readonly namespace: string;
  /** The files and folders that it builds from. */
  readonly includes: readonly string[];
  readonly generators: readonly GeneratedName[];
  /** It gives every object a prefix or a suffix. */
  readonly renames: boolean;
  /** What its patches and replacements say that they are about. An empty kind or name stands for any. */
  readonly targets: readonly KindAndName[];
  readonly patchFiles: readonly string[];
  /** It runs transformers, whose effect is not known. */
  readonly transforms: boolean;
}

/** A kustomization that no other includes, and the namespace that the way up to it imposes. */
interface Build {
  readonly root: KustomizeFolder;
  readonly namespace: string;
}

/** `kustomization.yaml`, `Kustomization` */
const KUSTOMIZATION_NAME = /^kustomization(?:\.ya?ml)?$/i;

export const isNamedKustomization = (file: string): boolean => KUSTOMIZATION_NAME.test(basename(file));

/** Which kustomization includes what, so that a generator counts only for the files that are built with it. */
export class KustomizeBuilds {
  readonly #byFolder = new Map<string, KustomizeFolder>();
  /** For each file or folder, the kustomizations that include it. */
  readonly #parents = new Map<string, KustomizeFolder[]>();
  /** A cache for `#generatedIn`. */
  readonly #generated = new Map<KustomizeFolder, Map<string, GeneratedName[]>>();
  readonly #generatorNames = new Set<string>();

  note(kustomization: KustomizeFolder): void {
    for (const { name } of kustomization.generators) this.#generatorNames.add(name);
    this.#byFolder.set(kustomization.folder, kustomization);
    for (const path of kustomization.includes) addTo(this.#parents, path, kustomization);
  }

  /** Whether a folder has a kustomization that no other includes. */
  isRoot(folder: string): boolean {
    return this.#byFolder.has(resolve(folder)) && !this.#parents.has(resolve(folder));
  }

  /** Whether any generator makes, or merges into, a Secret of this name. */
  generates(name: string): boolean {
    return this.#generatorNames.has(name);
  }

  /** Whether a file stands beside a kustomization that does not build from it, as a patch does. */
  leavesOut(file = ''): boolean {
    return this.#byFolder.has(dirname(resolve(file))) && !this.#parents.has(resolve(file));
  }

  get setsNamespaces(): boolean {
    return [...this.#byFolder.values()].some(({ namespace }) => namespace !== '');
  }

  /** The namespaces into which the builds put what a file defines. An empty one leaves it where the file says. */
  namespacesOf(file: string): string[] {
    const path = isNamedKustomization(file) ? dirname(file) : file;
    return [...new Set(this.#buildsOf(resolve(path)).map(({ namespace }) => namespace))];
  }

  /** Each kustomization that a file is built through. */
  overlaysOf(file: string): KustomizeFolder[] {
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
      const namespace = parent.namespace || inner;
      if (!isFirstVisit(seen, parent, namespace)) return [];
      return this.#parents.has(parent.folder)
        ? this.#buildsOf(parent.folder, namespace, seen)
        : [{ root: parent, namespace }];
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

/** Whether a patch or a replacement of a kustomization may be about an object. kustomize takes the name for a pattern. */
export function mayPatch({ targets }: Pick<KustomizeFolder, 'targets'>, { kind, name }: KindAndName): boolean {
  return targets.some(
    (target) => [kind, ''].includes(target.kind) && (target.name === '' || anyGoPattern(target.name)(name)),
  );
}

/** Notes a visit in `seen`. Kustomizations may include each other in a circle, or one base by many ways. */
function isFirstVisit(seen: Set<string>, { folder }: KustomizeFolder, namespace: string): boolean {
  const visit = `${namespace}\n${folder}`;
  if (seen.has(visit)) return false;
  seen.add(visit);
  return true;
}
