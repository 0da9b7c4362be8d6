// A patch can give an ExternalSecret another store, give an empty Secret values, or delete what breaks a requirement.

import { dirname, join, resolve } from 'node:path';
import type { KustomizeBuilds } from '../inventory/kustomize-builds.ts';
import { type Changer, changersOn, mayBeAbout, renames, type Route, type Way } from '../inventory/kustomize-route.ts';
import type { KindAndName } from '../kinds/metadata.ts';
import type { Policy } from '../policy/policy.ts';
import { addTo } from '../text/groups.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { printable, showPath } from '../text/words.ts';
import type { BuiltFolders } from './built-folders.ts';
import type { CheckFinding } from './sameness.ts';
import { isAboutOrigin, isAboutStore, mayBeRequiring, type Stake } from './stakes.ts';

/** A Secret, an object of a tool, or a patch of one, as its file has it. */
export interface Written {
  readonly file: string;
  readonly kind: string;
  readonly name: string;
  readonly findings: readonly CheckFinding[];
  readonly stake?: Stake;
  /** It is marked as an input that kustomize leaves out of what it builds. */
  readonly isLocal: boolean;
  /** It gives a store's name and no kind, and a ClusterSecretStore of that name would do. */
  readonly mayInheritKind: boolean;
  /** The namespaces that it has in bases which may be applied by themselves, if a requirement there is about it. */
  readonly inBases: readonly { readonly namespace: string; readonly breaks: boolean }[];
}

/** An object, and for each overlay or applier that may patch it, the files through which it does. */
interface Patched extends Written {
  readonly route: Route;
  readonly isPatch: boolean;
  readonly patches: ReadonlyMap<Changer, readonly string[]>;
}

interface Settled {
  /** The findings about an object as it is written, where only what was built reaches the cluster. */
  readonly superseded: readonly CheckFinding[];
  readonly notChecked: readonly Unchecked[];
}

interface Known {
  readonly builds: KustomizeBuilds;
  readonly built: BuiltFolders;
  readonly policy: Policy;
  /** The objects that an allowlist entry has let through as they were built. */
  readonly excused: readonly KindAndName[];
}

/**
 * A finding is dropped if kustomize never gives its object out. It also is if the built object may be judged otherwise, for
 * a patch or an allowlist entry, and each way that may lead to a requirement has been built.
 */
function supersededOf(object: Patched, { built, policy, excused }: Known): CheckFinding[] {
  const { route, patches, findings } = object;
  if (object.isLocal && route.ways.every(({ root }) => root)) return findings.filter(isAboutOrigin);
  const isSettled = (way: Way): boolean => built.has(way) || (!way.root && !mayBeRequiring(way.namespace, policy));
  const mayDiffer =
    route.overlays.some((overlay) => patches.has(overlay)) || excused.some((one) => mayBeAbout(one, object, true));
  if (mayDiffer && route.ways.some((way) => built.has(way)) && route.ways.every(isSettled))
    return findings.filter(isAboutOrigin);
  // Such a patch is listed instead.
  return object.mayInheritKind && object.isPatch ? findings.filter(isAboutStore) : [];
}

function notesOnPatches(object: Patched, { builds, built }: Known): Unchecked[] {
  const { file, route, stake, isPatch, patches } = object;
  if (!stake) return [];
  // What a patch may do is said of the object that it is for.
  if (isPatch) {
    const message = `it leaves its store's kind to what it patches; ${built.adviceOn(route)}`;
    return object.mayInheritKind && !built.hasAll(route) ? [{ file, message, reason: 'patched' }] : [];
  }
  const messages = new Map<string, string>();
  const list = (changer: Changer, advice: string): void => {
    for (const patch of patches.get(changer) ?? [])
      if (patch !== file) messages.set(patch, `it may give ${showPath(file)} ${stake}; ${advice}`);
  };
  for (const overlay of route.overlays.filter((one) => patches.has(one))) {
    const own = builds.routeOf(overlay.file);
    if (!built.hasAll(own)) list(overlay, built.adviceOn(own));
  }
  for (const changer of [...route.overlaysOnApply, ...route.appliers])
    list(changer, 'only "secretgate audit" sees what Flux or Argo CD has patched');
  return [...messages].map(([patch, message]) => ({ file: patch, message, reason: 'patched' }));
}

/** Only the outermost kustomizations are built. `standing`: the findings about the object that are reported. */
function notesOnBases(object: Patched, standing: readonly CheckFinding[], { builds }: Known): Unchecked[] {
  const { file, kind, route, patches, isPatch } = object;
  const doubt = object.inBases.find(({ breaks }) => breaks || builds.basesOn(route).some((base) => patches.has(base)));
  if (!doubt || isPatch || standing.some(isAboutOrigin)) return [];
  const message = `its ${kind} may break a requirement in ${printable(doubt.namespace)} if a base is applied without its overlays, and the files do not say what is applied; rely on "secretgate audit"`;
  return [{ file, message, reason: 'not followed' }];
}

/** Keeps the objects that break a requirement, or would with a patch, until it is known what patches them and what was built. */
export class PatchedObjects {
  readonly #inQuestion: Written[] = [];
  /** By absolute path. */
  readonly #byFile = new Map<string, Written[]>();

  note(written: Written): void {
    const { file, stake, inBases, findings } = written;
    addTo(this.#byFile, resolve(file), written);
    if (stake || inBases.length > 0 || findings.some(isAboutOrigin)) this.#inQuestion.push(written);
  }

  settle(known: Known): Settled {
    const all = this.#inQuestion.map((written) => {
      const object = this.#withPatches(written, known.builds);
      const superseded = supersededOf(object, known);
      const standing = object.findings.filter((one) => one.allowlisted === undefined && !superseded.includes(one));
      return { superseded, notChecked: [...notesOnPatches(object, known), ...notesOnBases(object, standing, known)] };
    });
    return {
      superseded: all.flatMap(({ superseded }) => superseded),
      notChecked: all.flatMap(({ notChecked }) => notChecked),
    };
  }

  #withPatches(written: Written, builds: KustomizeBuilds): Patched {
    const route = builds.routeOf(written.file);
    const changers = changersOn(route);
    const isRenamed = changers.some(renames);
    const patches = changers
      .map((changer) => [changer, this.#patchesOf(changer, written, isRenamed)] as const)
      .filter(([, files]) => files.length > 0);
    return { ...written, route, isPatch: builds.isPatch(written.file), patches: new Map(patches) };
  }

  #patchesOf(changer: Changer, object: Written, isRenamed: boolean): string[] {
    const isAbout = ({ kind, name }: Written): boolean => mayBeAbout({ kind, name }, object, isRenamed);
    return [
      ...(changer.transforms ? [changer.file] : []),
      ...changer.targets
        .filter((target) => mayBeAbout(target, object, isRenamed))
        .flatMap(({ path }) => [changer.file, ...(path === undefined ? [] : [join(dirname(changer.file), path)])]),
      ...changer.patchFiles.flatMap((file) => this.#byFile.get(file)?.find(isAbout)?.file ?? []),
    ];
  }
}
