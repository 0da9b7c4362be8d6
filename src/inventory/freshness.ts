import type { How, Reference } from '../kinds/kind.ts';
import { isObjectName } from '../kinds/metadata.ts';
import type { ContainerState } from '../kinds/pod-template.ts';
import { ROLLOUT } from '../kinds/rollout.ts';
import { orderOf } from '../text/time.ts';
import { changedAt } from './changes.ts';
import type { InventoriedSecret, Inventory, Referrer } from './inventory.ts';
import { keysOfReference } from './users.ts';

/**
 * - `current`: it started after the last change.
 * - `behind`: it started before, and reads the Secret only as it starts.
 * - `file updated`: it started before, and the kubelet updates its volume.
 * - `passed on`: an init container read an older value, and has ended.
 */
export type Freshness = 'current' | 'behind' | 'file updated' | 'passed on' | 'unknown';

export interface Reading {
  readonly pod: Referrer;
  readonly container: string;
  readonly how: How;
  readonly startedAt?: number;
  readonly changedAt?: number;
  readonly freshness: Freshness;
}

const WORST_FIRST: readonly Freshness[] = ['behind', 'unknown', 'file updated', 'passed on', 'current'];

function freshnessOf(
  secret: InventoriedSecret,
  { how }: Reference,
  { state, startedAt }: ContainerState,
  changed: number | undefined,
): Freshness {
  // A container that is older than the Secret is behind, even if the time of the last change is unknown.
  const isOlderThanSecret = orderOf(startedAt, secret.createdAt) === 'before';
  const order = isOlderThanSecret ? 'before' : orderOf(startedAt, changed);
  if (order === 'after') return 'current';
  if (state === 'prepared') return 'passed on';
  // The kubelet stops watching an immutable Secret, so it never sees one that replaces it.
  if (how === 'volume' && !secret.immutable) return 'file updated';
  return order === 'before' ? 'behind' : 'unknown';
}

/** What each container of a Pod has of a Secret, judged by the worst of the ways in which it reads it. */
export function readingsOf(pod: Referrer, secret: InventoriedSecret): Reading[] {
  return (pod.containers ?? []).flatMap((state) =>
    pod.references
      .filter(({ name, container }) => name === secret.name && container === state.name)
      .map((reference): Reading => {
        const changed = changedAt(secret, keysOfReference(reference));
        const freshness = freshnessOf(secret, reference, state, changed);
        return {
          pod,
          container: state.name,
          how: reference.how,
          startedAt: state.startedAt,
          changedAt: changed,
          freshness,
        };
      })
      .sort((one, other) => WORST_FIRST.indexOf(one.freshness) - WORST_FIRST.indexOf(other.freshness))
      .slice(0, 1),
  );
}

/** The kinds that `kubectl rollout restart` takes. */
const RESTARTABLE_KINDS = new Set(['Deployment', 'StatefulSet', 'DaemonSet']);

/** The command that makes a Pod's containers start anew. */
export function restartCommandOf(inventory: Inventory, pod: Referrer): string {
  const { namespace, name } = pod.metadata;
  const top = inventory.topOf(pod);
  // An owner reference can hold any text, and this goes into a shell.
  const rolls = isObjectName(top.name) && !inventory.referrer(namespace, top)?.held;
  if (rolls && RESTARTABLE_KINDS.has(top.kind))
    return `kubectl rollout restart ${top.kind.toLowerCase()}/${top.name} -n ${namespace}`;
  if (rolls && top.kind === ROLLOUT.name) return `kubectl argo rollouts restart ${top.name} -n ${namespace}`;
  return pod.owner
    ? `kubectl delete pod ${name} -n ${namespace}`
    : `kubectl get pod ${name} -n ${namespace} -o yaml | kubectl replace --force -f -`;
}
