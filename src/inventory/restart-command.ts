import { isObjectName } from '../kinds/metadata.ts';
import { ROLLOUT } from '../kinds/rollout.ts';
import type { Inventory } from './inventory.ts';
import type { Referrer } from './referrer.ts';

/** The kinds that `kubectl rollout restart` takes. */
const RESTARTABLE_KINDS = new Set(['Deployment', 'StatefulSet', 'DaemonSet']);

/** No restart is sure to help, since a node keeps an immutable Secret while any Pod there refers to it. */
export const NEW_NAME_ADVICE = 'Give the new value a Secret of a new name, and point the workloads at that.';

/** The command that makes a Pod's containers start anew. `contextFlag` starts with a space. `onePod`: make no new revision. */
export function restartCommandOf(
  inventory: Inventory,
  pod: Referrer,
  { contextFlag = '', onePod = false } = {},
): string {
  const { namespace, name } = pod.metadata;
  const top = inventory.topOf(pod);
  // An owner reference can hold any text, and this goes into a shell.
  const rolls = !onePod && isObjectName(top.name) && !inventory.referrer(namespace, top)?.held;
  if (rolls && RESTARTABLE_KINDS.has(top.kind))
    return `kubectl rollout restart ${top.kind.toLowerCase()}/${top.name} -n ${namespace}${contextFlag}`;
  if (rolls && top.kind === ROLLOUT.name)
    return `kubectl argo rollouts restart ${top.name} -n ${namespace}${contextFlag}`;
  if (pod.owner) return `kubectl delete pod ${name} -n ${namespace}${contextFlag}`;
  const warning = 'this deletes the Pod first, and nothing else would make it again';
  return `kubectl get pod ${name} -n ${namespace}${contextFlag} -o yaml | kubectl replace --force${contextFlag} -f - # ${warning}`;
}
