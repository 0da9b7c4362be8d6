import { enforcedActionOf, objectIdOf } from '../policy/finding.ts';
import { reaches, type ReportedFinding, type Threshold } from './report.ts';

/** `refused`: once the policy is enforced, the webhook refuses the object's next write. */
export type Triage = 'refused' | 'needs action' | 'expected';

/** Sorts an audit's findings, for every format. What fails the command, by `failOn`, is never merely expected. */
export function triageOf(finding: ReportedFinding, failOn: Threshold): Triage {
  if (enforcedActionOf(finding) === 'deny') return finding.atAdmission ? 'refused' : 'needs action';
  if (reaches(finding, failOn)) return 'needs action';
  return finding.action === 'record' || finding.expected !== undefined ? 'expected' : 'needs action';
}

/** How many Secrets would be refused. One may have several findings. */
export function countRefused(findings: readonly ReportedFinding[]): number {
  const refused = findings.filter((finding) => triageOf(finding, 'deny') === 'refused');
  // Two withheld names look alike.
  return new Set(refused.map((finding) => objectIdOf(finding) + (finding.object?.uid ?? ''))).size;
}
