// `check overlays/prod` does not read the base that the overlay builds on, and says so.
import { join } from 'node:path';
import type { KustomizeFolder } from '../inventory/kustomize-route.ts';
import { KUSTOMIZATION_NAMES } from '../repository/kustomize/kustomization.ts';
import type { Tree } from '../repository/tree.ts';
import type { Unchecked } from '../text/unchecked.ts';

const MESSAGE = 'it builds on files outside the paths that were given; name those too, or pass --render';

/** `seen` has absolute paths. */
export function withPartsOutside(
  kustomizations: readonly KustomizeFolder[],
  tree: Tree,
  seen: ReadonlySet<string>,
): Unchecked[] {
  function isOutside(included: string): boolean {
    const file = [included, ...KUSTOMIZATION_NAMES.map((name) => join(included, name))].find(tree.has);
    return file !== undefined && !seen.has(file) && !tree.isExcluded(file) && !tree.isIgnored(file);
  }
  return kustomizations
    .filter(({ includes }) => includes.some(isOutside))
    .map(({ file }) => ({ file, message: MESSAGE, reason: 'outside' }));
}
