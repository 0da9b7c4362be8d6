import { createHash } from 'node:crypto';
import * as z from 'zod';
import { listOf, orElse, text } from '../kinds/shape.ts';
import { messageOf, type Outcome, outcomeOf } from '../policy/finding.ts';
import { objectOf } from '../report/wording.ts';
import type { ReportedFinding } from '../scan/report.ts';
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

const GRADES: Record<Outcome, readonly [result: string, severity: string]> = {
  deny: ['fail', 'high'],
  'would-deny': ['fail', 'high'],
  warn: ['warn', 'medium'],
  record: ['warn', 'info'],
  allowlisted: ['skip', 'info'],
};

/** `ordinal` tells apart the findings of one rule about one object. */
function resultOf(finding: ReportedFinding, ordinal: number, now: number): ReportResult {
  const { rule, kind, namespace, name, object, source, app, allowlisted: reason, expected } = finding;
  const [result, severity] =
    GRADES[expected === undefined || finding.action === 'deny' ? outcomeOf(finding) : 'record'];
  // Policy Reporter notifies once for each id, so it must not change with the message.
  const resultID = createHash('sha256')
    .update([rule, kind, namespace, name, object?.uid, ordinal].join('\n'))
    .digest('hex')
    .slice(0, 20);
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

/** The results of one namespace. One that was there before keeps its time, and one that `isDoubtful` is not dropped. */
export function resultsOf(
  findings: readonly ReportedFinding[],
  earlier: readonly ReportResult[],
  isDoubtful: (result: ReportResult) => boolean,
  now: number,
): ReportResult[] {
  const before = new Map(earlier.map((result) => [result.properties.resultID, result]));
  const found = [...groupBy(findings, (finding) => `${finding.rule} ${objectOf(finding)}`).values()]
    .flatMap((same) => same.map((finding, ordinal) => resultOf(finding, ordinal, now)))
    .map((result) => ({ ...result, timestamp: before.get(result.properties.resultID)?.timestamp ?? result.timestamp }));
  for (const { properties } of found) before.delete(properties.resultID);
  return [...found, ...[...before.values()].filter(isDoubtful)];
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
