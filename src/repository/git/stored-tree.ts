import { join, relative, resolve } from 'node:path';
import { addTo, remembered, groupBy } from '../../text/groups.ts';
import { realPathOf, exists, isWithin } from '../disk.ts';
import { fileTypeOf } from '../file-types.ts';
import { readRegularFile, MAX_FILE_BYTES, fileTooLarge } from '../read.ts';
import { isSearchedAsText } from '../text-files.ts';
import type { FileVersion, Tree } from '../tree.ts';
import type { WorkingTree } from '../working-tree.ts';
import { Repository, type Version } from './repository.ts';
import { foldersUpFrom } from './root.ts';

interface StoredFile extends Version {
  readonly repository: Repository;
  /**
   * The file on disk is this version, and is read in its place. So a filter, such as git-crypt's or one for line
   * endings, makes no difference between the two.
   */
  readonly isOnDisk?: boolean;
}

/** Files in Git, under the names by which a working tree shows them. */
export class StoredTree implements Tree {
  readonly root: string;
  readonly files: readonly string[];
  readonly isExcluded: Tree['isExcluded'];
  readonly #stored: readonly StoredFile[];
  /** From the real path of each file to the one that is shown, and back. */
  readonly #shown = new Map<string, string>();
  readonly #real = new Map<string, string>();
  /** By real folder, the real paths of all files below it. */
  readonly #below = new Map<string, string[]>();
  readonly #hasElsewhere: Tree['has'];

  /** `hasElsewhere` knows the files that these may stand beside, such as a Chart.yaml that no commit here changes. */
  constructor(stored: readonly StoredFile[], working: WorkingTree, hasElsewhere: Tree['has'] = () => false) {
    this.isExcluded = (path) => working.isExcluded(path);
    this.root = working.root;
    this.#stored = stored;
    this.#hasElsewhere = hasElsewhere;
    const roots = new Map(working.roots.map(({ real, path }) => [real, path]));
    const inScope: string[] = [];
    for (const real of new Set(stored.map(({ path }) => path))) {
      const above = foldersUpFrom(real);
      const root = above.find((folder) => roots.has(folder));
      const shown = root === undefined ? relative('.', real) : join(roots.get(root) ?? '', relative(root, real));
      this.#shown.set(real, shown);
      this.#real.set(resolve(shown), real);
      if (working.isExcluded(shown)) continue;
      for (const folder of above.slice(1)) addTo(this.#below, folder, real);
      if (root !== undefined) inScope.push(shown);
    }
    const given = new Set([...working.given].map((path) => resolve(path)));
    this.files = inScope.filter(
      (path) => given.has(resolve(path)) || fileTypeOf(path, this.has) !== undefined || isSearchedAsText(path),
    );
  }

  readonly has = (path: string): boolean => this.#shown.has(this.realPathOf(path)) || this.#hasElsewhere(path);

  realPathOf(path: string): string {
    return remembered(this.#real, resolve(path), realPathOf);
  }

  filesUnder(folder: string): readonly string[] {
    const real = this.realPathOf(folder);
    return (this.#below.get(real) ?? []).map((path) => join(folder, relative(real, path)));
  }

  isIgnored(): boolean {
    return false;
  }

  async read(paths: readonly string[], use: (version: FileVersion) => void): Promise<void> {
    const asked = groupBy(paths, (path) => this.realPathOf(path));
    const wanted = this.#stored.filter(({ path }) => asked.has(path));
    const hand = ({ path: real, commit }: StoredFile, bytes: () => Buffer): void => {
      for (const path of asked.get(real) ?? []) use({ path, commit, bytes });
    };
    for (const file of wanted) if (file.isOnDisk) hand(file, () => readRegularFile(file.path));
    const inGit = wanted.filter(({ isOnDisk }) => !isOnDisk);
    for (const [repository, files] of groupBy(inGit, (file) => file.repository))
      await repository.read(files, MAX_FILE_BYTES, (file, bytes) =>
        hand(file, () => {
          if (!bytes) throw fileTooLarge();
          return bytes;
        }),
      );
  }
}

/** The files of a commit, and of its submodules as far as those are checked out and have the commit that it names. */
function filesAt(repository: Repository, commit: string): StoredFile[] {
  const { files, submodules } = repository.entriesAt(commit);
  const changed = new Set(repository.changedSince(commit));
  const inSubmodules = submodules.flatMap(({ path, commit: pinned }) => {
    const submodule = new Repository(path, repository.announce);
    return exists(join(path, '.git')) && submodule.commitOf(pinned) ? filesAt(submodule, pinned) : [];
  });
  return [...files.map((file) => ({ ...file, repository, isOnDisk: !changed.has(file.path) })), ...inSubmodules];
}

/** One commit's files. What links lead to outside the repository is no part of any change, and is taken as it is now. */
export function treeAt(
  repository: Repository,
  commit: string,
  working: WorkingTree,
): { tree: StoredTree; unchanged: ReadonlySet<string> } {
  const outside = working.roots
    .filter(({ real }) => !isWithin(real, repository.root))
    .flatMap(({ path }) => working.filesUnder(path))
    .map((path): StoredFile => ({ path: realPathOf(path), blob: '', commit, repository, isOnDisk: true }));
  const files = [...filesAt(repository, commit), ...outside];
  const unchanged = new Set(files.filter(({ isOnDisk }) => isOnDisk).map(({ path }) => path));
  return { tree: new StoredTree(files, working), unchanged };
}

/** Each version of a file that some commits bring, once. */
export function treeOfChanges(
  repository: Repository,
  revisions: readonly string[],
  working: WorkingTree,
  hasElsewhere: Tree['has'],
): { tree: StoredTree; commits: readonly string[]; changed: ReadonlySet<string> } {
  const changes = repository.changesIn(revisions);
  const firsts = [...groupBy(changes, ({ path, blob }) => `${blob} ${path}`).values()].flatMap((same) =>
    same.slice(0, 1),
  );
  const files = firsts.map((version) => ({ ...version, repository }));
  return {
    tree: new StoredTree(files, working, hasElsewhere),
    commits: [...new Set(changes.map(({ commit }) => commit))],
    changed: new Set(firsts.map(({ path }) => path)),
  };
}
