// What is worked out once for a Secret, before each of its containers is judged.

import type { SourceState } from '../cluster/projected-sources.ts';
import type { ContainerState } from '../kinds/pod-template.ts';
import { POD } from '../kinds/pod.ts';
import type { Readiness } from '../kinds/readiness.ts';
import { remembered } from '../text/groups.ts';
import { MINUTE, orderOf } from '../text/time.ts';
import { isVersionedName } from '../values/versioned-name.ts';
import type { InventoriedSecret } from './inventoried-secret.ts';
import type { Inventory } from './inventory.ts';
import type { Referrer } from './referrer.ts';
import { isRestarted } from './users.ts';

export interface ReadOptions {
  /** Only these keys matter. */
  readonly keys?: readonly string[];
  /** The longest that a kubelet takes to update a volume. */
  readonly volumeDelay?: number;
  /** Those that were read. */
  readonly nodes?: ReadonlyMap<string, Readiness>;
  /** For a Pod, those of what a projected volume needs beside the Secret. */
  readonly sourceStates?: ReadonlyMap<Referrer, readonly SourceState[]>;
  /** When the caller says that the value was changed. */
  readonly since?: number;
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

/** By default the kubelet goes over a Pod's volumes every 60 to 90 seconds. */
const VOLUME_DELAY = 2 * MINUTE;

/** A Secret that a controller makes can come some time after the workload that was applied with it. */
const FIRST_SYNC = 10 * MINUTE;

/** The kinds whose Pod template never changes, so that they have named a Secret for as long as they exist. */
const FIXED_KINDS = new Set(['Pod', 'ReplicaSet', 'Job', 'ControllerRevision']);

/** A versioned name is likelier to be new than made again, if it came soon after what names it. */
export const mayBeAwaitedBy = (
  { createdAt: since = 0 }: Referrer,
  { name, createdAt = 0 }: InventoriedSecret,
): boolean => isVersionedName(name) && createdAt - since < FIRST_SYNC;

/**
 * The kubelet keeps one copy of a Secret for its node, and never refreshes an immutable one while any Pod there refers to it.
 * So after it has been deleted and made again, even a new Pod can get the old value. What named it before it was made shows that.
 */
export function isYoungerThanUsers(inventory: Inventory, secret: InventoriedSecret): boolean {
  const { createdAt } = secret;
  if (createdAt === undefined) return false;
  const hasWaited = ({ hasRestarted, startedAt = 0 }: ContainerState): boolean =>
    !hasRestarted && startedAt >= createdAt;
  const mayHaveWaited = (user: Referrer): boolean =>
    mayBeAwaitedBy(user, secret) && (user.kind !== POD || (user.containers ?? []).every(hasWaited));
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
  { volumeDelay = VOLUME_DELAY, ...options }: ReadOptions = {},
): ReadSecret {
  return {
    secret,
    now,
    ...options,
    volumeDelay,
    mayBeMadeAgain: secret.immutable && remembered(madeAgain, secret, () => isYoungerThanUsers(inventory, secret)),
    producers: inventory.producersOf(secret),
    isReplacedOnChange: (pod) => isReplacedOnChange(inventory, secret, pod),
  };
}
