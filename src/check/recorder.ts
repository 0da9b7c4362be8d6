import type { SecretException } from '../kinds/secret-exception.ts';
import type { LabelChoice } from '../policy/enforcement.ts';
import { type Finding, withRemark } from '../policy/finding.ts';
import { judge } from '../policy/judge.ts';
import { RULES } from '../rules/index.ts';
import type { ObjectSubject } from '../rules/subject.ts';
import type { Report } from '../scan/report.ts';
import { Scan } from '../scan/scan.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { fingerprintOf } from '../values/fingerprint.ts';
import { mayNameSecret } from '../values/named-credential.ts';
import { BuiltFolders } from './built-folders.ts';
import { judgeOffspring } from './cluster-wide.ts';
import { type ReadValue, valueReader } from './found-values.ts';
import { isAboutOrigin, type Judged, needsStore, PatchedObjects } from './patched-objects.ts';
import { placed, type Tracer, type Whereabouts } from './placing.ts';
import { type CheckFinding, withoutRepeats } from './sameness.ts';
import type { Scope } from './subjects.ts';
import { Unfollowed } from './unfollowed.ts';
import { mayEndAnywhere, movedTo, noteOnBase, noteOnUnplaced } from './unplaced.ts';

/** Judges subjects, and keeps their findings. Files, renderings and commits all come this way. */
export class Recorder {
  readonly scan: Scan;
  readonly scope: Scope;
  /** The SecretExceptions that stand in the checked files. */
  readonly exceptions: { readonly file: string; readonly exception: SecretException }[] = [];
  /** The Namespaces among them whose labels choose something. */
  readonly namespaces: { readonly file: string; readonly name: string; readonly choice: LabelChoice }[] = [];
  readonly built = new BuiltFolders();
  /** Those that gave nothing when their chart was rendered. They break no requirement, whatever their literal parts say. */
  readonly unusedTemplates = new Set<string>();
  /** Only where a requirement names origins. */
  readonly unfollowed?: Unfollowed;
  /** Set while a version from history is judged. */
  commit?: string;
  /** Set while renderings are judged. */
  trace?: Tracer;
  /** Findings will be compared across commits, so none is about more than one value. */
  readonly isCompared: boolean;
  readonly #patched = new PatchedObjects();
  /** By file. */
  readonly #unplaced = new Map<string, Unchecked>();
  #findingsWithKeys = 0;

  constructor(scope: Scope, isCompared: boolean) {
    this.scan = new Scan('check', scope.policy);
    this.scope = scope;
    this.isCompared = isCompared;
    if (scope.policy.requiringPatterns.length > 0) this.unfollowed = new Unfollowed();
  }

  /** Returns the function that says whether a value has been found since. */
  watchForValues(): () => boolean {
    const before = this.#findingsWithKeys;
    return () => this.#findingsWithKeys > before;
  }

  /** A subject that `isObject` is counted and goes into the inventory. The others are parts of an object, or what could be read of one. */
  record(subject: ObjectSubject, at: Whereabouts, isObject: boolean, rules = RULES): CheckFinding[] {
    const eachValue = this.isCompared || at.origin === 'hidden' || at.origin === 'rendered';
    const asBuilt = this.#asBuilt(subject, at, isObject);
    const judged = asBuilt
      .map((built) => judge(built, this.scope.policy, rules, eachValue))
      .reduce((one, other) => (isStricter(other, one) ? other : one))
      .concat(judgeOffspring(subject, this.scope.policy));
    const valuesOf = judged.length > 0 ? valueReader(subject) : () => [];
    const findings = judged.flatMap((found) => {
      const finding = at.origin === 'hidden' ? withRemark(found, { type: 'hidden' }) : found;
      const values = valuesOf(finding);
      for (const value of values) this.#keep(value);
      const groups = eachValue && values.length > 1 ? values.map((value) => [value]) : [values];
      return groups.map((group) => ({
        ...placed(finding, group, at, this.trace),
        commit: this.commit,
        asName: subject.type === 'settings' ? nameAmong(group) : undefined,
      }));
    });
    this.#findingsWithKeys += findings.filter(({ keys }) => keys).length;
    if (this.unfollowed) this.#noteDoubts(subject, { asBuilt, at, findings }, isObject);
    if (isObject) this.scan.add(subject, findings, at);
    else this.scan.addPart(findings);
    return findings;
  }

