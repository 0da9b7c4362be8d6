import type { SecretException } from '../kinds/secret-exception.ts';
import type { LabelChoice } from '../policy/enforcement.ts';
import { type Finding, withRemark } from '../policy/finding.ts';
import { judge } from '../policy/judge.ts';
import type { Intake } from '../repository/intake.ts';
import { RULES } from '../rules/index.ts';
import type { ObjectSubject } from '../rules/subject.ts';
import type { Report } from '../scan/report.ts';
import { Scan } from '../scan/scan.ts';
import { fingerprintOf } from '../values/fingerprint.ts';
import { mayNameSecret } from '../values/named-credential.ts';
import { judgeOffspring } from './cluster-wide.ts';
import { Doubts } from './doubts.ts';
import { type ReadValue, valueReader } from './found-values.ts';
import { placed, type Tracer, type Whereabouts } from './placing.ts';
import { reachOf } from './reach.ts';
import { type CheckFinding, withoutRepeats } from './sameness.ts';
import { isAboutOrigin, movedTo } from './stakes.ts';
import type { Scope } from './subjects.ts';
import { isOfChart } from './unplaced.ts';

/** Judges subjects, and keeps their findings. Files, renderings and commits all come this way. */
export class Recorder {
  readonly scan: Scan;
  readonly scope: Scope;
  /** The SecretExceptions that stand in the checked files. */
  readonly exceptions: { readonly file: string; readonly exception: SecretException }[] = [];
  /** The Namespaces among them whose labels choose something. */
  readonly namespaces: { readonly file: string; readonly name: string; readonly choice: LabelChoice }[] = [];
  /** Those of all but kustomizations, which the inventory has. */
  readonly intakes: Intake[] = [];
  /** Only where a requirement names origins. */
  readonly doubts?: Doubts;
  /** Set while a version from history is judged. */
  commit?: string;
  /** Set while renderings are judged. */
  trace?: Tracer;
  /** Findings will be compared across commits, so none is about more than one value. */
  readonly isCompared: boolean;
  #findingsWithKeys = 0;

  constructor(scope: Scope, isCompared: boolean) {
    this.scan = new Scan('check', scope.policy);
    this.scope = scope;
    this.isCompared = isCompared;
    if (scope.policy.requiringPatterns.length > 0) this.doubts = new Doubts(scope, isCompared);
  }

  /** Returns the function that says whether a value has been found since. */
  watchForValues(): () => boolean {
    const before = this.#findingsWithKeys;
    return () => this.#findingsWithKeys > before;
  }

  /** A subject that `isObject` is counted and goes into the inventory. The others are parts of an object, or what could be read of one. */
  record(subject: ObjectSubject, at: Whereabouts, isObject: boolean, rules = RULES): CheckFinding[] {
    const eachValue = this.isCompared || at.origin === 'hidden' || at.origin === 'rendered';
    const namespaces = this.#namespacesOf(subject, at, isObject);
    const inEach = namespaces.map((one) => judge(movedTo(one, subject), this.scope.policy, rules, eachValue));
    const strictest = inEach.reduce((one, other) => (isStricter(other, one) ? other : one));
    // In a comparison, an old breach in one namespace must not hide a new one in the next.
    const others = this.isCompared ? inEach.filter((one) => one !== strictest).flat() : [];
    const judged = [...strictest, ...others.filter(isAboutOrigin), ...judgeOffspring(subject, this.scope.policy)];
    const valuesOf = judged.length > 0 ? valueReader(subject) : () => [];
    const findings = judged.flatMap((found) => {
      const finding = at.origin === 'hidden' ? withRemark(found, { type: 'hidden' }) : found;
      const values = valuesOf(finding);
      for (const value of values) this.#keep(value);
      const source = { value: at.value, file: at.definedIn ?? at.file };
      const reach = this.isCompared && isAboutOrigin(found) ? reachOf(found, subject, source, this.scope) : undefined;
      const groups = eachValue && values.length > 1 ? values.map((value) => [value]) : [values];
      return groups.map((group) => ({
        ...placed(finding, group, at, this.trace),
        commit: this.commit,
        reach,
        asName: subject.type === 'settings' ? nameAmong(group) : undefined,
      }));
    });
    this.#findingsWithKeys += findings.filter(({ keys }) => keys).length;
    const isApplied = at.origin === 'rendered' || (isObject && at.origin === 'as written');
    if (isApplied) this.doubts?.note({ subject, at, namespaces, findings });
    if (isObject) this.scan.add(subject, findings, at);
    else this.scan.addPart(findings);
    return findings;
  }

  #keep({ part: { text, isBinary }, isCredential }: ReadValue): void {
    if (isCredential) this.scope.credentials?.set(fingerprintOf(text), Buffer.from(text, isBinary ? 'base64' : 'utf8'));
  }

  /** Runs the second pass, unless the objects are versions that never stood side by side. Then says each thing once. */
  finish(files: readonly string[], areVersions: boolean): Report {
    const { scan } = this;
    const { inventory } = scan;
    const settled = areVersions ? undefined : this.doubts?.settle(inventory.builds, files, scan.findings);
    if (areVersions) scan.report.add(scan.takeFindings());
    const report = scan.finish(new Set(settled?.superseded));
    for (const unchecked of settled?.notChecked ?? []) report.notChecked.push(unchecked);
    const names = new Set([...inventory.secretNames()].map(fingerprintOf));
    const isName = ({ asName }: CheckFinding): boolean => asName !== undefined && names.has(asName);
    const all: CheckFinding[] = [...report.findings.splice(0), ...report.allowlisted.splice(0)];
    report.add(withoutRepeats(all.filter((finding) => !isName(finding))));
    return report;
  }

  /** The namespaces that a subject's ways lead it to. A Secret inside another object keeps its own. */
  #namespacesOf(subject: ObjectSubject, at: Whereabouts, isObject: boolean): string[] {
    const { file, definedIn, origin } = at;
    const isEmbedded = subject.type === 'write' && !isObject && (subject.builtName ?? definedIn) === undefined;
    const stays = isEmbedded || subject.kind.scope === 'Cluster' || isOfChart(at);
    const stage = { isUnplaced: subject.metadata.namespace === '', isOutput: origin === 'rendered' };
    const namespaces = stays ? [] : (this.scope.builtInto?.(definedIn ?? file, stage) ?? []);
    const own = subject.metadata.namespace;
    return namespaces.length > 0 ? [...new Set(namespaces.map((namespace) => namespace || own))] : [own];
  }
}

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
