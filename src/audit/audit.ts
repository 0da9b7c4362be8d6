import type { Lookups } from '../admission/subject.ts';
import { ApiError, type Cluster, hasStatus } from '../cluster/client.ts';
import { decryptionReader } from '../cluster/kustomizations.ts';
import { itemsOf } from '../cluster/list.ts';
import { refuseMissingNamespace } from '../cluster/namespaces.ts';
import { ownerReader } from '../cluster/owners.ts';
import { pathTo, SECRETS } from '../cluster/paths.ts';
import { KINDS } from '../objects/kinds.ts';
import { HELM_RELEASE_TYPE } from '../objects/secret.ts';
import type { Policy } from '../policy/policy.ts';
import { causeOf } from '../problem.ts';
import { Report, type ReportedFinding } from '../report/report.ts';
import { auditRelated, relatedItems } from './related.ts';
import { auditSecret } from './secret.ts';

export interface Audit {
  readonly cluster: Cluster;
  readonly policy: Policy;
  /** Without it, all of them. */
  readonly namespace?: string;
  readonly now: number;
  readonly onProgress: (resource: string, objects: number) => void;
}

function lookupsFor(cluster: Cluster, report: Report): Lookups {
  const failed = (error: unknown, resource: string): void => {
    if (hasStatus(error, 404) || report.notChecked.some((gap) => gap.resource === resource)) return;
    report.notChecked.push({ resource, message: causeOf(error) });
  };
  return { decryption: decryptionReader(cluster, failed), owner: ownerReader(cluster, failed) };
}

/** Reads the cluster and changes nothing. Only one page of objects is held at a time. */
export async function audit({ cluster, policy, namespace, now, onProgress }: Audit): Promise<Report> {
  const report = new Report('audit');
  const lookups = lookupsFor(cluster, report);

  async function sweep(
    resource: string,
    items: AsyncIterable<unknown>,
    judgeItem: (item: unknown) => Promise<ReportedFinding[]> | ReportedFinding[],
  ): Promise<void> {
    try {
      for await (const item of items) {
        report.add(await judgeItem(item));
        if (report.objects % 100 === 1) onProgress(resource, report.objects);
      }
    } catch (error) {
      // Without a connection or valid credentials, there is no point in going on.
      if (resource === 'secrets' && report.objects === 0 && (!(error instanceof ApiError) || error.status === 401))
        throw error;
      const advice = hasStatus(error, 403)
        ? `; get the right to list them${namespace === undefined ? ', or pass -n' : ''}`
        : '';
      report.notChecked.push({ resource, message: causeOf(error) + advice });
    }
  }

  const secrets = itemsOf(cluster, pathTo(SECRETS, namespace), {
    query: { fieldSelector: `type!=${HELM_RELEASE_TYPE}` },
  });
  await sweep('secrets', secrets, (item) => auditSecret(item, policy, lookups, now));
  for (const kind of KINDS.filter((known) => namespace === undefined || known.kind !== 'ClusterRole')) {
    await sweep(kind.plural, relatedItems(cluster, kind, namespace), (item) => auditRelated(item, kind, policy, now));
  }
  if (namespace !== undefined && report.objects === 0) await refuseMissingNamespace(cluster, namespace);
  return report;
}
