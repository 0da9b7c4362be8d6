import type { How, Reference } from '../kinds/kind.ts';
import type { ContainerState } from '../kinds/pod-template.ts';
import { POD } from '../kinds/pod.ts';
import { remembered } from '../text/groups.ts';
import { MINUTE, orderOf, SECOND } from '../text/time.ts';
import { isVersionedName } from '../values/versioned-name.ts';
import { changedAt, writtenAt } from './changes.ts';
import type { InventoriedSecret } from './inventoried-secret.ts';
import type { Inventory } from './inventory.ts';
import { referenceOfMount, type Referrer } from './referrer.ts';
import { keysOfReference } from './users.ts';

/**
 * - `current`: it started after the last change.
 * - `behind`: it started before, and reads the Secret only as it starts.
 * - `file updated`: it started before, and the kubelet updates its volume.
 * - `passed on`: an init container read an older value and has ended. One that shares a volume is `behind`.
 */
export type Freshness = 'current' | 'behind' | 'file updated' | 'passed on' | 'unknown';

export interface Reading {
  readonly pod: Referrer;
  readonly container: string;
  readonly how: How;
  readonly startedAt?: number;
  readonly changedAt?: number;
  readonly freshness: Freshness;
  /** Why its start says nothing: its node's clock is ahead, or the node may still have an earlier Secret of this name. */
  readonly doubt?: 'clock' | 'made again';
}

/** A Secret whose readers are sought. */
export interface ReadSecret {
  readonly secret: InventoriedSecret;
  readonly now: number;
  /** Only these keys matter. */
  readonly keys?: readonly string[];
  readonly mayBeMadeAgain: boolean;
  readonly producers: readonly Referrer[];
}

const WORST_FIRST: readonly Freshness[] = ['behind', 'unknown', 'file updated', 'passed on', 'current'];

/** A node whose clock is right reports a start after it has happened. */
const MAX_CLOCK_LEAD = 10 * SECOND;

/** A Secret that a controller makes can come some time after the workload that was applied with it. */
const FIRST_SYNC = 10 * MINUTE;

/** The kinds whose Pod template never changes, so that they have named a Secret for as long as they exist. */
const FIXED_KINDS = new Set(['Pod', 'ReplicaSet', 'Job', 'ControllerRevision']);

/**
 * The kubelet keeps one copy of a Secret for its node, and never refreshes an immutable one while any Pod there refers to it.
 * So after it has been deleted and made again, even a new Pod can get the old value. What named it before it was made shows that.
 */
export function isYoungerThanUsers(inventory: Inventory, secret: InventoriedSecret): boolean {
  const { createdAt, name } = secret;
  if (createdAt === undefined) return false;
  const hasWaited = ({ hasRestarted, startedAt = 0 }: ContainerState): boolean =>
    !hasRestarted && startedAt >= createdAt;
  // A versioned name is likelier to be new, and to have been waited for.
  const mayHaveWaited = ({ kind, containers = [], createdAt: since = 0 }: Referrer): boolean =>
    isVersionedName(name) && createdAt - since < FIRST_SYNC && (kind !== POD || containers.every(hasWaited));
  return inventory
    .usesOf(secret)
    .filter(({ referrer, reference }) => FIXED_KINDS.has(referrer.kind.name) && !reference.anywhere)
    .some(({ referrer }) => orderOf(referrer.createdAt, createdAt) === 'before' && !mayHaveWaited(referrer));
}

/** Each of a Secret's users asks, and the answer takes a look at all of them. */
const madeAgain = new WeakMap<InventoriedSecret, boolean>();

/** For an inventory that is complete. */
export function asRead(
  inventory: Inventory,
  secret: InventoriedSecret,
  now: number,
  keys?: readonly string[],
): ReadSecret {
  return {
    secret,
    now,
    keys,
    mayBeMadeAgain: secret.immutable && remembered(madeAgain, secret, () => isYoungerThanUsers(inventory, secret)),
    producers: inventory.producersOf(secret),
  };
}

function isClockAhead({ startedAt, reportedAt = Infinity }: ContainerState, now: number): boolean {
  return orderOf(startedAt, now) === 'after' || (startedAt ?? 0) - reportedAt > MAX_CLOCK_LEAD;
}

const hasLeftNothing = ({ state, sharesVolume }: ContainerState): boolean => state === 'prepared' && !sharesVolume;

type Judgement = Pick<Reading, 'freshness' | 'doubt'>;

function judgeStart(
  { secret, now }: ReadSecret,
  reference: Reference,
  container: ContainerState,
  keys?: readonly string[],
): Judgement {
  const doubt = isClockAhead(container, now) ? 'clock' : undefined;
  // It could not have started without a key that has since been removed.
  const lostKey =
    reference.required === true && reference.keys !== undefined && keys?.some((key) => !secret.keys.includes(key));
  const isLater = orderOf(container.startedAt, changedAt(secret, keys)) === 'after';
  if (isLater && !doubt && !lostKey) return { freshness: 'current' };
  if (hasLeftNothing(container)) return { freshness: 'passed on' };
  // The kubelet stops watching an immutable Secret, so it never sees one that replaces it.
  const isUpdated = reference.how === 'volume' && container.state === 'running' && !secret.immutable;
  if (isUpdated && !lostKey) return { freshness: 'file updated' };
  const startedBy = doubt ? container.reportedAt : container.startedAt;
  return lostKey || orderOf(startedBy, writtenAt(secret, keys)) === 'before'
    ? { freshness: 'behind' }
    : { freshness: 'unknown', doubt };
}

function judgeIfMadeAgain(pod: Referrer, container: ContainerState, { createdAt }: InventoriedSecret): Judgement {
  if (hasLeftNothing(container)) return { freshness: 'passed on' };
  const isOlder = orderOf(pod.createdAt, createdAt) === 'before';
  const ranBefore = container.hasRestarted === true || orderOf(container.startedAt, createdAt) === 'before';
  return { freshness: isOlder && ranBefore ? 'behind' : 'unknown', doubt: 'made again' };
}

/** A Pod that mounts what the Secret is made from has the same values, in files. */
function providedTo({ mounts = [] }: Referrer, { secret, producers }: ReadSecret): Reference[] {
  return mounts
    .filter((mount) => producers.some(({ kind, metadata }) => kind.name === mount.kind && metadata.name === mount.name))
    .map((mount) => referenceOfMount(mount, secret.name));
}

/** What each container of a Pod has of a Secret, judged by the worst of the ways in which it reads it. */
export function readingsOf(pod: Referrer, read: ReadSecret): Reading[] {
  const { secret } = read;
  const references = [...pod.references.filter(({ name }) => name === secret.name), ...providedTo(pod, read)];
  return (pod.containers ?? []).flatMap((state) =>
    references
      .filter(({ container }) => container === state.name)
      .flatMap((reference): Reading[] => {
        const own = keysOfReference(reference);
        const keys = own?.filter((key) => read.keys?.includes(key) ?? true) ?? read.keys;
        if (keys?.length === 0) return [];
        // The Secret that it mounted is gone. If that one was immutable, the kubelet does not look again.
        const outlived =
          orderOf(pod.createdAt, secret.createdAt) === 'before' &&
          orderOf(state.startedAt, secret.createdAt) === 'before';
        const judged = read.mayBeMadeAgain
          ? judgeIfMadeAgain(pod, state, secret)
          : judgeStart(read, reference, state, keys);
        const judgement: Judgement =
          outlived && judged.freshness === 'file updated' ? { freshness: 'unknown' } : judged;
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
