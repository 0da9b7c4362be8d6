// `check overlays/prod` does not read the base that the overlay builds on, nor `check clusters/prod` the folders that
// Flux or Argo CD applies from there. Both say so.
import { join, relative, resolve } from 'node:path';
import { isFile, isWithin, realPathOf } from '../repository/disk.ts';
import { fileTypeOf } from '../repository/file-types.ts';
import type { Intake } from '../repository/intake.ts';
import { KUSTOMIZATION_NAMES } from '../repository/kustomize/kustomization.ts';
import type { Tree } from '../repository/tree.ts';
import { groupBy, remembered } from '../text/groups.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { showPath } from '../text/words.ts';

export type WasRead = (realPath: string) => boolean;

/** The disk is asked for the real paths of the files only once they are needed, which in history they never are. */
export function wasReadAmong(files: readonly string[]): WasRead {
  let real: ReadonlySet<string> | undefined;
  // A pipe has no real path.
  return (path) => (real ??= new Set(files.filter(isFile).map(realPathOf))).has(path);
}

/** One entry for each file that takes in what was not read. */
export function withPartsOutside(intakes: readonly Intake[], tree: Tree, wasRead: WasRead): Unchecked[] {
  const isUnread = (file: string): boolean =>
    !wasRead(realPathOf(file)) && !tree.isExcluded(file) && !tree.isIgnored(file);

  function isOutside(part: string): boolean {
    // A folder's kustomization has an entry of its own, if it is read.
    const file = [part, ...KUSTOMIZATION_NAMES.map((name) => join(part, name))].find(tree.has);
    if (file !== undefined) return isUnread(file);
    if (!isWithin(part, resolve(tree.root))) return false;
    return tree.filesUnder(part).some((one) => fileTypeOf(one, tree.has) !== undefined && isUnread(one));
  }

  const known = new Map<string, boolean>();
  const outside = intakes.filter(({ part }) => remembered(known, part, isOutside));
  return [...groupBy(outside, ({ file }) => file)].map(([file, all]) => {
    const paths = new Set(all.map(({ part }) => showPath(relative('.', part) || '.')));
    const message = `it takes in files outside the paths that were given; name these too: ${[...paths].join(', ')}`;
    return { file, message, reason: 'outside' };
  });
}
