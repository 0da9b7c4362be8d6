import type { How, Reference } from '../kinds/kind.ts';
import type { ContainerState } from '../kinds/pod-template.ts';
import { orderOf, SECOND } from '../text/time.ts';
import { changedAt, writtenAt } from './changes.ts';
import type { InventoriedSecret } from './inventoried-secret.ts';
import {
  cameWithVersion,
  type Doubt,
  doubtOfLaterStart,
  isOlderThanChange,
  nodeOf,
  unblockedAt,
  type Use,
} from './late-kubelet.ts';
import { mayBeAwaitedBy, type ReadSecret } from './read-secret.ts';
import { referenceOfMount, type Referrer } from './referrer.ts';
import { keysOfReference } from './users.ts';

/**
 * - `current`: it started after the last change.
 * - `behind`: it started before, and reads the Secret only as it starts.
 * - `file pending`: it started before, and the kubelet may not have updated its volume yet.
 * - `file updated`: the kubelet has had the time for that.
 * - `passed on`: an init container read an older value and has ended. One that shares a volume is `behind`.
 */
export type Freshness = 'current' | 'behind' | 'file pending' | 'file updated' | 'passed on' | 'unknown';

export interface Reading {
  readonly pod: Referrer;
  readonly container: string;
  readonly how: How;
  readonly startedAt?: number;
  readonly changedAt?: number;
  readonly freshness: Freshness;
  readonly doubt?: Doubt;
}

const WORST_FIRST: readonly Freshness[] = ['behind', 'unknown', 'file pending', 'file updated', 'passed on', 'current'];

/** A node whose clock is right reports a start after it has happened. */
const MAX_CLOCK_LEAD = 10 * SECOND;

function isClockAhead({ startedAt, reportedAt = Infinity }: ContainerState, now: number): boolean {
  return orderOf(startedAt, now) === 'after' || (startedAt ?? 0) - reportedAt > MAX_CLOCK_LEAD;
}

const hasLeftNothing = ({ state, sharesVolume }: ContainerState): boolean => state === 'prepared' && !sharesVolume;

type Judgement = Pick<Reading, 'freshness' | 'doubt'>;

function judgeVolume(read: ReadSecret, use: Use): Judgement {
  const { secret, now, volumeDelay } = read;
  const { pod, container, keys } = use;
  // The Secret that it mounted is gone. If that one was immutable, the kubelet does not look again.
  const hasOutlived = [pod.createdAt, container.startedAt].every((at) => orderOf(at, secret.createdAt) === 'before');
  if (hasOutlived) return { freshness: 'unknown' };
  const node = nodeOf(read, use);
  if (container.attendance === 'none' || node?.isReady === false) return { freshness: 'unknown', doubt: 'unattended' };
  if (container.attendance === 'not shown' && !node) return { freshness: 'unknown', doubt: 'node unread' };
  const unblocked = unblockedAt(read, use);
  if (typeof unblocked === 'string') return { freshness: 'unknown', doubt: unblocked };
  const inTouchSince = node?.since ?? container.podReadyAt ?? 0;
  const knownSince = Math.max(changedAt(secret, keys) ?? writtenAt(secret, keys) ?? 0, inTouchSince, unblocked);
  return { freshness: now < knownSince + volumeDelay ? 'file pending' : 'file updated' };
}

/** It could not have started without a key that has since been removed. Nor does the kubelet update a volume that lacks one. */
function hasLostKey(secret: InventoriedSecret, { reference: { required, keys = [] } }: Use): boolean {
  return required === true && keys.some((key) => !secret.keys.includes(key));
}

/**
 * The kubelet stops watching an immutable Secret, so it never sees one that replaces it. What an init container has
 * copied for the others stays as it is.
 */
function getsUpdates({ immutable }: InventoriedSecret, { reference, container }: Use): boolean {
  return reference.how === 'volume' && container.state === 'running' && !container.sharesVolume && !immutable;
}

