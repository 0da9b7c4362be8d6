// The annotation in which the webhook keeps the time of each key's last change. It holds times, and nothing of a value.
// The webhook fails open, so a time proves that a change happened then, and never that none came later.

import { fieldsAt } from '../text/fields.ts';
import { instantOf, timeOf } from '../text/time.ts';
import { parseJson } from '../yaml/json.ts';
import type { Metadata } from './metadata.ts';

export const CHANGE_RECORD = 'secretgate/changed-at';

/** No key of a Secret can be called this. */
const OTHER_KEYS = '*';

/** Stands before a key whose last change gave it its first value. No key can start with it. */
const ADDED = '+';

export interface ChangeRecord {
  /** By key. Removing a key is a change too. */
  readonly changes: ReadonlyMap<string, number>;
  /** Those of `changes` that had no value before. Theirs may be an old one, under a new name or from a backup. */
  readonly added?: ReadonlySet<string>;
  /** The other keys had their values by this time, as far as the webhook saw. */
  readonly othersBy: number;
}

/** Far more than the webhook ever writes. */
const MAX_LENGTH = 32 * 1024;

/** Undefined if there is none, or it is malformed. */
export function changeRecordOf({ annotations }: Metadata): ChangeRecord | undefined {
  const json = annotations.get(CHANGE_RECORD);
  if (json === undefined || json.length > MAX_LENGTH) return undefined;
  const changes = new Map<string, number>();
  const added = new Set<string>();
  for (const [entry, time] of Object.entries(fieldsAt(parseJson(json)))) {
    const instant = typeof time === 'string' ? instantOf(time) : undefined;
    if (instant === undefined) return undefined;
    const key = entry.startsWith(ADDED) ? entry.slice(ADDED.length) : entry;
    changes.set(key, instant);
    if (key !== entry) added.add(key);
  }
  const othersBy = changes.get(OTHER_KEYS);
  changes.delete(OTHER_KEYS);
  return othersBy === undefined ? undefined : { changes, added, othersBy };
}

export function textOfRecord({ changes, added, othersBy }: ChangeRecord): string {
  const times = [[OTHER_KEYS, othersBy] as const, ...changes].map(
    ([key, instant]) => [added?.has(key) ? ADDED + key : key, timeOf(instant)] as const,
  );
  return JSON.stringify(Object.fromEntries(times));
}
