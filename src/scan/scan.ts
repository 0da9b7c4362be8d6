import { Inventory, type Referrer } from '../inventory/inventory.ts';
import { judge } from '../policy/judge.ts';
import type { Policy } from '../policy/policy.ts';
import { Report, type ReportedFinding } from '../report/report.ts';
import type { Circumstances, ObjectSubject } from '../rules/subject.ts';

/** Where an object was read, and how to find a line in it. */
export interface FilePlace {
  readonly file: string;
  readonly lineOf: (path: readonly PropertyKey[]) => number | undefined;
}

/** What the second pass needs of an object, once the object itself has been let go. */
interface Deferred extends Pick<Circumstances, 'actor'> {
  readonly referrer: Referrer;
  readonly lines?: ReadonlyMap<unknown, number | undefined>;
  /** How many findings came before its own. */
  readonly position: number;
}

/** The two passes of `check` and `audit`: each object by itself, and then the rules that need several. */
export class Scan {
  readonly report: Report;
  readonly inventory = new Inventory();
  readonly policy: Policy;
  readonly now: number;
  readonly #findings: ReportedFinding[] = [];
  readonly #deferred: Deferred[] = [];

  constructor(command: Report['command'], policy: Policy, now: number) {
    this.report = new Report(command);
    this.policy = policy;
    this.now = now;
  }

  /** The first pass: takes an object's findings, and notes what it is and refers to. */
  add(subject: ObjectSubject, findings: readonly ReportedFinding[], place?: FilePlace): void {
    this.report.objects++;
    if (subject.type === 'write') this.inventory.noteSecret(subject.secret);
    const referrer =
      'references' in subject && this.inventory.noteReferrer(subject.kind, subject.metadata, subject, place?.file);
    if (referrer) {
      const lines = place && new Map(referrer.references.map(({ path }) => [path, place.lineOf(path)]));
      this.#deferred.push({ referrer, lines, actor: subject.actor, position: this.#findings.length });
    }
    for (const finding of findings) this.#findings.push(finding);
  }

  /** The second pass. Findings come in the order of their objects, whichever pass made them. */
  finish(): Report {
    const { report, inventory, policy, now } = this;
    let next = 0;
    for (const { referrer, lines, actor, position } of this.#deferred) {
      report.add(this.#findings.slice(next, (next = position)));
      const { kind, metadata, file } = referrer;
      const findings = judge(
        { type: 'referrer', place: report.command, kind, metadata, actor, now, referrer, inventory },
        policy,
      );
      report.add(findings.map((finding) => ({ ...finding, file, line: lines?.get(finding.path) })));
    }
    report.add(this.#findings.slice(next));
    return report;
  }
}
