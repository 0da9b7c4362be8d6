// A patch can give an ExternalSecret another store than its file names, for better or for worse, or delete what breaks a requirement.

import { dirname, join, resolve } from 'node:path';
import { includedAs, type KustomizeBuilds } from '../inventory/kustomize-builds.ts';
import { type Applier, type KustomizeFolder, mayBeAbout, type Route } from '../inventory/kustomize-route.ts';
import type { Policy } from '../policy/policy.ts';
import { requiredOrigin } from '../rules/required-origin.ts';
import type { ObjectSubject } from '../rules/subject.ts';
import { fieldsAt } from '../text/fields.ts';
import { addTo } from '../text/groups.ts';
import { anyOf } from '../text/pattern.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { showPath } from '../text/words.ts';
import { isComposed } from '../values/placeholder.ts';
import type { Whereabouts } from './placing.ts';
import type { CheckFinding } from './sameness.ts';

/** A Secret, an object of a tool, or a patch of one, as its file has it. */
interface Written {
  readonly file: string;
  readonly needsStore: boolean;
  readonly kind: string;
  readonly name: string;
  readonly findings: readonly CheckFinding[];
  /** It gives a store's name and no kind, and a ClusterSecretStore of that name would do. */
  readonly mayInheritKind: boolean;
}

interface Judged extends Pick<Written, 'findings'> {
  readonly at: Whereabouts;
  /** The object in each namespace that it ends in. */
  readonly asBuilt: readonly ObjectSubject[];
  readonly mayBeAnywhere: boolean;
}

const KIND_OF_BASE = "it leaves its store's kind to what it patches; --render checks what is built";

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

/** Keeps the objects that break a requirement, or whose store one names, until it is known what patches them and what was built. */
export class PatchedStores {
  /** The absolute folders of the kustomizations whose output has been judged. */
  readonly built = new Set<string>();
  readonly #readers: Written[] = [];
  /** By absolute path. */
  readonly #byFile = new Map<string, Written[]>();

  note(judged: Judged, policy: Policy): void {
    const { asBuilt, mayBeAnywhere, findings } = judged;
    const file = judged.at.definedIn ?? judged.at.file;
    const [subject] = asBuilt;
    if (!subject) return;
    const written = {
      file,
      needsStore: asBuilt.some((one) => needsStore(one, mayBeAnywhere, policy)),
      kind: subject.kind.name,
      name: subject.metadata.name,
      findings,
      mayInheritKind: mayInheritKind(judged, policy),
    };
    addTo(this.#byFile, resolve(file), written);
    if (written.needsStore || findings.some(isAboutOrigin)) this.#readers.push(written);
  }

  /** `superseded`: the findings about an object as it is written, where only what was built reaches the cluster. */
  settle(builds: KustomizeBuilds, policy: Policy): { superseded: Set<CheckFinding>; notChecked: Unchecked[] } {
    const superseded = new Set<CheckFinding>();
    const notChecked: Unchecked[] = [];
    for (const reader of this.#readers) {
      const path = resolve(includedAs(reader.file));
      const route = builds.routeOf(path);
      const { inBuild, onApply } = this.#patchersOf(reader, route);
      const list = (files: readonly string[], advice: string): void => {
        const message = `it may give ${showPath(reader.file)} another store; ${advice}`;
        for (const file of files)
          if (reader.needsStore && file !== reader.file) notChecked.push({ file, message, reason: 'patched' });
      };
      const isUnbuilt = !builds.rootsOf(path, route).every((root) => this.built.has(root));
      const takesKindOfBase = reader.mayInheritKind && builds.isPatch(reader.file);
      if (isUnbuilt) list(inBuild, '--render checks what is built');
      if (isUnbuilt && takesKindOfBase)
        notChecked.push({ file: reader.file, message: KIND_OF_BASE, reason: 'patched' });
      const isBuiltInstead =
        !isUnbuilt && inBuild.length > 0 && !route.namespacesAsIs.some((one) => mayBeRequiring(one, policy));
      const isSuperseded = (finding: CheckFinding): boolean =>
        isBuiltInstead ? isAboutOrigin(finding) : takesKindOfBase && isAboutStore(finding);
      for (const finding of reader.findings.filter(isSuperseded)) superseded.add(finding);
      list(onApply, 'only "secretgate audit" sees what Flux or Argo CD has patched');
    }
    return { superseded, notChecked };
  }

  /** The files that may patch an object: in a build of kustomize, and as Flux or Argo CD applies that. */
  #patchersOf({ kind, name }: Written, route: Route): Record<'inBuild' | 'onApply', string[]> {
    // Once it has a prefix, a patch may know it by that name.
    const known = route.overlays.some(({ renames }) => renames) ? undefined : name;
    const filesOf = (patcher: KustomizeFolder | Applier): string[] => [
      ...(patcher.transforms ? [patcher.file] : []),
      ...patcher.targets
        .filter((target) => mayBeAbout(target, kind, known))
        .flatMap(({ path }) => [patcher.file, ...(path === undefined ? [] : [join(dirname(patcher.file), path)])]),
      ...patcher.patchFiles
        .flatMap((file) => this.#byFile.get(file) ?? [])
        .filter((patch) => patch.kind === kind && patch.name === (known ?? patch.name))
        .map(({ file }) => file),
    ];
    return {
      inBuild: [...new Set(route.overlays.flatMap(filesOf))],
      onApply: [...new Set([...route.appliers, ...route.appliedComponents].flatMap(filesOf))],
    };
  }
}
