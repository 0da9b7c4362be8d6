import { rotatedKeysOf } from '../inventory/ages.ts';
import { Inventory } from '../inventory/inventory.ts';
import { maxAgeOf } from '../inventory/requirements.ts';
import type { Reference } from '../kinds/kind.ts';
import { soonestExpiryOf } from '../kinds/secret-certificates.ts';
import { judge } from '../policy/judge.ts';
import type { Policy } from '../policy/policy.ts';
import type { InventoriedSubject, ObjectSubject, ReferrerSubject } from '../rules/subject.ts';
import type { Path } from '../text/words.ts';
import { Report, type ReportedFinding } from './report.ts';

/** Where an object was read, and how to find a line in it. */
export interface FilePlace {
  readonly file: string;
  readonly lineOf: (path: Path, inText?: number) => number | undefined;
}

/** What the second pass needs of an object, once the object itself has been let go. */
interface Deferred {
  readonly subject: ReferrerSubject | InventoriedSubject;
  readonly file?: string;
  readonly lines?: ReadonlyMap<unknown, number | undefined>;
  /** How many findings came before its own. */
  readonly position: number;
}

/** The two passes of `check` and `audit`: each object by itself, and then the rules that need several. */
export class Scan {
  readonly report: Report;
  readonly inventory: Inventory;
  readonly policy: Policy;
  readonly #findings: ReportedFinding[] = [];
  readonly #deferred: Deferred[] = [];

  /** `namespace`: the one that is read, if not all are. */
  constructor(command: Report['command'], policy: Policy, namespace?: string) {
    this.inventory = new Inventory(namespace);
    this.report = new Report(command, policy.origin);
    this.policy = policy;
  }

  /** What the first pass has found so far. */
  get findings(): readonly ReportedFinding[] {
    return this.#findings;
  }

  /** The first pass: takes an object's findings, and notes what it is and refers to. */
  add(
    subject: ObjectSubject,
    findings: readonly ReportedFinding[],
    place?: FilePlace,
    mentions: readonly Reference[] = [],
  ): void {
    this.report.objects++;
    if ('labels' in subject.metadata) this.inventory.noteApp(subject.metadata);
    const later = this.#noted(subject, place?.file, mentions);
    if (later) {
      const paths = later.type === 'referrer' ? later.referrer.references.map(({ path }) => path) : [];
      const lines = place && new Map(paths.map((path) => [path, place.lineOf(path)]));
      this.#deferred.push({ subject: later, file: place?.file, lines, position: this.#findings.length });
    }
    for (const finding of findings) this.#findings.push(finding);
  }

  /** Takes the findings about a part of an object, such as its settings. */
  addPart(findings: readonly ReportedFinding[]): void {
    for (const finding of findings) this.#findings.push(finding);
  }

  /** Hands over the findings so far, for a caller that wants no second pass. */
  takeFindings(): ReportedFinding[] {
    this.#deferred.length = 0;
    return this.#findings.splice(0);
  }

  /** The second pass. Findings come in the order of their objects, whichever pass made them. */
  finish(withdrawn: ReadonlySet<ReportedFinding> = new Set()): Report {
    const { report, policy } = this;
    const between = (start: number, end?: number): ReportedFinding[] =>
      this.#findings.slice(start, end).filter((finding) => !withdrawn.has(finding));
    let next = 0;
    for (const { subject, file, lines, position } of this.#deferred) {
      report.add(between(next, position));
      next = position;
      const findings = judge(subject, policy);
      report.add(findings.map((finding) => ({ ...finding, file, line: lines?.get(finding.path) })));
    }
    report.add(between(next));
    return report;
  }

  #noted(
    subject: ObjectSubject,
    file: string | undefined,
    mentions: readonly Reference[],
  ): Deferred['subject'] | undefined {
    const { inventory } = this;
    const { place, kind, actor, now, file: inPolicy } = subject;
    if (subject.type === 'write') {
      const expiresAt = place === 'audit' ? soonestExpiryOf(subject.secret) : undefined;
      const limitsAge =
        place === 'audit' && maxAgeOf(this.policy.requirementsIn(subject.metadata.namespace)) !== undefined;
      const secret = inventory.noteSecret(subject.secret, {
        rotated: limitsAge ? rotatedKeysOf(subject.secret) : undefined,
        author: subject.author,
        protection: subject.protection,
        file,
        expiresAt,
        isSaidFound: this.policy.saysIsFound(subject.metadata.namespace, subject.metadata.name),
        ...actor,
      });
      const metadata = { namespace: secret.namespace, name: secret.name, generateName: '', uid: secret.uid };
      return { type: 'inventoried', place, kind, metadata, actor, now, file: inPolicy, secret, inventory };
    }
    const referrer =
      'references' in subject ? inventory.noteReferrer(kind, subject.metadata, subject, file, mentions) : undefined;
    return (
      referrer && {
        type: 'referrer',
        place,
        kind,
        metadata: referrer.metadata,
        actor,
        now,
        file: inPolicy,
        referrer,
        inventory,
      }
    );
  }
}
