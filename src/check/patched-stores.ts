// A patch can give an ExternalSecret another store than its file names, for better or for worse.

import { type KustomizeBuilds, mayPatch, type Route } from '../inventory/kustomize-builds.ts';
import { requiredOrigin } from '../rules/required-origin.ts';
import type { ObjectSubject } from '../rules/subject.ts';
import type { Unchecked } from '../text/unchecked.ts';
import type { CheckFinding } from './sameness.ts';

/** An object as its file has it, in a namespace whose requirement names stores. */
export interface StoreReader extends Pick<ObjectSubject, 'kind' | 'metadata'> {
  readonly file: string;
  readonly findings: readonly CheckFinding[];
}

export interface SettledStores {
  /** The findings about a store as it is written, where only what is built reaches the cluster. */
  readonly superseded: ReadonlySet<CheckFinding>;
  readonly notChecked: readonly Unchecked[];
}

const BY_OVERLAY = 'an overlay patches it, perhaps with another store; --render checks what is built';
const BY_APPLIER = 'Flux or Argo CD patches it, perhaps with another store; only "secretgate audit" sees the result';

const isAboutStore = ({ rule, variant }: CheckFinding): boolean => rule === requiredOrigin.id && variant === 'store';

/** Whether all that is applied of a file has been built. Flux or Argo CD may also apply a base by itself. */
function isBuilt({ overlays, appliers }: Route, builds: KustomizeBuilds, built: ReadonlySet<string>): boolean {
  const isApplied = (folder: string): boolean => appliers.some((applier) => applier.folder === folder);
  return overlays.every(({ folder }) => built.has(folder) || !(builds.isRoot(folder) || isApplied(folder)));
}

/** `built`: the absolute folders of the kustomizations whose output has been judged. */
export function settleStores(
  readers: readonly StoreReader[],
  builds: KustomizeBuilds,
  built: ReadonlySet<string>,
): SettledStores {
  const superseded = new Set<CheckFinding>();
  const notChecked: Unchecked[] = [];
  for (const { file, kind, metadata, findings } of readers) {
    const route = builds.routeOf(file);
    const isPatchedOn = (part: Partial<Route>): boolean => mayPatch({ ...route, ...part }, kind.name, metadata.name);
    const isTarget = isPatchedOn({ appliers: [] });
    const isCovered = isBuilt(route, builds, built);
    // A patch in a file of its own names its object itself, and is judged like one.
    const hasPatch = isTarget || route.overlays.some(({ patchFiles }) => patchFiles.length > 0);
    if (hasPatch && isCovered) for (const finding of findings.filter(isAboutStore)) superseded.add(finding);
    if (isTarget && !isCovered) notChecked.push({ file, message: BY_OVERLAY, reason: 'patched' });
    if (isPatchedOn({ overlays: [] })) notChecked.push({ file, message: BY_APPLIER, reason: 'patched' });
  }
  return { superseded, notChecked };
}
