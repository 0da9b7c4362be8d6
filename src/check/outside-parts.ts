// `check overlays/prod` does not read the base that the overlay builds on, nor `check clusters/prod` the folders that
// Flux or Argo CD applies from there. Both say so.
import { join, relative, resolve } from 'node:path';
import type { Applier, KustomizeFolder } from '../inventory/kustomize-route.ts';
import { isWithin, realPathOf } from '../repository/disk.ts';
import { fileTypeOf } from '../repository/file-types.ts';
import { KUSTOMIZATION_NAMES } from '../repository/kustomize/kustomization.ts';
import type { Tree } from '../repository/tree.ts';
import { remembered } from '../text/groups.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { showPath } from '../text/words.ts';

type Taker = KustomizeFolder | Applier;

/** The absolute files and folders that something takes in. */
function partsOf(taker: Taker): readonly string[] {
  if ('includes' in taker) return [...taker.includes, ...taker.tools];
  return taker.mayBeForeign ? [] : [taker.folder, ...taker.components];
}

/** One entry for each file that takes in what was not read. `read` has real paths. */
export function withPartsOutside(takers: readonly Taker[], tree: Tree, read: ReadonlySet<string>): Unchecked[] {
  const isUnread = (file: string): boolean =>
    !read.has(realPathOf(file)) && !tree.isExcluded(file) && !tree.isIgnored(file);

  function isOutside(part: string): boolean {
    // A folder's kustomization has an entry of its own, if it is read.
    const file = [part, ...KUSTOMIZATION_NAMES.map((name) => join(part, name))].find(tree.has);
    if (file !== undefined) return isUnread(file);
    if (!isWithin(part, resolve(tree.root))) return false;
    return tree.filesUnder(part).some((one) => fileTypeOf(one, tree.has) !== undefined && isUnread(one));
  }

  const known = new Map<string, boolean>();
  const entries = new Map<string, Unchecked>();
  for (const taker of takers) {
    const { file } = taker;
    const part = entries.has(file) ? undefined : partsOf(taker).find((one) => remembered(known, one, isOutside));
    if (part === undefined) continue;
    const message = `it takes in ${showPath(relative('.', part) || '.')}, which is not within the paths that were given; name that too`;
    entries.set(file, { file, message, reason: 'outside' });
  }
  return [...entries.values()];
}
