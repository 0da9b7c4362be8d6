import { selectorTest } from '../cluster/namespaces.ts';
import { reachOf } from '../cluster/webhook-configurations.ts';
import type { Metadata } from '../kinds/metadata.ts';
import { withRemark } from '../policy/finding.ts';
import type { ReportedFinding } from '../scan/report.ts';
import { triageOf } from '../scan/triage.ts';
import { installationOf } from './installed.ts';
import type { SurveyTarget } from './sweep.ts';

/**
 * Amends a stored Secret's findings where the installed webhook's selectors leave it out, and so nothing would be
 * refused. If they cannot be read, it counts as sent.
 */
export function selectionMarker({
  cluster,
  policy: { origin },
}: SurveyTarget): (findings: ReportedFinding[], secret: Metadata) => Promise<ReportedFinding[]> {
  const passes = selectorTest(cluster);
  let installation: ReturnType<typeof installationOf> | undefined;
  async function isSent(secret: Metadata): Promise<boolean> {
    if (origin.source !== 'installed') return true;
    installation ??= installationOf(cluster, origin.configMap);
    return passes(reachOf((await installation)?.webhooks ?? []), secret);
  }
  const isRefused = (finding: ReportedFinding): boolean => triageOf(finding, 'deny') === 'refused';
  return async (findings, secret) => {
    if (!findings.some(isRefused) || (await isSent(secret).catch(() => true))) return findings;
    return findings.map((finding) =>
      isRefused(finding) ? withRemark({ ...finding, atAdmission: false }, { type: 'not selected' }) : finding,
    );
  };
}
