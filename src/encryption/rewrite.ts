import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import * as z from 'zod';
import { ApiError, type Call, type Cluster, hasStatus } from '../cluster/client.ts';
import { refuseMissingNamespace } from '../cluster/namespaces.ts';
import { pathTo, SECRETS } from '../cluster/paths.ts';
import { parseAs } from '../text/fields.ts';
import { causeOf } from '../text/problem.ts';
import { SECOND } from '../text/time.ts';
import { allNamespaces, namesOf, NO_CONTENT, stranded } from './secret-names.ts';

const AT_ONCE = 4;
const CONFLICT_RETRIES = 8;

const HINTS: Record<number, string> = {
  403: '; RBAC or an admission webhook refused it',
  422: '; the stored Secret no longer passes validation',
  500: '; a key that it needs may be missing, or an admission webhook is down',
};

export interface Totals {
  rewritten: number;
  alreadyCurrent: number;
  /** In a dry run, which cannot tell the two above apart. */
  wouldRewrite: number;
  deletedMeanwhile: number;
  readonly failed: { readonly namespace: string; readonly name: string; readonly cause: string }[];
  interrupted: boolean;
}

export interface RewriteOptions {
  readonly cluster: Cluster;
  readonly namespace?: string;
  readonly dryRun: boolean;
  /** Secrets per second. */
  readonly rate: number;
  readonly signal: AbortSignal;
  readonly onProgress: (totals: Totals) => void;
}

const versioned = z.object({ metadata: z.object({ resourceVersion: z.string().min(1) }) });

function explained(error: unknown): string {
  return causeOf(error) + (error instanceof ApiError ? (HINTS[error.status] ?? '') : '');
}

/**
 * An empty patch makes the API server store a Secret again if its stored form is stale, and changes nothing else.
 * The server applies it to the latest version, so no concurrent edit is lost.
 */
async function touch(
  rewrite: RewriteOptions,
  path: string,
  attempt = 0,
): Promise<'rewritten' | 'alreadyCurrent' | 'wouldRewrite' | 'deletedMeanwhile'> {
  const { cluster, dryRun } = rewrite;
  const versionAfter = async (call: Call): Promise<string> =>
    parseAs(versioned, (await cluster.call(path, call)).body, 'Table').metadata.resourceVersion;
  try {
    const before = await versionAfter(NO_CONTENT);
    const query = { ...NO_CONTENT.query, dryRun: dryRun ? 'All' : undefined };
    const after = await versionAfter({
      ...NO_CONTENT,
      query,
      method: 'PATCH',
      contentType: 'application/merge-patch+json',
      body: {},
    });
    if (dryRun) return 'wouldRewrite';
    return after === before ? 'alreadyCurrent' : 'rewritten';
  } catch (error) {
    if (error instanceof ApiError && error.isMissing('secrets')) return 'deletedMeanwhile';
    if (!hasStatus(error, 409) || attempt === CONFLICT_RETRIES) throw error;
    await sleep(50 * attempt);
    return touch(rewrite, path, attempt + 1);
  }
}

/** Every Secret once. It keeps no state, so an interrupted run is simply run again. */
export async function rewriteSecrets(rewrite: RewriteOptions): Promise<Totals> {
  const { cluster, signal } = rewrite;
  const totals: Totals = {
    rewritten: 0,
    alreadyCurrent: 0,
    wouldRewrite: 0,
    deletedMeanwhile: 0,
    failed: [],
    interrupted: false,
  };
  const failing =
    (namespace: string, name: string) =>
    (error: unknown): never[] => {
      totals.failed.push({ namespace, name, cause: explained(error) });
      return [];
    };
  const inTurn = pLimit(AT_ONCE);
  let nextStart = 0;

  async function visit(namespace: string, name: string): Promise<void> {
    nextStart = Math.max(nextStart + SECOND / rewrite.rate, performance.now());
    await sleep(Math.max(0, nextStart - performance.now()), undefined, { signal }).catch(() => undefined);
    if (signal.aborted) return;
    await touch(rewrite, pathTo(SECRETS, namespace, name)).then(
      (outcome) => totals[outcome]++,
      failing(namespace, name),
    );
    rewrite.onProgress(totals);
  }

  const everywhere = rewrite.namespace === undefined;
  const namespaces = everywhere ? await allNamespaces(cluster) : [rewrite.namespace];
  const before = everywhere ? await namesOf(cluster, SECRETS).catch(failing('*', '*')) : [];
  const seen: string[][] = [];
  for (const namespace of new Set(namespaces)) {
    if (signal.aborted) break;
    const names = [...new Set(await namesOf(cluster, SECRETS, namespace).catch(failing(namespace, '*')))];
    if (!everywhere && names.length === 0) await refuseMissingNamespace(cluster, namespace);
    seen.push(names);
    await Promise.all(names.map((name) => inTurn(visit, namespace, name)));
  }
  totals.interrupted = signal.aborted;
  if (!signal.aborted && totals.failed.length === 0) {
    const cause =
      'it is in a namespace that no longer exists; find it with "kubectl get secrets -A", and create that namespace again';
    for (const name of await stranded(cluster, before, seen.flat()).catch(failing('*', '*')))
      totals.failed.push({ namespace: '?', name, cause });
  }
  return totals;
}
