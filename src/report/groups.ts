import type { ReportedFinding } from '../scan/report.ts';
import { countRefused } from '../scan/triage.ts';
import { groupBy } from '../text/groups.ts';

export interface FindingGroup {
  readonly namespace: string;
  readonly source?: string;
  readonly app?: string;
  readonly findings: readonly ReportedFinding[];
  /** How many Secrets would be refused, once the policy is enforced. */
  readonly refused: number;
}

/** Findings by who has to act on them, in order of namespace, source and app. */
export function byApp(findings: readonly ReportedFinding[]): FindingGroup[] {
  const groups = groupBy(findings, ({ namespace, source = '', app = '' }) => [namespace, source, app].join(' '));
  return [...groups.keys()].sort().map((key) => {
    // Legacy tokens come in order of last use, so that the unused can go first.
    const members = (groups.get(key) ?? []).toSorted((one, other) =>
      (one.lastUsed ?? '').localeCompare(other.lastUsed ?? ''),
    );
    const { namespace = '', source, app } = members[0] ?? {};
    return { namespace, source, app, findings: members, refused: countRefused(members) };
  });
}
