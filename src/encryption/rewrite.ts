import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { ApiError, type Cluster } from '../cluster/client.ts';
import { resourceName } from '../cluster/discovery.ts';
import { refuseMissingNamespace } from '../cluster/namespaces.ts';
import { type Resource, SECRETS } from '../cluster/paths.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { SECRET } from '../kinds/secret.ts';
import type { Totals } from '../report/encryption-rewrite.ts';
import { causeOf } from '../text/problem.ts';
import { SECOND } from '../text/time.ts';
import type { EncryptionConfiguration } from './configuration.ts';
import { coveredResources, objectsOf } from './covered-objects.ts';
import { allNamespaces, namesOf, strandedSecrets } from './secret-names.ts';
import { touch } from './touch.ts';

const AT_ONCE = 4;

const HINTS: Record<number, string> = {
  403: '; RBAC or an admission webhook refused it',
  422: '; the stored object no longer passes validation',
  500: '; a key that it needs may be missing, or an admission webhook is down',
};

export interface RewriteOptions {
  readonly cluster: Cluster;
  /** If absent, only Secrets are rewritten. */
  readonly configuration?: EncryptionConfiguration;
  readonly namespace?: string;
  readonly dryRun: boolean;
  /** Objects per second. */
  readonly rate: number;
  readonly signal: AbortSignal;
  readonly onProgress: (resource: string, totals: Totals) => void;
}

const noTotals = (): Totals => ({
  rewritten: 0,
  alreadyCurrent: 0,
  wouldRewrite: 0,
  deletedMeanwhile: 0,
  failed: [],
});

/** Stands for the namespace or the name when a whole list fails. */
const ALL = '*';

function noteFailure({ failed }: Totals, object: ObjectName, error: unknown): void {
  const hint = error instanceof ApiError ? (HINTS[error.status] ?? '') : '';
  failed.push({ namespace: object.namespace, name: object.name, cause: causeOf(error) + hint });
}

/** A list that fails is noted and counts as empty, so that the rest is still rewritten. */
async function listedOrNone<Item>(listing: Promise<Item[]>, totals: Totals, namespace = ALL): Promise<Item[]> {
  try {
    return await listing;
  } catch (error) {
    noteFailure(totals, { namespace, name: ALL }, error);
    return [];
  }
}

type Visit = (resource: Resource, names: readonly ObjectName[], totals: Totals) => Promise<unknown>;

function pacedVisit({ cluster, rate, signal, dryRun, onProgress }: RewriteOptions): Visit {
  const inTurn = pLimit(AT_ONCE);
  let nextStart = 0;
  async function visit(resource: Resource, object: ObjectName, totals: Totals): Promise<void> {
    nextStart = Math.max(nextStart + SECOND / rate, performance.now());
    await sleep(Math.max(0, nextStart - performance.now()), undefined, { signal }).catch(() => undefined);
    if (signal.aborted) return;
    try {
      const outcome = await touch(cluster, resource, object, dryRun);
      totals[outcome]++;
    } catch (error) {
      noteFailure(totals, object, error);
    }
    onProgress(resourceName(resource), totals);
  }
  return (resource, names, totals) => Promise.all(names.map((object) => inTurn(visit, resource, object, totals)));
}

/** Namespace by namespace, since a Table is the only list without annotations and has no column for the namespace. */
async function rewriteSecrets({ cluster, signal, namespace: only }: RewriteOptions, visit: Visit): Promise<Totals> {
  const totals = noTotals();
  const everywhere = only === undefined;
  const namespaces = everywhere ? await allNamespaces(cluster) : [only];
  const before = everywhere ? await listedOrNone(namesOf(cluster, SECRETS), totals) : [];
  const seen: string[][] = [];
  for (const namespace of new Set(namespaces)) {
    if (signal.aborted) break;
    const names = [...new Set(await listedOrNone(namesOf(cluster, SECRETS, namespace), totals, namespace))];
    if (!everywhere && names.length === 0) await refuseMissingNamespace(cluster, namespace);
    seen.push(names);
    await visit(
      SECRETS,
      names.map((name) => ({ namespace, name })),
      totals,
    );
  }
  if (!signal.aborted && totals.failed.length === 0) {
    const cause =
      'it is in a namespace that no longer exists; find it with "kubectl get secrets -A", and create that namespace again';
    for (const name of await listedOrNone(strandedSecrets(cluster, before, seen.flat()), totals))
      totals.failed.push({ namespace: '?', name, cause });
  }
  return totals;
}

/** Every object once, with totals by resource. It keeps no state, so an interrupted run is simply run again. */
export async function rewrite(options: RewriteOptions): Promise<Map<string, Totals>> {
  const { cluster, configuration, namespace, signal } = options;
  const visit = pacedVisit(options);
  const byResource = new Map([[SECRET.plural, await rewriteSecrets(options, visit)]]);
  function startTotals(name: string): Totals {
    const totals = noTotals();
    byResource.set(name, totals);
    return totals;
  }
  if (!configuration) return byResource;
  const resources = await coveredResources(cluster, configuration, (apiVersion, error) =>
    noteFailure(startTotals(apiVersion), { namespace: ALL, name: ALL }, error),
  );
  for (const resource of resources.filter(({ namespaced }) => namespaced || namespace === undefined)) {
    if (signal.aborted) break;
    const totals = startTotals(resourceName(resource));
    await visit(resource, await listedOrNone(objectsOf(cluster, resource, namespace), totals), totals);
  }
  return byResource;
}