  /** Of what the files leave open, and a requirement depends on. */
  #noteDoubts(written: ObjectSubject, judged: Omit<Judged, 'mayBeAnywhere'>, isObject: boolean): void {
    const { asBuilt, at } = judged;
    const [subject] = asBuilt;
    const { policy } = this.scope;
    const isApplied = at.origin === 'rendered' || (isObject && at.origin === 'as written');
    if (!subject || !isApplied) return;
    const mayBeAnywhere = mayEndAnywhere(at, asBuilt, this.scope);
    if (at.origin === 'as written') this.#patched.note({ ...judged, mayBeAnywhere }, policy);
    const isOfChart = at.origin === 'rendered' && at.definedIn === undefined;
    if (isOfChart && needsStore(subject, mayBeAnywhere, policy)) this.unfollowed?.note(at.file, 'defaults');
    // In a comparison the denial may be an old one, which is not shown.
    const isDenied = !this.isCompared && judged.findings.some((one) => isAboutOrigin(one) && isDenial(one));
    if (isDenied || this.#unplaced.has(at.file)) return;
    const note = mayBeAnywhere
      ? noteOnUnplaced(at.file, subject, policy)
      : noteOnBase(at, written, asBuilt, this.scope);
    if (note) this.#unplaced.set(at.file, note);
  }

  #keep({ part: { text, isBinary }, isCredential }: ReadValue): void {
    if (isCredential) this.scope.credentials?.set(fingerprintOf(text), Buffer.from(text, isBinary ? 'base64' : 'utf8'));
  }

  /** Runs the second pass, unless the objects are versions that never stood side by side. Then says each thing once. */
  finish(files: readonly string[], areVersions: boolean): Report {
    const { scan } = this;
    const { inventory } = scan;
    const { notChecked, ...settled } = this.#patched.settle(inventory.builds, this.built, this.scope.policy);
    const superseded = new Set(settled.superseded);
    for (const finding of scan.findings)
      if (isAboutOrigin(finding) && this.unusedTemplates.has(finding.file ?? '')) superseded.add(finding);
    if (areVersions) scan.report.add(scan.takeFindings());
    const report = scan.finish(superseded);
    const unfollowed = areVersions
      ? []
      : (this.unfollowed?.settle(inventory.builds, files, this.built, notChecked) ?? []);
    for (const unchecked of [...notChecked, ...unfollowed, ...this.#unplaced.values()])
      report.notChecked.push(unchecked);
    const names = new Set([...inventory.secretNames()].map(fingerprintOf));
    const isName = ({ asName }: CheckFinding): boolean => asName !== undefined && names.has(asName);
    const all: CheckFinding[] = [...report.findings.splice(0), ...report.allowlisted.splice(0)];
    report.add(withoutRepeats(all.filter((finding) => !isName(finding))));
    return report;
  }

  /** The subject in each namespace that kustomize builds it into. A Secret inside another object keeps its own. */
  #asBuilt(subject: ObjectSubject, { file, definedIn, origin }: Whereabouts, isObject: boolean): ObjectSubject[] {
    const isEmbedded = subject.type === 'write' && !isObject && (subject.builtName ?? definedIn) === undefined;
    const stays = isEmbedded || subject.kind.scope === 'Cluster' || (origin === 'rendered' && definedIn === undefined);
    const stage = { isUnplaced: subject.metadata.namespace === '', isOutput: origin === 'rendered' };
    const namespaces = stays ? [] : (this.scope.builtInto?.(definedIn ?? file, stage) ?? []);
    if (namespaces.length === 0) return [subject];
    return namespaces.map((namespace) => movedTo(namespace || subject.metadata.namespace, subject));
  }
}

const isDenial = ({ action, allowlisted }: Finding): boolean => action === 'deny' && allowlisted === undefined;

/** The fingerprint of a setting's value, if that could as well be the name of a Secret. */
function nameAmong([value]: readonly ReadValue[]): string | undefined {
  const isName = value && mayNameSecret(value.part.setting ?? value.key, value.part.text);
  return isName ? fingerprintOf(value.part.text) : undefined;
}

/** Whether one build of an object has more denials than another; if equally many, more warnings; and so on. */
function isStricter(findings: readonly Finding[], than: readonly Finding[]): boolean {
  for (const action of ['deny', 'warn', 'record']) {
    const has = (finding: Finding): boolean => finding.action === action;
    const surplus = findings.filter(has).length - than.filter(has).length;
    if (surplus !== 0) return surplus > 0;
  }
  return false;
}
