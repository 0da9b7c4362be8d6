import { lists, ownedFields } from '../gitops/trace.ts';
import { type ChangeRecord, changeRecordOf } from '../kinds/change-record.ts';
import type { ManagedFieldsEntry, Metadata } from '../kinds/metadata.ts';
import type { Secret } from '../kinds/secret.ts';
import { fieldsAt } from '../text/fields.ts';
import { instantOf, latestOf } from '../text/time.ts';

/** When a Secret's values changed. Kubernetes records no such time, so these are bounds. */
export interface Changes {
  readonly createdAt?: number;
  /** For each key, in order, the last write by a manager that owns it. Unknown if no entry of `managedFields` does. */
  readonly keyTimes: readonly (number | undefined)[];
  /** The last server-side apply by anyone. A manager may have written a key, and given it up in a later apply. */
  readonly lastApplyAt?: number;
  readonly record?: ChangeRecord;
}

/** The entries that own values, the latest last. */
export function valueWriters({ managedFields }: Metadata): ManagedFieldsEntry[] {
  return managedFields
    .filter(({ fieldsV1 }) => 'f:data' in fieldsAt(fieldsV1) || 'f:stringData' in fieldsAt(fieldsV1))
    .sort((one, other) => one.time.localeCompare(other.time));
}

export function changesOf({ metadata, data }: Secret): Changes {
  const writers = valueWriters(metadata).map((entry) => ({ owned: ownedFields(entry), time: instantOf(entry.time) }));
  const applies = metadata.managedFields.filter(({ operation }) => operation === 'Apply');
  return {
    createdAt: instantOf(metadata.creationTimestamp),
    keyTimes: [...data.keys()].map((key) => writers.findLast(({ owned }) => lists(owned, key))?.time),
    lastApplyAt: latestOf(applies.map(({ time }) => instantOf(time))),
    record: changeRecordOf(metadata),
  };
}

type Keyed = Changes & { readonly keys: readonly string[] };

function timesOfKeys({ keys, keyTimes }: Keyed, among?: readonly string[]): readonly (number | undefined)[] {
  const chosen = keyTimes.filter((_, index) => !among || among.includes(keys[index] ?? ''));
  // A key that is not there may have been removed by any of the writes.
  return !among || chosen.length === new Set(among).size ? chosen : keyTimes;
}

/** The last change that the webhook recorded for a key of `among`, or without it for any key. */
export function recordedAt({ record }: Changes, among?: readonly string[]): number | undefined {
  return latestOf(
    [...(record?.changes ?? [])].map(([key, time]) => (!among || among.includes(key) ? time : undefined)),
  );
}

/** The last time at which those keys are known to have been written. What started before that counts as behind. */
export function writtenAt(secret: Keyed, among?: readonly string[]): number | undefined {
  return latestOf([secret.createdAt, recordedAt(secret, among), ...timesOfKeys(secret, among)]);
}

/** The latest moment at which they can have changed. Undefined if one time is unknown. */
export function changedAt(secret: Keyed, among?: readonly string[]): number | undefined {
  if (secret.createdAt === undefined || timesOfKeys(secret, among).includes(undefined)) return undefined;
  return latestOf([writtenAt(secret, among), secret.lastApplyAt, secret.record?.othersBy]);
}
