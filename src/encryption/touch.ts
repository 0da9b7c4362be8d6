import { setTimeout as sleep } from 'node:timers/promises';
import type { KubernetesObject } from '@kubernetes/client-node';
import * as z from 'zod';
import { ApiError, type Call, type Cluster, hasStatus } from '../cluster/client.ts';
import type { Plain } from '../cluster/model.ts';
import { pathTo, type Resource, SECRETS } from '../cluster/paths.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { parseAs } from '../kinds/shape.ts';
import { METADATA_ONLY } from './covered-objects.ts';
import { NO_CONTENT } from './secret-names.ts';

const CONFLICT_RETRIES = 8;
const NO_CHANGE: Plain<KubernetesObject> = {};

export type Touched = 'rewritten' | 'alreadyCurrent' | 'wouldRewrite' | 'deletedMeanwhile';

const versioned = z.object({ metadata: z.object({ resourceVersion: z.string().min(1) }) });

/**
 * An empty patch makes the API server store an object again if its stored form is stale, and changes nothing else.
 * The server applies it to the latest version, so no concurrent edit is lost.
 */
export async function touch(
  cluster: Cluster,
  resource: Resource,
  { namespace, name }: ObjectName,
  dryRun: boolean,
): Promise<Touched> {
  const path = pathTo(resource, namespace || undefined, name);
  const read: Call = resource === SECRETS ? NO_CONTENT : METADATA_ONLY;
  const query = { ...read.query, dryRun: dryRun ? 'All' : undefined };
  const patch: Call = { ...read, query, method: 'PATCH', contentType: 'application/merge-patch+json', body: NO_CHANGE };
  const versionAfter = async (call: Call): Promise<string> =>
    parseAs(versioned, (await cluster.call(path, call)).body, 'object').metadata.resourceVersion;
  for (let attempt = 0; ; attempt++) {
    try {
      const unchanged = (await versionAfter(read)) === (await versionAfter(patch));
      if (dryRun) return 'wouldRewrite';
      return unchanged ? 'alreadyCurrent' : 'rewritten';
    } catch (error) {
      if (error instanceof ApiError && error.isMissing(resource.plural)) return 'deletedMeanwhile';
      if (!hasStatus(error, 409) || attempt === CONFLICT_RETRIES) throw error;
      await sleep(50 * attempt);
    }
  }
}
