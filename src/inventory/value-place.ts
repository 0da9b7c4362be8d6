import type { KindAndName, ObjectName } from '../kinds/metadata.ts';
import { qualifiedName } from '../text/words.ts';
import type { Match } from '../values/value-finder.ts';
import type { Origin } from './origin.ts';
import type { User } from './users.ts';

/** A place in a cluster where a value stands. It has names only, and all are safe to show. */
export interface ValuePlace extends KindAndName, ObjectName {
  /** What the key is the name of. */
  readonly part: 'key' | 'env' | 'argument' | 'field' | 'last-applied annotation' | 'Helm record';
  readonly key: string;
  readonly match: Match;
  /** No container can get it from here. */
  readonly isRemnant: boolean;
  readonly origin: Origin;
  readonly users: readonly User[];
}

/** What one cluster holds of a value. */
export interface ClusterHolding {
  readonly cluster: string;
  readonly places: readonly ValuePlace[];
  /** All that could hold it was searched. */
  readonly isComplete: boolean;
}

export const isLive = ({ places }: Pick<ClusterHolding, 'places'>): boolean =>
  places.some(({ isRemnant }) => !isRemnant);

/** Null if the value is in no live place that was searched, and not all were. */
export function livenessOf(clusters: readonly ClusterHolding[]): boolean | null {
  return clusters.some(isLive) || (clusters.every(({ isComplete }) => isComplete) ? false : null);
}

function titleOfPart({ part, key }: ValuePlace): string {
  return part === 'key' || part === 'env' ? `${part} "${key}"` : `${part}, at ${key}`;
}

/** `Secret shop/db, key "password"` */
export const titleOfPlace = (place: ValuePlace): string =>
  `${place.kind} ${qualifiedName(place)}, ${titleOfPart(place)}`;

const MAX_USERS_NAMED = 5;

/** ` (used by Deployment web)`, or nothing. */
export function usedBy({ users, namespace: home }: ValuePlace): string {
  const titles = users
    .filter(({ sure }) => sure)
    .map(({ kind, namespace, name }) => `${kind} ${namespace === home ? name : qualifiedName({ namespace, name })}`);
  const more = titles.length > MAX_USERS_NAMED ? ` and ${titles.length - MAX_USERS_NAMED} more` : '';
  return titles.length === 0 ? '' : ` (used by ${titles.slice(0, MAX_USERS_NAMED).join(', ')}${more})`;
}
