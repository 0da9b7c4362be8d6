// Whether a Secret meets the requirements of its namespace. "Met" takes evidence for each of its keys.

import { groupBy } from '../text/groups.ts';
import { anyOf } from '../text/pattern.ts';
import { DAY } from '../text/time.ts';
import { agesOf, type KeyAge } from './ages.ts';
import { foreignWritesIn } from './authors.ts';
import type { InventoriedSecret } from './inventoried-secret.ts';
import type { Inventory } from './inventory.ts';
import { isProduct, type Origin, PRODUCER_KINDS, showManager, typeOfManager } from './origin.ts';
import type { Referrer } from './referrer.ts';
import { originOfProduct } from './users.ts';

export interface Requirement {
  readonly origins?: readonly Origin['type'][];
  /** Patterns for KIND/NAME. */
  readonly stores?: readonly string[];
  readonly maxAgeDays?: number;
}

/** What speaks against a Secret's origin. `allowed` is what the requirement names. */
export type OriginFault =
  | { readonly type: 'origin'; readonly origin: Origin; readonly allowed: readonly string[] }
  | { readonly type: 'store'; readonly sources: readonly string[]; readonly allowed: readonly string[] }
  | { readonly type: 'other writer'; readonly manager: string; readonly keys: readonly string[] };

/** What keeps a Secret's origin from being proved. */
export type OriginDoubt =
  | { readonly type: 'origin unknown' }
  | { readonly type: 'producer not found'; readonly origin: Origin }
  | { readonly type: 'producers unread' }
  | { readonly type: 'not synced'; readonly origin: Origin }
  | { readonly type: 'writer unclear'; readonly manager: string }
  | { readonly type: 'not the tool'; readonly manager: string; readonly keys: readonly string[] }
  | { readonly type: 'no writer'; readonly keys: readonly string[] };

export interface AgeGap {
  readonly type: Exclude<KeyAge['verdict'], 'young'> | 'doubtful key';
  readonly keys: readonly string[];
  readonly maxAgeDays: number;
  /** Of the oldest of them. */
  readonly since?: number;
}

export type Gap = OriginFault | OriginDoubt | AgeGap;

export interface Compliance {
  readonly standing: 'met' | 'not met' | 'not proved';
  /** The faults, and then the doubts. */
  readonly gaps: readonly Gap[];
  /** For one that is met: what was shown. */
  readonly shown: {
    readonly isEmpty: boolean;
    readonly origin: boolean;
    readonly maxAgeDays?: number;
    readonly hasCredential: boolean;
  };
}

/** The origins of the first requirement that rules one out. Undefined if none does. */
export function originsExcluding(
  type: Origin['type'],
  requirements: readonly Requirement[],
): readonly string[] | undefined {
  return requirements.find(({ origins }) => origins && !origins.includes(type))?.origins;
}

/** `source`: a store, a generator or a Secret, as KIND/NAME. */
export function allowSource(requirements: readonly Requirement[], source: string): boolean {
  return requirements.every(({ stores = ['*'] }) => anyOf(stores)(source));
}

/** What is wrong with an object that makes a Secret. */
export function faultsOfProducer(
  origin: Origin,
  sources: readonly string[] | undefined,
  requirements: readonly Requirement[],
): OriginFault[] {
  const allowed = originsExcluding(origin.type, requirements);
  if (allowed) return [{ type: 'origin', origin, allowed }];
  return requirements.flatMap(({ stores = ['*'] }) => {
    const others = (sources ?? []).filter((source) => !anyOf(stores)(source));
    return others.length > 0 ? { type: 'store', sources: others, allowed: stores } : [];
  });
}

/** Each key has to be the tool's own, or come from another origin that is allowed. */
function gapsOfWriters(
  secret: InventoriedSecret,
  producers: readonly Referrer[],
  requirements: readonly Requirement[],
): (OriginFault | OriginDoubt)[] {
  const foreign = foreignWritesIn(secret, producers).filter(({ manager }) =>
    originsExcluding(typeOfManager(manager), requirements),
  );
  const owned = new Set(secret.writers.flatMap(({ keys }) => keys));
  const unowned = secret.filledKeys.filter((key) => !owned.has(key));
  return [
    ...foreign.map(({ manager, keys, how }) => {
      const type = how === 'edit' || how === 'beside' ? 'other writer' : 'not the tool';
      return { type, manager: showManager(manager), keys } as const;
    }),
    ...(unowned.length > 0 ? [{ type: 'no writer', keys: unowned } as const] : []),
  ];
}

