// How old a Secret's credentials are. Kubernetes can show that a value is old, and only the webhook's record that it is young.

import type { Secret } from '../kinds/secret.ts';
import { isCredential, isEvidentlyPlain } from '../values/credential.ts';
import type { Changes } from './changes.ts';

/** Which of a Secret's keys have to be rotated. */
export interface RotatedKeys {
  readonly credentials: readonly string[];
  /** Nothing says that these hold a credential, or that they do not. */
  readonly doubtful: readonly string[];
}

export function rotatedKeysOf({ data }: Secret): RotatedKeys {
  const credentials: string[] = [];
  const doubtful: string[] = [];
  for (const [key, encoded] of data) {
    const value = Buffer.from(encoded, 'base64');
    if (isCredential(key, value)) credentials.push(key);
    else if (!isEvidentlyPlain(key, value)) doubtful.push(key);
  }
  return { credentials, doubtful };
}

/**
 * - `young`: a change was recorded within the limit.
 * - `old`: it has had its value since before the limit.
 * - `may be old`: the Secret is older than the limit, and its later writes need not have changed this key.
 * - `unproved`: the Secret or the key is younger than the limit, but so is one that was restored, replaced or renamed.
 */
export interface KeyAge {
  readonly key: string;
  readonly verdict: 'young' | 'old' | 'may be old' | 'unproved';
  /** For `old` and `may be old`: since when. */
  readonly since?: number;
}

/** `limit`: the earliest instant that still counts as young. */
export function agesOf(
  { keys, keyTimes, createdAt, record }: Changes & { readonly keys: readonly string[] },
  among: readonly string[],
  limit: number,
): KeyAge[] {
  const writeTimes = new Map(keys.map((key, index) => [key, keyTimes[index]]));
  return among.map((key) => {
    const recorded = record?.changes.get(key);
    if (recorded !== undefined && recorded >= limit)
      return { key, verdict: record?.added?.has(key) ? 'unproved' : 'young' };
    // A relabelling moves the time of a write, and leaves the record alone.
    const since = Math.min(recorded ?? record?.othersBy ?? Infinity, writeTimes.get(key) ?? Infinity);
    if (since < limit) return { key, verdict: 'old', since };
    if (createdAt !== undefined && createdAt < limit) return { key, verdict: 'may be old', since: createdAt };
    return { key, verdict: 'unproved' };
  });
}
