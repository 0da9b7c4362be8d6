import { basename, dirname, relative, resolve } from 'node:path';
import { isWithin, realPathOf } from '../repository/disk.ts';
import { rulesOf, isIgnored } from '../repository/git/ignore-rules.ts';
import { boundaryOf } from '../repository/git/root.ts';
import type { FileUse, NamedFile } from '../repository/named-file.ts';
import type { Tree } from '../repository/tree.ts';
import { groupBy } from '../text/groups.ts';

/** Two uses with the same id lead to the same findings. */
function idOf(use: FileUse): string {
  if (use.as === 'patch') return JSON.stringify([use.as, use.target.namespace, use.target.name]);
  if (!('generated' in use)) return JSON.stringify(use);
  const { kind, ...generated } = use.generated;
  return JSON.stringify({ ...use, generated, kind: kind.name });
}

const filesByName = new WeakMap<readonly string[], Map<string, string[]>>();

/** Those of a folder's files that can have a name. Each of many patterns would otherwise be tried on all of them. */
function candidatesFor(name: string, files: readonly string[]): readonly string[] {
  if (name.includes('*')) return files;
  const byName = filesByName.get(files) ?? groupBy(files, (file) => basename(file));
  filesByName.set(files, byName);
  return byName.get(name) ?? [];
}

/** The files that a path with `*` in it stands for. The search does not leave the repository. */
function filesMatching({ path, file }: NamedFile, tree: Tree): readonly string[] {
  const folder = dirname(`${path.slice(0, path.indexOf('*'))}x`);
  if (!isWithin(realPathOf(folder), boundaryOf(dirname(file)))) return [];
  const pattern = rulesOf(folder, `/${relative(folder, path)}`);
  return candidatesFor(basename(path), tree.filesUnder(folder)).filter((one) => isIgnored(one, false, pattern));
}

/** The files that other files name, each with the ways in which it is used. */
export class WantedFiles {
  /** Each that was added, once for each use. */
  readonly all: NamedFile[] = [];
  readonly #ids = new Set<string>();
  #taken = 0;

  readonly add = (named: NamedFile): void => {
    const id = `${resolve(named.path)} ${idOf(named.use)}`;
    if (!this.#ids.has(id)) this.all.push(named);
    this.#ids.add(id);
  };

  /** By path, those that were added since the last call, with guesses turned into the files that there are. */
  takeNew(tree: Tree): Map<string, NamedFile[]> {
    const added = this.all.slice(this.#taken);
    this.#taken = this.all.length;
    const found = added.flatMap((named) => {
      if (!named.isGuess) return named;
      const paths = named.path.includes('*') ? filesMatching(named, tree) : [named.path].filter(tree.has);
      return paths.filter((path) => !tree.isExcluded(path)).map((path) => ({ ...named, path }));
    });
    return groupBy(found, ({ path }) => path);
  }
}