/** A Secret that no tool makes says only who wrote it last, so each earlier writer has to be allowed too. */
function gapsOfOwnOrigin(
  { origin, writers }: InventoriedSecret,
  inventory: Inventory,
  requirements: readonly Requirement[],
): (OriginFault | OriginDoubt)[] {
  if (origin.type === 'unknown') return [{ type: 'origin unknown' }];
  const allowed = originsExcluding(origin.type, requirements);
  if (allowed) {
    const mayHaveProducer = origin.type === 'controller' && !PRODUCER_KINDS.every((kind) => inventory.isComplete(kind));
    return [mayHaveProducer ? { type: 'producers unread' } : { type: 'origin', origin, allowed }];
  }
  // Without an owner, any program that is not known counts as a controller.
  if (origin.type === 'controller' && origin.manager !== undefined && originsExcluding('manual', requirements))
    return [{ type: 'writer unclear', manager: origin.manager }];
  return writers.flatMap(({ manager, keys }) => {
    const type = typeOfManager(manager);
    // A copy is written by its replicator, and a source that the policy adds may have any name.
    const isOfOrigin = type === 'controller' && (origin.type === 'copy' || origin.type === 'gitops');
    const isAllowed = isOfOrigin || keys.length === 0 || !originsExcluding(type, requirements);
    return isAllowed ? [] : { type: 'other writer', manager: showManager(manager), keys };
  });
}

export function originGapsOf(
  secret: InventoriedSecret,
  inventory: Inventory,
  requirements: readonly Requirement[],
): (OriginFault | OriginDoubt)[] {
  if (secret.filledKeys.length === 0 || !requirements.some(({ origins }) => origins)) return [];
  const producers = inventory.producersOf(secret);
  const { origin } = secret;
  if (producers.length === 0 && !isProduct(origin)) return gapsOfOwnOrigin(secret, inventory, requirements);
  const ofMakers =
    producers.length > 0
      ? producers.flatMap((producer) => faultsOfProducer(originOfProduct(producer), producer.sources, requirements))
      : faultsOfProducer(origin, [], requirements);
  if (ofMakers.length > 0) return ofMakers;
  const unseen = producers.length > 0 ? [] : [{ type: 'producer not found', origin } as const];
  const unsynced = producers
    .filter(({ hasSyncedSources }) => hasSyncedSources === false && requirements.some(({ stores }) => stores))
    .map((producer) => ({ type: 'not synced', origin: originOfProduct(producer) }) as const);
  return [...gapsOfWriters(secret, producers, requirements), ...unseen, ...unsynced];
}

/** The lowest of the limits. */
export function maxAgeOf(requirements: readonly Requirement[]): number | undefined {
  const limits = requirements.flatMap(({ maxAgeDays }) => maxAgeDays ?? []);
  return limits.length > 0 ? Math.min(...limits) : undefined;
}

export function ageGapsOf(secret: InventoriedSecret, requirements: readonly Requirement[], now: number): AgeGap[] {
  const maxAgeDays = maxAgeOf(requirements);
  if (maxAgeDays === undefined || !secret.rotated) return [];
  const limit = now - maxAgeDays * DAY;
  const byVerdict = groupBy(agesOf(secret, secret.rotated.credentials, limit), ({ verdict }) => verdict);
  const gaps = (['old', 'may be old', 'unproved'] as const).map((type): AgeGap => {
    const ages = byVerdict.get(type) ?? [];
    const since = ages.reduce((earliest, age) => Math.min(earliest, age.since ?? now), now);
    return { type, keys: ages.map(({ key }) => key), maxAgeDays, since };
  });
  const doubtful = agesOf(secret, secret.rotated.doubtful, limit).filter(({ verdict }) => verdict !== 'young');
  gaps.push({ type: 'doubtful key', keys: doubtful.map(({ key }) => key), maxAgeDays });
  return gaps.filter(({ keys }) => keys.length > 0);
}

const FAULTS: readonly Gap['type'][] = ['origin', 'store', 'other writer', 'old'];

export const isFault = ({ type }: Gap): boolean => FAULTS.includes(type);

/** Undefined where no requirement applies. No allowlist entry or exception changes it. */
export function complianceOf(
  secret: InventoriedSecret,
  inventory: Inventory,
  requirements: readonly Requirement[],
  now: number,
): Compliance | undefined {
  if (requirements.length === 0) return undefined;
  const all = [...originGapsOf(secret, inventory, requirements), ...ageGapsOf(secret, requirements, now)];
  const faults = all.filter(isFault);
  const ifNoFault = all.length > 0 ? 'not proved' : 'met';
  const { credentials = [], doubtful = [] } = secret.rotated ?? {};
  return {
    standing: faults.length > 0 ? 'not met' : ifNoFault,
    gaps: [...faults, ...all.filter((gap) => !isFault(gap))],
    shown: {
      isEmpty: secret.filledKeys.length === 0,
      origin: requirements.some(({ origins }) => origins),
      maxAgeDays: maxAgeOf(requirements),
      hasCredential: credentials.length + doubtful.length > 0,
    },
  };
}
