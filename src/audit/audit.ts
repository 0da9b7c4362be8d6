import { ApiError, type Cluster, hasStatus } from '../cluster/client.ts';
import { decryptionReader } from '../cluster/kustomizations.ts';
import { itemsOfKind } from '../cluster/list-kind.ts';
import { itemsOf } from '../cluster/list.ts';
import type { Lookups } from '../cluster/lookups.ts';
import { refuseMissingNamespace } from '../cluster/namespaces.ts';
import { ownerReader } from '../cluster/owners.ts';
import { pathTo, SECRETS } from '../cluster/paths.ts';
import { SERVED_KINDS } from '../kinds/index.ts';
import type { KindName } from '../kinds/kind.ts';
import { HELM_RELEASE_TYPE, SECRET } from '../kinds/secret.ts';
import { judge } from '../policy/judge.ts';
import type { Policy } from '../policy/policy.ts';
import type { Report } from '../report/report.ts';
import { Scan } from '../scan/scan.ts';
import { causeOf } from '../text/problem.ts';
import { listedSubject, settingsSubjects } from './listed-object.ts';
import { storedSecretFindings, storedSecretSubject } from './secret.ts';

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
    if (hasStatus(error, 404) || report.notChecked.some((unchecked) => unchecked.resource === resource)) return;
    report.notChecked.push({ resource, message: causeOf(error) });
  };
  return { decryption: decryptionReader(cluster, failed), owner: ownerReader(cluster, failed) };
}

/** Reads the cluster and changes nothing. Only one page of objects is held at a time. */
export async function audit({ cluster, policy, namespace, now, onProgress }: Audit): Promise<Report> {
  const scan = new Scan('audit', policy);
  const { report } = scan;
  const forbidden: string[] = [];
  const lookups = lookupsFor(cluster, report);

  async function sweep(
    kind: KindName,
    items: AsyncIterable<unknown>,
    add: (item: unknown) => Promise<void> | void,
  ): Promise<void> {
    const resource = kind.plural;
    try {
      for await (const item of items) {
        await add(item);
        if (report.objects % 100 === 1) onProgress(resource, report.objects);
      }
      scan.inventory.markComplete(kind);
    } catch (error) {
      // Without a connection or valid credentials, there is no point in going on.
      if (kind === SECRET && report.objects === 0 && (!(error instanceof ApiError) || error.status === 401))
        throw error;
      if (kind.optional && hasStatus(error, 403)) {
        forbidden.push(resource);
        return;
      }
      const advice = hasStatus(error, 403)
        ? `; get the right to list them${namespace === undefined ? ', or pass -n' : ''}`
        : '';
      report.notChecked.push({ resource, message: causeOf(error) + advice });
    }
  }

  const secrets = itemsOf(cluster, pathTo(SECRETS, namespace), {
    query: { fieldSelector: `type!=${HELM_RELEASE_TYPE}` },
  });
  await sweep(SECRET, secrets, async (item) => {
    const subject = await storedSecretSubject(item, policy, lookups, now);
    scan.add(subject, storedSecretFindings(subject, policy));
  });
  for (const kind of SERVED_KINDS.filter(({ scope }) => namespace === undefined || scope === 'Namespaced')) {
    await sweep(kind, itemsOfKind(cluster, kind, namespace), (item) => {
      const subject = listedSubject(item, kind, now);
      scan.add(
        subject,
        [subject, ...settingsSubjects(item, subject)].flatMap((one) => judge(one, policy)),
      );
    });
  }
  if (namespace !== undefined && report.objects === 0) await refuseMissingNamespace(cluster, namespace);
  if (forbidden.length > 0) report.notes.push(`Left out, as this account may not list them: ${forbidden.join(', ')}.`);
  return scan.finish();
}
