// A kubelet can hand out the old value after the change. These are the signs that one may have.

import type { Reference } from '../kinds/kind.ts';
import type { ContainerState } from '../kinds/pod-template.ts';
import type { Readiness } from '../kinds/readiness.ts';
import { orderOf } from '../text/time.ts';
import { isVersionedName } from '../values/versioned-name.ts';
import { changedAt } from './changes.ts';
import type { InventoriedSecret } from './inventoried-secret.ts';
import type { ReadSecret } from './read-secret.ts';
import type { Referrer } from './referrer.ts';

/**
 * Why a container cannot be judged.
 * - `clock`: its node's clock is ahead.
 * - `made again`: the node may still have an earlier Secret of this name.
 * - `old file`: it started after the change, but perhaps before its Pod's volume was updated.
 * - `unattended`: no kubelet brings its Pod the new value.
 * - `node unread`: its Pod is not ready, and only the Node would show whether a kubelet attends to it.
 * - `cut off`: it started after the change, but perhaps before its node had heard of that.
 * - `source missing`: its projected volume lacks another source, and is not updated.
 * - `source unread`: another source of its projected volume could not be read.
 */
export type Doubt =
  'clock' | 'made again' | 'old file' | 'unattended' | 'node unread' | 'cut off' | 'source missing' | 'source unread';

/** One way in which a container reads a Secret. `keys` are those that matter to it. */
export interface Use {
  readonly pod: Referrer;
  readonly container: ContainerState;
  readonly reference: Reference;
  readonly keys?: readonly string[];
}

export const nodeOf = ({ nodes }: ReadSecret, { pod }: Use): Readiness | undefined => nodes?.get(pod.node ?? '');

export const isOlderThanChange = ({ secret }: ReadSecret, { pod, keys }: Use): boolean =>
  orderOf(pod.createdAt, changedAt(secret, keys)) === 'before';

/** A version that was never changed has had no other value, so however quickly a Pod that came with it starts, it has this one. */
export function cameWithVersion(secret: InventoriedSecret, { pod, reference, keys }: Use): boolean {
  const { createdAt = Infinity, name } = secret;
  const isUnchanged = changedAt(secret, keys) === createdAt;
  return isVersionedName(name) && isUnchanged && reference.required === true && (pod.createdAt ?? 0) >= createdAt;
}

/** Since when nothing has kept the kubelet from updating a volume, or what still may. */
export function unblockedAt({ sourceStates }: ReadSecret, { pod }: Use): number | Doubt {
  const states = sourceStates?.get(pod) ?? [];
  const times = states.filter((state) => typeof state === 'number');
  return states.find((state) => typeof state === 'string') ?? Math.max(0, ...times);
}

/** A Pod that is older than the Secret has waited for it, unless a container ran with an earlier one of its name. */
function hasRunBefore({ createdAt: madeAt }: InventoriedSecret, { pod, container }: Use): boolean {
  const starts = (pod.containers ?? []).map(({ startedAt }) => startedAt);
  return [...starts, container.hasRestarted ? pod.createdAt : undefined].some((at) => orderOf(at, madeAt) === 'before');
}

/** The caller says that there was an earlier value, and the Pod is older than the Secret that has the present one. */
function isSaidMadeAgain({ secret, since, producers }: ReadSecret, { pod }: Use): boolean {
  if (since === undefined || orderOf(pod.createdAt, secret.createdAt) !== 'before') return false;
  // Where the Pod came with a new ExternalSecret or the like, it has waited for the first sync.
  const cameWithPod = ({ createdAt = 0 }: Referrer): boolean =>
    createdAt >= since && orderOf(pod.createdAt, createdAt) !== 'before';
  return !producers.some(cameWithPod);
}

/** Whether a Pod's volume may have been filled with an earlier value. */
function mayHaveMountedEarlier(read: ReadSecret, use: Use): boolean {
  const { secret, isReplacedOnChange } = read;
  const [changed, created] = [changedAt(secret, use.keys) ?? 0, use.pod.createdAt ?? 0];
  const wasMadeAgain = hasRunBefore(secret, use) || isSaidMadeAgain(read, use);
  const hadEarlierValue = orderOf(secret.createdAt, changed) === 'before' || wasMadeAgain;
  // Times are whole seconds. Within one, only what made the Pod can tell which came first.
  return hadEarlierValue && (created < changed || (created === changed && !isReplacedOnChange(use.pod)));
}

/** A volume belongs to the Pod, so a container that starts in an older Pod gets the file as it then is. */
function doubtOfFile(read: ReadSecret, use: Use): Doubt | undefined {
  const { secret, now, volumeDelay } = read;
  if (use.reference.how === 'env' || !mayHaveMountedEarlier(read, use)) return undefined;
  const unblocked = unblockedAt(read, use);
  if (typeof unblocked === 'string') return unblocked;
  const updatedBy = Math.max(changedAt(secret, use.keys) ?? 0, unblocked) + volumeDelay;
  return (use.container.startedAt ?? now) < updatedBy ? 'old file' : undefined;
}

/** A kubelet that has lost the API server starts containers with what it remembers, until it has caught up. */
function mayHaveStartedCutOff(read: ReadSecret, use: Use): boolean {
  const { secret, now, volumeDelay } = read;
  const { startedAt = now, rebootedAt } = use.container;
  const { isReady, since: turnedAt = 0, createdAt: joinedAt = 0 } = nodeOf(read, use) ?? {};
  const changed = changedAt(secret, use.keys) ?? 0;
  // A node that joined or rebooted after the change has never heard of the old value.
  const mayRemember = joinedAt <= changed && orderOf(rebootedAt, changed) !== 'after';
  if (isReady === undefined || !mayRemember) return false;
  // A node that comes back may report on its Pods before it reports on itself.
  if (!isReady) return isOlderThanChange(read, use) && startedAt > turnedAt - volumeDelay;
  if (turnedAt <= changed || startedAt >= turnedAt + volumeDelay) return false;
  if (isOlderThanChange(read, use)) return true;
  // It hears of Pods and of Secrets separately. A new Pod that it started well before shows that it had not yet been lost.
  return !cameWithVersion(secret, use) && startedAt > turnedAt - volumeDelay;
}

/** For a container that started after the change, or has yet to start. */
export function doubtOfLaterStart(read: ReadSecret, use: Use): Doubt | undefined {
  return doubtOfFile(read, use) ?? (mayHaveStartedCutOff(read, use) ? 'cut off' : undefined);
}
