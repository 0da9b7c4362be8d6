import { createHash } from 'node:crypto';
import * as z from 'zod';
import { listOf, orElse, text } from '../kinds/shape.ts';
import { enforcedActionOf, objectIdOf } from '../policy/finding.ts';
import { messageOf } from '../policy/wording.ts';
import { WHY_EXPECTED } from '../report/wording.ts';
import type { ReportedFinding } from '../scan/report.ts';
import { triageOf } from '../scan/triage.ts';
import { groupBy } from '../text/groups.ts';
import { SECOND } from '../text/time.ts';

/** One result of a Report, as far as it is read back. */
export const resultSchema = z.looseObject({
  policy: text,
  result: text,
  resources: listOf(z.looseObject({ kind: text })),
  properties: orElse(z.looseObject({ resultID: text }), { resultID: '' }),
  timestamp: z.unknown().optional(),
});
export type ReportResult = z.output<typeof resultSchema>;

function gradeOf(finding: ReportedFinding): readonly [result: string, severity: string] {
  if (finding.allowlisted !== undefined) return ['skip', 'info'];
  if (triageOf(finding, 'deny') === 'expected') return ['warn', 'info'];
  return enforcedActionOf(finding) === 'deny' ? ['fail', 'high'] : ['warn', 'medium'];
}

const RESULT_ID_LENGTH = 20;

/** `ordinal` tells apart the findings of one rule about one object. */
function resultOf(finding: ReportedFinding, ordinal: number, now: number): ReportResult {
  const { rule, kind, namespace, name, object, source, app, allowlisted: reason } = finding;
  const expected = finding.expected && WHY_EXPECTED[finding.expected];
  const [result, severity] = gradeOf(finding);
  // Policy Reporter notifies once for each id, so it must not change with the message, nor when a finding gains a key.
  const resultID = createHash('sha256')
    .update([rule, kind, namespace, name, object?.uid, ordinal].join('\n'))
    .digest('hex')
    .slice(0, RESULT_ID_LENGTH);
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

/** The results of one namespace. One that was there before keeps its time. An earlier one that was not found again stays if it `mayStillHold`. */
export function resultsOf(
  findings: readonly ReportedFinding[],
  earlier: readonly ReportResult[],
  mayStillHold: (result: ReportResult) => boolean,
  now: number,
): ReportResult[] {
  const before = new Map(earlier.map((result) => [result.properties.resultID, result]));
  const found = [...groupBy(findings, (finding) => `${finding.rule} ${objectIdOf(finding)}`).values()]
    .flatMap((same) => same.map((finding, ordinal) => resultOf(finding, ordinal, now)))
    .map((result) => ({ ...result, timestamp: before.get(result.properties.resultID)?.timestamp ?? result.timestamp }));
  for (const { properties } of found) before.delete(properties.resultID);
  return [...found, ...[...before.values()].filter(mayStillHold)];
}

/** Far below etcd's limit of 1.5 MiB. */
const MAX_BYTES = 400_000;

export function partsOfResults(results: readonly ReportResult[]): ReportResult[][] {
  const parts: ReportResult[][] = [];
  let room = 0;
  for (const result of results) {
    const size = Buffer.byteLength(JSON.stringify(result));
    if (size > room) {
      parts.push([]);
      room = MAX_BYTES;
    }
    parts.at(-1)?.push(result);
    room -= size;
  }
  return parts;
}
