// How the reports for people list an audit's findings.

import { SECRET } from '../kinds/secret.ts';
import { fullCauseOf, remarksOf } from '../policy/wording.ts';
import type { ReportedFinding } from '../scan/report.ts';
import { groupBy } from '../text/groups.ts';
import { qualifiedName } from '../text/words.ts';
import { showObjectName } from '../values/naming.ts';
import { titleOfUser } from './users.ts';
import { objectOf, sentenceOf } from './wording.ts';

/** What breaks or leaks soonest comes first. Other rules follow. */
const URGENT_FIRST = [
  'protected-secret',
  'secret-missing',
  'sync-failing',
  'tls-expiring',
  'unresolved-placeholder',
  'redacted-value',
  'malformed-value',
  'plaintext-outside-secret',
  'required-origin',
  'edited-by-hand',
  'stale-consumer',
  'leftover-keys',
  'external-secret-immutable',
];

function urgencyOf({ rule }: ReportedFinding): number {
  return URGENT_FIRST.includes(rule) ? URGENT_FIRST.indexOf(rule) : URGENT_FIRST.length;
}

export function urgentFirst(findings: readonly ReportedFinding[]): ReportedFinding[] {
  return findings.toSorted((one, other) => urgencyOf(one) - urgencyOf(other) || one.rule.localeCompare(other.rule));
}

/** One thing to act on: the findings that would read the same, or all those about one missing Secret. */
export interface Entry {
  readonly first: ReportedFinding;
  readonly all: readonly ReportedFinding[];
  readonly object: string;
  readonly cause: string;
}

export function asEntries(findings: readonly ReportedFinding[]): Entry[] {
  const idOf = (finding: ReportedFinding): string =>
    JSON.stringify([
      finding.absent ? qualifiedName(finding.absent) : [finding.rule, finding.action, sentenceOf(finding)],
      finding.allowlisted,
    ]);
  return [...groupBy(findings, idOf).values()].flatMap((all) => {
    const [first] = all;
    if (!first) return [];
    const { absent } = first;
    const times = all.length > 1 ? ` (${all.length} times)` : '';
    if (!absent) return { first, all, object: objectOf(first), cause: fullCauseOf(first) + times };
    const needing = all.map((finding) => titleOfUser(finding, absent.namespace));
    const remarks = new Set(all.flatMap(remarksOf));
    const cause = [
      `it does not exist, and these cannot start or serve without it: ${needing.join(', ')}.`,
      ...remarks,
    ].join(' ');
    return { first, all, object: `${SECRET.name} ${showObjectName(absent)}`, cause };
  });
}
