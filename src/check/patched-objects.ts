// A patch can give an ExternalSecret another store, give an empty Secret values, or delete what breaks a requirement.

import { dirname, join, resolve } from 'node:path';
import type { KustomizeBuilds } from '../inventory/kustomize-builds.ts';
import { type Applier, changersOn, type KustomizeFolder, mayBeAbout, type Way } from '../inventory/kustomize-route.ts';
import { originsExcluding } from '../inventory/requirements.ts';
import type { Policy } from '../policy/policy.ts';
import { requiredOrigin } from '../rules/required-origin.ts';
import type { ObjectSubject } from '../rules/subject.ts';
import { fieldsAt } from '../text/fields.ts';
import { addTo } from '../text/groups.ts';
import { anyOf } from '../text/pattern.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { showPath } from '../text/words.ts';
import { isComposed } from '../values/placeholder.ts';
import type { BuiltFolders } from './built-folders.ts';
import type { Whereabouts } from './placing.ts';
import type { CheckFinding } from './sameness.ts';

/** A Secret, an object of a tool, or a patch of one, as its file has it. */
interface Written {
  readonly file: string;
  /** What a patch could give it that a requirement is about. */
  readonly atStake?: 'another store' | 'values';
  readonly kind: string;
  readonly name: string;
  readonly findings: readonly CheckFinding[];
  /** It gives a store's name and no kind, and a ClusterSecretStore of that name would do. */
  readonly mayInheritKind: boolean;
}

interface Settled {
  /** The findings about an object as it is written, where only what was built reaches the cluster. */
  readonly superseded: readonly CheckFinding[];
  readonly notChecked: readonly Unchecked[];
}

export interface Judged extends Pick<Written, 'findings'> {
  readonly at: Whereabouts;
  /** The object in each namespace that it ends in. */
  readonly asBuilt: readonly ObjectSubject[];
  readonly mayBeAnywhere: boolean;
}

const KIND_OF_BASE = "it leaves its store's kind to what it patches";
const ON_APPLY = 'only "secretgate audit" sees what Flux or Argo CD has patched';

/** Without advice, all has been built and there is nothing to say. */
const noteOn = (file: string, cause: string, advice: string | undefined): Unchecked[] =>
  advice === undefined ? [] : [{ file, message: `${cause}; ${advice}`, reason: 'patched' }];

export const isAboutOrigin = ({ rule }: CheckFinding): boolean => rule === requiredOrigin.id;

export const isAboutStore = (finding: CheckFinding): boolean =>
  isAboutOrigin(finding) && Boolean(finding.variant?.startsWith('store'));

export function needsStore(subject: ObjectSubject, mayBeAnywhere: boolean, policy: Policy): boolean {
  if (!('facts' in subject)) return false;
  const { sources = [], offspring } = subject.facts;
  if (!offspring && sources.length === 0) return false;
  const namespaces = offspring || mayBeAnywhere ? policy.requiringPatterns : [subject.metadata.namespace];
  return namespaces.some((namespace) => policy.requirementsIn(namespace).some(({ stores }) => stores));
}

function mustStayEmpty(subject: ObjectSubject, mayBeAnywhere: boolean, policy: Policy): boolean {
  if (subject.type !== 'write' || subject.author?.keys.length !== 0) return false;
  const namespaces = mayBeAnywhere ? policy.requiringPatterns : [subject.metadata.namespace];
  return namespaces.some((namespace) => originsExcluding('gitops', policy.requirementsIn(namespace)));
}

function atStakeIn({ asBuilt, mayBeAnywhere }: Judged, policy: Policy): Written['atStake'] {
  if (asBuilt.some((one) => needsStore(one, mayBeAnywhere, policy))) return 'another store';
  return asBuilt.some((one) => mustStayEmpty(one, mayBeAnywhere, policy)) ? 'values' : undefined;
}

const mayBeRequiring = (namespace: string, policy: Policy): boolean =>
  namespace === '' || isComposed(namespace) || policy.requirementsIn(namespace).length > 0;

