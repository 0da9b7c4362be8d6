import { lists, ownedFields } from '../gitops/trace.ts';
import type { ManagedFieldsEntry, Metadata } from '../kinds/metadata.ts';
import type { Secret } from '../kinds/secret.ts';
import { fieldsAt } from '../text/fields.ts';
import { instantOf } from '../text/time.ts';

/** When a Secret's values changed. Kubernetes records no such time, so these are bounds. */
export interface Changes {
  readonly createdAt?: number;
  /** For each key, in order, the latest time at which it can have changed. Unknown if no entry of `managedFields` owns the key. */
  readonly keyTimes: readonly (number | undefined)[];
}

/** The entries that own values, the latest last. */
export function valueWriters({ managedFields }: Metadata): ManagedFieldsEntry[] {
  return managedFields
    .filter(({ fieldsV1 }) => 'f:data' in fieldsAt(fieldsV1) || 'f:stringData' in fieldsAt(fieldsV1))
    .sort((one, other) => one.time.localeCompare(other.time));
}

export function changesOf({ metadata, data }: Secret): Changes {
  const writers = valueWriters(metadata).map((entry) => ({ owned: ownedFields(entry), time: instantOf(entry.time) }));
  return {
    createdAt: instantOf(metadata.creationTimestamp),
    keyTimes: [...data.keys()].map((key) => writers.findLast(({ owned }) => lists(owned, key))?.time),
  };
}

/** The latest moment at which a key of `among`, or without it any key, can have changed. Undefined if one time is unknown. */
export function changedAt(
  { keys, keyTimes, createdAt }: Changes & { keys: readonly string[] },
  among?: readonly string[],
): number | undefined {
  const chosen = keyTimes.filter((_, index) => !among || among.includes(keys[index] ?? ''));
  // A key that is not there may have been removed by any of the writes.
  const times = chosen.length > 0 ? chosen : keyTimes;
  const known = times.filter((time) => time !== undefined);
  if (createdAt === undefined || known.length < times.length) return undefined;
  return known.reduce((latest, time) => Math.max(latest, time), createdAt);
}
