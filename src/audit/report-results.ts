import { createHash } from 'node:crypto';
import * as z from 'zod';
import { listOf, orElse, text } from '../kinds/shape.ts';
import { enforcedActionOf, objectIdOf } from '../policy/finding.ts';
import { messageOf } from '../policy/wording.ts';
import { WHY_EXPECTED } from '../report/wording.ts';
import type { ReportedFinding } from '../scan/report.ts';
import { triageOf } from '../scan/triage.ts';
import { addTo, groupBy } from '../text/groups.ts';
import { SECOND } from '../text/time.ts';

/** One result of a Report, as far as it is read back. */
export const resultSchema = z.looseObject({
  policy: text,
  result: text,
  resources: listOf(
    z.looseObject({ kind: text, namespace: z.string().optional(), name: text, uid: z.string().optional() }),
  ),
  properties: orElse(z.looseObject({ resultID: text, findingID: z.string().optional() }), { resultID: '' }),
  timestamp: z.unknown().optional(),
});
export type ReportResult = z.output<typeof resultSchema>;

function gradeOf(finding: ReportedFinding): readonly [result: string, severity: string] {
  if (finding.allowlisted !== undefined) return ['skip', 'info'];
  if (triageOf(finding, 'deny') === 'expected') return ['warn', 'info'];
  return enforcedActionOf(finding) === 'deny' ? ['fail', 'high'] : ['warn', 'medium'];
}

const RESULT_ID_LENGTH = 20;

const hashOf = (...parts: unknown[]): string =>
  createHash('sha256').update(parts.join('\n')).digest('hex').slice(0, RESULT_ID_LENGTH);

/** What stays the same for as long as a finding does. A result has it apart once its own id has changed. */
const findingIdOf = ({ properties }: ReportResult): string => properties.findingID ?? properties.resultID;

/** Policy Reporter notifies once for each id. So a result gets a new one, and a new time, only with a new grade. */
function succeeding(earlier: ReportResult | undefined, result: ReportResult, now: number): ReportResult {
  if (!earlier) return result;
  const findingID = findingIdOf(result);
  const isSame = earlier.result === result.result && earlier.severity === result.severity;
  const resultID = isSame ? earlier.properties.resultID : hashOf(findingID, result.result, result.severity, now);
  return {
    ...result,
    properties: { ...result.properties, resultID, ...(resultID !== findingID && { findingID }) },
    timestamp: isSame ? (earlier.timestamp ?? result.timestamp) : result.timestamp,
  };
}

/** `ordinal` tells apart the findings of one rule about one object. */
function resultOf(finding: ReportedFinding, ordinal: number, now: number): ReportResult {
  const { rule, kind, namespace, name, object, source, app, allowlisted: reason } = finding;
  const expected = finding.expected && WHY_EXPECTED[finding.expected];
  const [result, severity] = gradeOf(finding);
  // It must not change with the message, nor when a finding gains a key.
  const resultID = hashOf(rule, kind, namespace, name, object?.uid, ordinal);
  return resultSchema.parse(
    JSON.parse(
      JSON.stringify({
        source: 'secretgate',
        policy: rule,
        rule,
        category: 'Secrets',
        result,
        severity,
        message: messageOf(finding),
        resources: [{ ...object, kind, namespace: namespace || undefined, name }],
        properties: { resultID, source, app, reason, expected },
        timestamp: { seconds: Math.floor(now / SECOND), nanos: 0 },
      }),
    ),
  );
}

/** The results of one namespace. An earlier one that was not found again stays if it `mayStillHold`. */
export function resultsOf(
  findings: readonly ReportedFinding[],
  earlier: readonly ReportResult[],
  mayStillHold: (result: ReportResult) => boolean,
  now: number,
): ReportResult[] {
  const before = new Map(earlier.map((result) => [findingIdOf(result), result]));
  const found = [...groupBy(findings, (finding) => `${finding.rule} ${objectIdOf(finding)}`).values()]
    .flatMap((same) => same.map((finding, ordinal) => resultOf(finding, ordinal, now)))
    .map((result) => succeeding(before.get(findingIdOf(result)), result, now));
  for (const result of found) before.delete(findingIdOf(result));
  return [...found, ...[...before.values()].filter(mayStillHold)];
}

/** A part takes in results up to this size. Far below etcd's limit of 1.5 MiB, so that those in it can grow. */
const FILLED_BYTES = 400_000;
const MAX_BYTES = 1_000_000;

const sizeOf = (result: ReportResult): number => Buffer.byteLength(JSON.stringify(result));

function freeName(isTaken: (name: string) => boolean): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? 'secretgate' : `secretgate-${number}`;
    if (!isTaken(name)) return name;
  }
}

/**
 * Spreads results over Reports, by name and in the order in which to write them. Each stays in the one that has it. Only
 * one that has outgrown its Report moves, and then to a new one, which is written first.
 */
export function partsOfResults(
  results: readonly ReportResult[],
  stored: ReadonlyMap<string, readonly ReportResult[]> = new Map(),
): Map<string, ReportResult[]> {
  const homes = new Map([...stored].flatMap(([name, held]) => held.map((result) => [findingIdOf(result), name])));
  const parts = new Map<string, ReportResult[]>();
  const sizes = new Map<string, number>();
  const fits = (name: string, size: number, limit: number): boolean => (sizes.get(name) ?? 0) + size <= limit;
  function place(result: ReportResult, name: string, size: number): void {
    addTo(parts, name, result);
    sizes.set(name, (sizes.get(name) ?? 0) + size);
  }
  const homeless: ReportResult[] = [];
  for (const result of results) {
    const [home, size] = [homes.get(findingIdOf(result)), sizeOf(result)];
    if (home !== undefined && fits(home, size, MAX_BYTES)) place(result, home, size);
    else homeless.push(result);
  }
  for (const result of homeless) {
    const [isMoving, size] = [homes.has(findingIdOf(result)), sizeOf(result)];
    const isClosed = (name: string): boolean =>
      (isMoving && stored.has(name)) || (parts.has(name) && !fits(name, size, FILLED_BYTES));
    place(result, freeName(isClosed), size);
  }
  return new Map([...parts].sort(([one], [other]) => Number(stored.has(one)) - Number(stored.has(other))));
}