function judgeStart(read: ReadSecret, use: Use): Judgement {
  const { secret, now } = read;
  const { container, keys } = use;
  const doubt = isClockAhead(container, now) ? 'clock' : undefined;
  const lostKey = hasLostKey(secret, use);
  const startedLater = orderOf(container.startedAt, changedAt(secret, keys)) === 'after' && !doubt;
  const isLater = (startedLater || cameWithVersion(secret, use)) && !lostKey;
  const laterDoubt = isLater ? doubtOfLaterStart(read, use) : undefined;
  if (isLater && !laterDoubt) return { freshness: 'current' };
  if (hasLeftNothing(container)) return { freshness: 'passed on' };
  if (getsUpdates(secret, use) && !lostKey) return judgeVolume(read, use);
  if (laterDoubt) return { freshness: 'unknown', doubt: laterDoubt };
  const startedBy = doubt ? container.reportedAt : container.startedAt;
  return lostKey || orderOf(startedBy, writtenAt(secret, keys)) === 'before'
    ? { freshness: 'behind' }
    : { freshness: 'unknown', doubt };
}

/** One that has not started matters only if it would get the old value now, or may have started unseen. */
function judgeWaiting(read: ReadSecret, use: Use): Judgement | undefined {
  if (isOlderThanChange(read, use) && nodeOf(read, use)?.isReady === false)
    return { freshness: 'unknown', doubt: 'unattended' };
  const doubt = doubtOfLaterStart(read, use);
  if (doubt === 'source missing' || doubt === 'source unread') return { freshness: 'unknown', doubt };
  return doubt && { freshness: 'file pending' };
}

function judgeIfMadeAgain(pod: Referrer, container: ContainerState, secret: InventoriedSecret): Judgement {
  const { createdAt } = secret;
  if (hasLeftNothing(container)) return { freshness: 'passed on' };
  const isOlder = orderOf(pod.createdAt, createdAt) === 'before';
  const restartedSince = container.hasRestarted === true && !mayBeAwaitedBy(pod, secret);
  const ranBefore = restartedSince || orderOf(container.startedAt, createdAt) === 'before';
  return { freshness: isOlder && ranBefore ? 'behind' : 'unknown', doubt: 'made again' };
}

/** A Pod that mounts what the Secret is made from has the same values, in files. */
function providedTo({ mounts = [] }: Referrer, { secret, producers }: ReadSecret): Reference[] {
  return mounts
    .filter((mount) => producers.some(({ kind, metadata }) => kind.name === mount.kind && metadata.name === mount.name))
    .map((mount) => referenceOfMount(mount, secret.name));
}

/** The containers that do not run just now, and may start at any moment. */
function waitingIn({ idle, containers = [] }: Referrer, references: readonly Reference[]): ContainerState[] {
  const names = new Set(idle ? [] : references.flatMap(({ container }) => container ?? []));
  return [...names]
    .filter((name) => !containers.some((one) => one.name === name))
    .map((name) => ({ name, state: 'waiting' }));
}

/** What each container of a Pod has of a Secret, judged by the worst of the ways in which it reads it. */
export function readingsOf(pod: Referrer, read: ReadSecret): Reading[] {
  const { secret } = read;
  const references = [...pod.references.filter(({ name }) => name === secret.name), ...providedTo(pod, read)];
  return [...(pod.containers ?? []), ...waitingIn(pod, references)].flatMap((state) =>
    references
      .filter(({ container }) => container === state.name)
      .flatMap((reference): Reading[] => {
        const own = keysOfReference(reference);
        const keys = own?.filter((key) => read.keys?.includes(key) ?? true) ?? read.keys;
        if (keys?.length === 0) return [];
        const use = { pod, container: state, reference, keys };
        const judge = state.state === 'waiting' ? judgeWaiting : judgeStart;
        const judgement = read.mayBeMadeAgain ? judgeIfMadeAgain(pod, state, secret) : judge(read, use);
        if (!judgement) return [];
        return [
          {
            pod,
            container: state.name,
            how: reference.how,
            startedAt: state.startedAt,
            changedAt: changedAt(secret, keys),
            ...judgement,
          },
        ];
      })
      .sort((one, other) => WORST_FIRST.indexOf(one.freshness) - WORST_FIRST.indexOf(other.freshness))
      .slice(0, 1),
  );
}
