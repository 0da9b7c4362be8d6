// Says of each credential that `check` has found whether a cluster still holds it. No value is sent anywhere.

import { livenessOf } from '../inventory/value-place.ts';
import { remarkOf, withRemark } from '../policy/finding.ts';
import type { Report } from '../scan/report.ts';
import { type NamedCluster, askEach } from '../survey/clusters.ts';
import { searchValues } from '../survey/value-search.ts';
import { formsOfCredential } from '../values/sought-forms.ts';
import { matchesOnlyWhole } from '../values/value-finder.ts';
import type { CheckFinding } from './sameness.ts';

const credentialOf = ({ values }: CheckFinding): string | undefined =>
  values?.find(({ isCredential }) => isCredential)?.fingerprint;

/** The live ones, then those of which that cannot be told, then the rest. */
function rankOf(finding: CheckFinding): number {
  const remark = remarkOf(finding, 'live');
  return remark ? [true, null, false].indexOf(livenessOf(remark.clusters)) : 3;
}

/** Adds to each finding about a credential where the clusters hold that. `credentials` are by fingerprint. */
export async function markLive(
  report: Report,
  credentials: ReadonlyMap<string, Buffer>,
  clusters: readonly NamedCluster[],
): Promise<void> {
  const findings: CheckFinding[] = report.findings.splice(0);
  const reported = new Set(findings.map(credentialOf));
  const sought = [...credentials]
    .filter(([id]) => reported.has(id))
    .flatMap(([id, value]) => formsOfCredential(value).map((bytes) => ({ id, bytes })));
  const answers = await askEach(clusters, (target) => searchValues(target, sought));

  function marked(finding: CheckFinding): CheckFinding {
    const id = credentialOf(finding) ?? '';
    const bytes = credentials.get(id);
    if (!bytes) return finding;
    const held = answers.map(({ cluster, result }) => ({
      cluster,
      places: result?.found.get(id)?.map(({ place }) => place) ?? [],
      isComplete: result?.notSearched.length === 0,
    }));
    return withRemark(finding, { type: 'live', clusters: held, matchesOnlyWhole: matchesOnlyWhole(bytes) });
  }
  for (const finding of findings.map(marked).sort((one, other) => rankOf(one) - rankOf(other)))
    report.findings.push(finding);

  report.clusters = answers.map(({ cluster }) => cluster);
  for (const { cluster, result, failure } of answers) {
    const unsearched = result?.notSearched ?? [{ message: failure ?? '' }];
    report.errors.push(
      ...unsearched.map(({ resource, message }) => ({
        resource: [`cluster ${cluster}`, resource].filter(Boolean).join(', '),
        message,
      })),
    );
    report.notes.push(...(result?.notes ?? []).map((note) => `Cluster ${cluster}: ${note}`));
  }
  report.notes.push(
    `Credentials were sought in all namespaces of ${report.clusters.length > 1 ? 'the clusters' : 'the cluster'} ${report.clusters.join(', ')}.`,
  );
}