function mayInheritKind({ at, asBuilt }: Judged, policy: Policy): boolean {
  const { kind, name } = fieldsAt(at.value, 'spec', 'secretStoreRef');
  if (kind !== undefined || typeof name !== 'string') return false;
  return asBuilt.every((subject) => {
    const sources = 'facts' in subject ? (subject.facts.sources ?? []) : [];
    const inherited = sources.map((source) => (source === `SecretStore/${name}` ? `Cluster${source}` : source));
    const requirements = policy.requirementsIn(subject.metadata.namespace);
    return requirements.every(({ stores = ['*'] }) => inherited.every(anyOf(stores)));
  });
}

/** Keeps the objects that break a requirement, or would with a patch, until it is known what patches them and what was built. */
export class PatchedObjects {
  readonly #inQuestion: Written[] = [];
  /** By absolute path. */
  readonly #byFile = new Map<string, Written[]>();

  note(judged: Judged, policy: Policy): void {
    const { asBuilt, findings } = judged;
    const file = judged.at.definedIn ?? judged.at.file;
    const [subject] = asBuilt;
    if (!subject) return;
    const written = {
      file,
      atStake: atStakeIn(judged, policy),
      kind: subject.kind.name,
      name: subject.metadata.name,
      findings,
      mayInheritKind: mayInheritKind(judged, policy),
    };
    addTo(this.#byFile, resolve(file), written);
    if (written.atStake || findings.some(isAboutOrigin)) this.#inQuestion.push(written);
  }

  settle(builds: KustomizeBuilds, built: BuiltFolders, policy: Policy): Settled {
    const all = this.#inQuestion.map((written) => this.#settleOne(written, builds, built, policy));
    return {
      superseded: all.flatMap(({ superseded }) => superseded),
      notChecked: all.flatMap(({ notChecked }) => notChecked),
    };
  }

  #settleOne(written: Written, builds: KustomizeBuilds, built: BuiltFolders, policy: Policy): Settled {
    const { file, findings, atStake } = written;
    const route = builds.routeOf(file);
    // Once it has a prefix, a patch may know it by that name.
    const name = changersOn(route).some(({ renames }) => renames) ? undefined : written.name;
    const patchesOf = (changer: KustomizeFolder | Applier): string[] => this.#patchesOf(changer, written.kind, name);
    const patching = route.overlays.filter((overlay) => patchesOf(overlay).length > 0);
    // A way on which nothing can be built matters only if it may lead to a requirement.
    const isSettled = (way: Way): boolean => built.has(way) || (!way.root && !mayBeRequiring(way.namespace, policy));
    const isBuiltInstead = patching.length > 0 && route.ways.every(isSettled);
    const isPatch = builds.isPatch(file);
    const takesKindOfBase = written.mayInheritKind && isPatch;
    const superseded = findings.filter((finding) =>
      isBuiltInstead ? isAboutOrigin(finding) : takesKindOfBase && isAboutStore(finding),
    );
    // A patch without values is no empty Secret.
    if (!atStake || (atStake === 'values' && isPatch)) return { superseded, notChecked: [] };

    const listed = (changer: KustomizeFolder | Applier, advice: string | undefined): Unchecked[] =>
      patchesOf(changer)
        .filter((patch) => patch !== file)
        .flatMap((patch) => noteOn(patch, `it may give ${showPath(file)} ${atStake}`, advice));
    const notChecked = [
      ...patching.flatMap((overlay) => listed(overlay, built.adviceOn(builds.routeOf(overlay.file)))),
      ...(takesKindOfBase ? noteOn(file, KIND_OF_BASE, built.adviceOn(route)) : []),
      ...[...route.overlaysOnApply, ...route.appliers].flatMap((changer) => listed(changer, ON_APPLY)),
    ];
    return { superseded, notChecked: [...new Map(notChecked.map((one) => [one.file, one])).values()] };
  }

  /** The files through which one overlay or applier may patch an object. Without a name, any of the kind is meant. */
  #patchesOf(changer: KustomizeFolder | Applier, kind: string, name: string | undefined): string[] {
    return [
      ...(changer.transforms ? [changer.file] : []),
      ...changer.targets
        .filter((target) => mayBeAbout(target, kind, name))
        .flatMap(({ path }) => [changer.file, ...(path === undefined ? [] : [join(dirname(changer.file), path)])]),
      ...changer.patchFiles
        .flatMap((file) => this.#byFile.get(file) ?? [])
        .filter((patch) => patch.kind === kind && patch.name === (name ?? patch.name))
        .map(({ file }) => file),
    ];
  }
}
