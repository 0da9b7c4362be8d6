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
import { isRestarted, keysOfReference } from './users.ts';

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
  /**
   * Why it cannot be judged.
   * - `clock`: its node's clock is ahead.
   * - `made again`: the node may still have an earlier Secret of this name.
   * - `old file`: it started after the change, but perhaps before its Pod's volume was updated.
   * - `unattended`: no kubelet brings its Pod the new value.
   * - `node unread`: its Pod is not ready, and only the Node would show whether a kubelet attends to it.
   * - `cut off`: it started after the change, but perhaps while its node could not hear of that.
   */
  readonly doubt?: 'clock' | 'made again' | 'old file' | 'unattended' | 'node unread' | 'cut off';
}

export interface ReadOptions {
  /** Only these keys matter. */
  readonly keys?: readonly string[];
  /** The longest that a kubelet takes to update a volume. */
  readonly volumeDelay?: number;
  /** For the nodes that were read, since when each has been ready. */
  readonly nodes?: ReadonlyMap<string, number>;
}

/** A Secret whose readers are sought. */
export interface ReadSecret extends ReadOptions {
  readonly secret: InventoriedSecret;
  readonly now: number;
  readonly volumeDelay: number;
  readonly mayBeMadeAgain: boolean;
  readonly producers: readonly Referrer[];
  /** Whether a chart or a tool replaces a Pod's workload once the Secret has changed. */
  readonly isReplacedOnChange: (pod: Referrer) => boolean;
}

const WORST_FIRST: readonly Freshness[] = ['behind', 'unknown', 'file pending', 'file updated', 'passed on', 'current'];

/** By default the kubelet goes over a Pod's volumes every 60 to 90 seconds. */
const VOLUME_DELAY = 2 * MINUTE;

/** A node whose clock is right reports a start after it has happened. */
const MAX_CLOCK_LEAD = 10 * SECOND;

/** After a reboot, containers start a little before their node says that it is ready. */
const MAX_LEAD_ON_NODE = 30 * SECOND;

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

const restarted = new WeakMap<InventoriedSecret, Set<string>>();

function isReplacedOnChange(inventory: Inventory, secret: InventoriedSecret, pod: Referrer): boolean {
  const idOf = (referrer: Referrer): string => Object.values(inventory.topOf(referrer)).join('/');
  const workloads = remembered(restarted, secret, () => {
    const users = inventory.usesOf(secret).map(({ referrer }) => referrer);
    return new Set(users.filter((user) => isRestarted(inventory, user, secret.name)).map(idOf));
  });
  return pod.hasChecksum === true || workloads.has(idOf(pod));
}

/** For an inventory that is complete. */
export function asRead(
  inventory: Inventory,
  secret: InventoriedSecret,
  now: number,
  { keys, volumeDelay = VOLUME_DELAY, nodes }: ReadOptions = {},
): ReadSecret {
  return {
    secret,
    now,
    keys,
    volumeDelay,
    nodes,
    mayBeMadeAgain: secret.immutable && remembered(madeAgain, secret, () => isYoungerThanUsers(inventory, secret)),
    producers: inventory.producersOf(secret),
    isReplacedOnChange: (pod) => isReplacedOnChange(inventory, secret, pod),
  };
}

function isClockAhead({ startedAt, reportedAt = Infinity }: ContainerState, now: number): boolean {
  return orderOf(startedAt, now) === 'after' || (startedAt ?? 0) - reportedAt > MAX_CLOCK_LEAD;
}

const hasLeftNothing = ({ state, sharesVolume }: ContainerState): boolean => state === 'prepared' && !sharesVolume;

type Judgement = Pick<Reading, 'freshness' | 'doubt'>;

/** One way in which a container reads a Secret. `keys` are those that matter to it. */
interface Use {
  readonly pod: Referrer;
  readonly container: ContainerState;
  readonly reference: Reference;
  readonly keys?: readonly string[];
}

/** A Pod that is older than the Secret has waited for it, unless a container ran with an earlier one of its name. */
function hasRunBefore({ createdAt: madeAt }: InventoriedSecret, { pod, container }: Use): boolean {
  const starts = (pod.containers ?? []).map(({ startedAt }) => startedAt);
  return [...starts, container.hasRestarted ? pod.createdAt : undefined].some((at) => orderOf(at, madeAt) === 'before');
}

/** A volume belongs to the Pod, so a container that starts in an older Pod gets the file as it then is. */
function mayHaveStartedOnOldFile({ secret, now, volumeDelay, isReplacedOnChange }: ReadSecret, use: Use): boolean {
  const { pod, container, reference, keys } = use;
  const [changed, created] = [changedAt(secret, keys) ?? 0, pod.createdAt ?? 0];
  if (reference.how === 'env' || (container.startedAt ?? now) >= changed + volumeDelay) return false;
  const hadEarlierValue = orderOf(secret.createdAt, changed) === 'before' || hasRunBefore(secret, use);
  // Times are whole seconds. Within one, only what made the Pod can tell which came first.
  return hadEarlierValue && (created < changed || (created === changed && !isReplacedOnChange(pod)));
}

/** A kubelet that has lost the API server restarts containers with what it remembers, and reports that once it is back. */
function mayHaveStartedCutOff({ secret, nodes }: ReadSecret, { pod, container, keys }: Use): boolean {
  const readySince = nodes?.get(pod.node ?? '') ?? Infinity;
  const isBackSinceStart = readySince < Infinity && (container.startedAt ?? 0) < readySince - MAX_LEAD_ON_NODE;
  return isBackSinceStart && orderOf(pod.createdAt, changedAt(secret, keys)) === 'before';
}

function doubtOfLaterStart(read: ReadSecret, use: Use): Reading['doubt'] {
  if (mayHaveStartedOnOldFile(read, use)) return 'old file';
  return mayHaveStartedCutOff(read, use) ? 'cut off' : undefined;
}

function judgeVolume({ secret, now, volumeDelay, nodes }: ReadSecret, { pod, container, keys }: Use): Judgement {
  // The Secret that it mounted is gone. If that one was immutable, the kubelet does not look again.
  const hasOutlived = [pod.createdAt, container.startedAt].every((at) => orderOf(at, secret.createdAt) === 'before');
  if (hasOutlived) return { freshness: 'unknown' };
  const readySince = nodes?.get(pod.node ?? '');
  if (container.attendance === 'none' || readySince === Infinity) return { freshness: 'unknown', doubt: 'unattended' };
  if (container.attendance === 'not shown' && readySince === undefined)
    return { freshness: 'unknown', doubt: 'node unread' };
  const knownSince = Math.max(changedAt(secret, keys) ?? writtenAt(secret, keys) ?? 0, readySince ?? 0);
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
  const isLater = orderOf(container.startedAt, changedAt(secret, keys)) === 'after' && !doubt && !lostKey;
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
  const { pod, keys } = use;
  const isOlder = orderOf(pod.createdAt, changedAt(read.secret, keys)) === 'before';
  if (isOlder && read.nodes?.get(pod.node ?? '') === Infinity) return { freshness: 'unknown', doubt: 'unattended' };
  return mayHaveStartedOnOldFile(read, use) ? { freshness: 'file pending' } : undefined;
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
        const ordinary = state.state === 'waiting' ? judgeWaiting(read, use) : judgeStart(read, use);
        if (!ordinary) return [];
        const judgement = read.mayBeMadeAgain ? judgeIfMadeAgain(pod, state, secret) : ordinary;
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
