import type { Cluster } from '../cluster/client.ts';
import { resourcesOf } from '../cluster/discovery.ts';
import { pathTo } from '../cluster/paths.ts';
import { PRODUCER_KINDS } from '../inventory/origin.ts';
import { conditionOf, conditionsOf } from '../kinds/conditions.ts';
import { kindAmong } from '../kinds/kind.ts';
import { type KindAndName, type OwnerReference, type Metadata, groupOf } from '../kinds/metadata.ts';
import { fieldsAt } from '../text/fields.ts';
import { stateOf } from '../tools/sync.ts';

/** What an owner of a kind that no tool's file knows says of itself. `silent`: it has no condition that tells. */
export interface OwnerHealth extends KindAndName {
  readonly state: 'ready' | 'failing' | 'silent' | 'unreadable';
}

/** Objects of these groups own a Secret only so that it is deleted with them. */
const HOLDING_GROUPS = new Set(['', 'apps', 'batch', 'rbac.authorization.k8s.io', 'networking.k8s.io']);

const HEALTH_CONDITIONS = ['Ready', 'Synced', 'Healthy', 'Available'];

function healthOf(owner: unknown): OwnerHealth['state'] {
  const { observedGeneration } = fieldsAt(owner, 'status');
  const observed = typeof observedGeneration === 'number' ? observedGeneration : undefined;
  const states = HEALTH_CONDITIONS.map((type) => stateOf(conditionOf(conditionsOf(owner), type), owner, observed));
  if (states.includes('failed') || states.includes('outdated')) return 'failing';
  return states.includes('synced') ? 'ready' : 'silent';
}

async function readHealth(
  cluster: Cluster,
  namespace: string,
  { apiVersion, kind, name }: OwnerReference,
): Promise<OwnerHealth['state']> {
  const resource = (await resourcesOf(cluster, apiVersion)).find((one) => one.kind === kind);
  if (!resource) return 'unreadable';
  return healthOf((await cluster.call(pathTo(resource, resource.namespaced ? namespace : undefined, name))).body);
}

/** The owners of a Secret that may write it, and that are not understood. */
export function healthOfUnknownOwners(
  cluster: Cluster,
  { namespace, ownerReferences }: Metadata,
): Promise<OwnerHealth[]> {
  const unknown = ownerReferences.filter(
    (owner) => !HOLDING_GROUPS.has(groupOf(owner.apiVersion)) && !kindAmong(PRODUCER_KINDS, owner),
  );
  return Promise.all(
    unknown.map(async (owner) => ({
      kind: owner.kind,
      name: owner.name,
      state: await readHealth(cluster, namespace, owner).catch(() => 'unreadable' as const),
    })),
  );
}
