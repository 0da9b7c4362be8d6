// When two findings of `check` are the same: between two readings of a file, a file and its rendering, or two commits.
import { resolve } from 'node:path';
import { type Finding, SEVERITY, substanceOf, objectIdOf, identityOf } from '../policy/finding.ts';
import type { FileLine } from '../repository/value-source.ts';
import type { ReportedFinding } from '../scan/report.ts';
import { groupBy } from '../text/groups.ts';
import { type Reach, reachesFurther } from './reach.ts';

/** What is kept of a value that a finding is about. */
export interface FoundValue extends FileLine {
  /** A credential's fingerprint is that of its text alone, so it is the same under any key and for any rule. */
  readonly fingerprint: string;
  readonly isCredential: boolean;
  /** Its place in its object. */
  readonly slot: string;
}

export interface CheckFinding extends ReportedFinding {
  readonly values?: readonly FoundValue[];
  /** In history, the commit that brought its file's version. */
  readonly commit?: string;
  /** It was rendered, or found by searching text. Its object may then be another name for one that was read. */
  readonly isIndirect?: boolean;
  /** The fingerprint of its value, if that is no credential where a Secret has it as its name. */
  readonly asName?: string;
  /** Only where findings about a requirement are compared. */
  readonly reach?: Reach;
  /** For a rendered finding that is about no value: the files that it may come from. */
  readonly sources?: readonly string[];
}

/** What is allowlisted counts for less than any action. */
export const severityOf = ({ action, allowlisted }: Finding): number =>
  allowlisted === undefined ? SEVERITY[action] : -1;

/** What a finding says, in whichever object and file. One that is compared across commits has one value at most. */
const contentOf = (finding: CheckFinding): string => finding.values?.[0]?.fingerprint ?? substanceOf(finding);

/** The object, and the place in it, that a finding is about. An object without a name is known by its file. */
function ownerOf(finding: CheckFinding): string {
  const { name, file = '', rule, values } = finding;
  return JSON.stringify([objectIdOf(finding), name === '' ? resolve(file) : '', rule, values?.[0]?.slot]);
}

/** Remembers the greatest severity with which each of some claims has been made. */
class Claims {
  readonly #severities = new Map<string, number>();

  add(claims: readonly string[], finding: Finding): void {
    for (const claim of claims) this.#severities.set(claim, Math.max(severityOf(finding), this.severity(claim)));
  }

  severity(claim: string): number {
    return this.#severities.get(claim) ?? -Infinity;
  }

  /** Whether all have been made at least as severely. */
  cover(claims: readonly string[], severity: number): boolean {
    return claims.every((claim) => this.severity(claim) >= severity);
  }
}

/** One for each value: that it stands on its line. */
function placeClaims({ values, rule, file, commit = '' }: CheckFinding): string[] {
  if (!values) return [`${commit} ${file ?? ''} ${rule}`];
  return values.map((value) => `${commit} ${value.file}:${value.line ?? value.slot} ${value.fingerprint}`);
}

/** The same, and also of which rule and object. Two Secrets of a List can share a line, and one of them be exempt. */
function objectClaims(finding: CheckFinding): string[] {
  const { values, line, rule } = finding;
  if (!values) return placeClaims(finding).map((claim) => `${claim} ${line ?? ''} ${identityOf(finding)}`);
  const about = `${rule} ${objectIdOf(finding)}`;
  return placeClaims(finding).map((claim, index) => `${claim} ${about} ${values[index]?.slot ?? ''}`);
}

function isRepeat(finding: CheckFinding, byObject: Claims, byPlace: Claims): boolean {
  const { isIndirect, values, sources = [] } = finding;
  const severity = severityOf(finding);
  if (byObject.cover(objectClaims(finding), severity)) return true;
  if (!isIndirect) return false;
  if (values) return byPlace.cover(placeClaims(finding), severity);
  return sources.some((file) => byPlace.cover(placeClaims({ ...finding, file }), severity));
}

/**
 * The findings that say something of their own, in their order. They are taken the most severe first, and among equals
 * the direct ones first, so none gives way to a milder one. A finding is dropped if one that was kept has:
 *
 * - the same values, lines, rule and object;
 * - the same values and lines, and this one is indirect;
 * - the same values and lines, and that one is indirect and more severe.
 */
export function withoutRepeats(findings: readonly CheckFinding[]): CheckFinding[] {
  const [byObject, byPlace, indirect] = [new Claims(), new Claims(), new Claims()];
  const kept = new Set<CheckFinding>();
  const rank = (finding: CheckFinding): number => (finding.isIndirect ? 1 : 0) - 2 * severityOf(finding);
  for (const finding of findings.toSorted((one, other) => rank(one) - rank(other))) {
    // A Helm value that is only warned about may be denied in the Secret that it is rendered into.
    const isOutdone = finding.values !== undefined && indirect.cover(placeClaims(finding), severityOf(finding) + 1);
    if (isOutdone || isRepeat(finding, byObject, byPlace)) continue;
    kept.add(finding);
    byObject.add(objectClaims(finding), finding);
    if (finding.values || !finding.isIndirect) byPlace.add(placeClaims(finding), finding);
    if (finding.isIndirect) indirect.add(placeClaims(finding), finding);
  }
  return findings.filter((finding) => kept.has(finding));
}

const inPlace = (finding: CheckFinding): string => ownerOf(finding) + contentOf(finding);

/** A value is known again anywhere. Any other finding needs a `landmark` that has not changed: its file, or its object's name. */
function elsewhere(finding: CheckFinding, landmark: string): string {
  // Under another name or in another namespace, what breaks a requirement is one more Secret that does.
  if (finding.reach) return inPlace(finding);
  return contentOf(finding) + (finding.values ? '' : landmark);
}

/** What an old and a new finding must share to be one, the closest match first. */
const PAIRINGS: readonly ((finding: CheckFinding) => string)[] = [
  (finding) => inPlace(finding) + resolve(finding.file ?? ''),
  inPlace,
  (finding) => elsewhere(finding, resolve(finding.file ?? '')),
  (finding) => elsewhere(finding, `${finding.kind} ${finding.name}`),
];

function hasGrown(finding: CheckFinding, old: CheckFinding): boolean {
  if (severityOf(old) < severityOf(finding)) return true;
  return finding.reach !== undefined && old.reach !== undefined && reachesFurther(finding.reach, old.reach);
}

/**
 * The findings that `before` does not have. One that has only moved, from a place that has lost it, is not new, unless it
 * is judged more severely where it is now. A copy is new.
 */
export function newAmong(now: readonly CheckFinding[], before: readonly CheckFinding[]): CheckFinding[] {
  const unclaimed = new Set(before);
  function without(findings: readonly CheckFinding[], keyOf: (finding: CheckFinding) => string): CheckFinding[] {
    const bySeverity = (one: Finding, other: Finding): number => severityOf(one) - severityOf(other);
    const earlier = groupBy([...unclaimed].sort(bySeverity), keyOf);
    // The most severe are paired first, and each of `before` accounts for one only.
    return findings
      .toSorted((one, other) => bySeverity(other, one))
      .filter((finding) => {
        const same = earlier.get(keyOf(finding));
        const old = same?.at(-1);
        if (!old || hasGrown(finding, old)) return true;
        same?.pop();
        unclaimed.delete(old);
        return false;
      });
  }
  const fresh = new Set(PAIRINGS.reduce(without, now));
  return now.filter((finding) => fresh.has(finding));
}
