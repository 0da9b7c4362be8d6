// What the files leave open, and a requirement depends on.

import type { KustomizeBuilds } from '../inventory/kustomize-builds.ts';
import { allowSource } from '../inventory/requirements.ts';
import type { ObjectSubject } from '../rules/subject.ts';
import { fieldsAt, textAt } from '../text/fields.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { BuiltFolders } from './built-folders.ts';
import { PatchedObjects, type Written } from './patched-objects.ts';
import type { Whereabouts } from './placing.ts';
import type { CheckFinding } from './sameness.ts';
import { breaksIn, isAboutOrigin, isStandingDenial, stakeIn } from './stakes.ts';
import type { Scope } from './subjects.ts';
import { Unfollowed } from './unfollowed.ts';
import { isOfChart, mayEndAnywhere, noteOnUnplaced } from './unplaced.ts';

interface Judged {
  readonly subject: ObjectSubject;
  readonly at: Whereabouts;
  /** Those that the files lead it to. */
  readonly namespaces: readonly string[];
  readonly findings: readonly CheckFinding[];
}

export class Doubts {
  readonly unfollowed: Unfollowed;
  readonly built = new BuiltFolders();
  /** Those that gave nothing when their chart was rendered. They break no requirement, whatever their literal parts say. */
  readonly unusedTemplates = new Set<string>();
  readonly #patched = new PatchedObjects();
  /** By file. */
  readonly #unplaced = new Map<string, Unchecked>();
  readonly #scope: Scope;
  readonly #isCompared: boolean;

  constructor(scope: Scope, isCompared: boolean) {
    this.unfollowed = new Unfollowed(scope.policy);
    this.#scope = scope;
    this.#isCompared = isCompared;
  }

  /** Of an object that is applied: as it is written, or as it was rendered. */
  note(judged: Judged): void {
    const { subject, at, namespaces, findings } = judged;
    const { policy } = this.#scope;
    const mayBeAnywhere = mayEndAnywhere(at, subject, namespaces, this.#scope);
    const stake = stakeIn(mayBeAnywhere ? [...namespaces, ...policy.requiringPatterns] : namespaces, subject, policy);
    if (at.origin === 'as written') this.#patched.note({ ...this.#writtenOf(judged), stake });
    else if (stake && isOfChart(at)) this.unfollowed.note(at.file, 'defaults');

    // In a comparison the denial may be an old one, which is not shown.
    const isDenied =
      !this.#isCompared && findings.some((finding) => isAboutOrigin(finding) && isStandingDenial(finding));
    if (!mayBeAnywhere || isDenied || this.#unplaced.has(at.file)) return;
    const note = noteOnUnplaced(at.file, subject, policy);
    if (note) this.#unplaced.set(at.file, note);
  }

  /** `superseded`: those of the findings that what was rendered has shown to be wrong. */
  settle(
    builds: KustomizeBuilds,
    files: readonly string[],
    findings: readonly CheckFinding[],
  ): { superseded: CheckFinding[]; notChecked: Unchecked[] } {
    const { policy } = this.#scope;
    const excused = findings.filter((one) => isAboutOrigin(one) && one.isIndirect && one.allowlisted !== undefined);
    const patched = this.#patched.settle({ builds, built: this.built, policy, excused });
    const unused = findings.filter((finding) => isAboutOrigin(finding) && this.unusedTemplates.has(finding.file ?? ''));
    const unfollowed = this.unfollowed.settle(builds, files, this.built, patched.notChecked);
    return {
      superseded: [...patched.superseded, ...unused],
      notChecked: [...patched.notChecked, ...unfollowed, ...this.#unplaced.values()],
    };
  }

  #writtenOf(judged: Judged): Written {
    const { subject, at, findings } = judged;
    const { policy, namespacesInBases } = this.#scope;
    const { kind, metadata } = subject;
    const file = at.definedIn ?? at.file;
    const inBases = (kind.scope === 'Namespaced' ? (namespacesInBases?.(file) ?? []) : [])
      .map((imposed) => imposed || metadata.namespace)
      .filter((namespace) => namespace !== '')
      .map((namespace) => ({ namespace, breaks: breaksIn(namespace, subject, policy) }))
      .filter(({ namespace, breaks }) => breaks || stakeIn([namespace], subject, policy));
    return {
      file,
      kind: kind.name,
      name: metadata.name,
      findings,
      isLocal: textAt(at.value, 'metadata', 'annotations', 'config.kubernetes.io/local-config') === 'true',
      inBases,
      mayInheritKind: this.#mayInheritKind(judged),
    };
  }

  #mayInheritKind({ at, subject, namespaces }: Judged): boolean {
    const { kind, name } = fieldsAt(at.value, 'spec', 'secretStoreRef');
    if (kind !== undefined || typeof name !== 'string') return false;
    const sources = 'facts' in subject ? (subject.facts.sources ?? []) : [];
    const inherited = sources.map((source) => (source === `SecretStore/${name}` ? `Cluster${source}` : source));
    const requirements = namespaces.flatMap((namespace) => this.#scope.policy.requirementsIn(namespace));
    return sources.length > 0 && inherited.every((source) => allowSource(requirements, source));
  }
}
