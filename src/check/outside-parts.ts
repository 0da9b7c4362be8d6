// `check overlays/prod` does not read the base that the overlay builds on, and says so.
import { dirname, join, resolve } from 'node:path';
import type { KustomizeFolder } from '../inventory/kustomize-route.ts';
import { isFile, realPathOf } from '../repository/disk.ts';
import { KUSTOMIZATION_NAMES } from '../repository/kustomize/kustomization.ts';
import { directInputsOf, kustomizationFileIn } from '../repository/kustomize/sources.ts';
import type { Tree } from '../repository/tree.ts';
import type { Unchecked } from '../text/unchecked.ts';

const MESSAGE = 'it builds on files outside the paths that were given; name those too';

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

/** Returns the function that says whether the kustomization in a file builds, at any depth, on a file that `counts`. */
export function buildsOnAny(counts: (file: string) => boolean): (file: string) => boolean {
  const known = new Map<string, boolean>();

  function leadsToOne(path: string): boolean {
    if (isFile(path)) return counts(path);
    const file = kustomizationFileIn(path);
    return file !== undefined && (counts(file) || buildsOnOne(file));
  }

  function buildsOnOne(file: string): boolean {
    const real = realPathOf(file);
    if (!known.has(real)) {
      // This ends a cycle.
      known.set(real, false);
      known.set(real, pathsNamedBy(file)?.some(leadsToOne) ?? true);
    }
    return known.get(real) === true;
  }
  return buildsOnOne;
}

/** Undefined if they cannot be known. */
function pathsNamedBy(file: string): string[] | undefined {
  try {
    const { inputs, values } = directInputsOf(file);
    return [...inputs, ...values].map((path) => resolve(dirname(file), path));
  } catch {
    return undefined;
  }
}
