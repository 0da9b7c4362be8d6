// Keeps the record of changes on a Secret. It follows from the stored Secret and the new values alone, so that a write
// which changes no value ends with the annotation as it was, and stores nothing.

import { and, type Cel, constant, or, slot } from '../cel/expression.ts';
import { entryText, IS_CREATE } from '../cel/request.ts';
import { CHANGE_RECORD, type ChangeRecord, changeRecordOf, textOfRecord } from '../kinds/change-record.ts';
import { lastWriteOf } from '../kinds/metadata.ts';
import { HELM_RELEASE_TYPE, type Secret } from '../kinds/secret.ts';
import { annotationsFit, type Patch } from './patch.ts';

/** Past this, the oldest changes are folded into the time of the other keys. */
const MAX_RECORDED_KEYS = 64;

const POINTER = `/metadata/annotations/${CHANGE_RECORD.replace('/', '~1')}`;

function changedKeys({ data }: Secret, old: Secret): string[] {
  const written = [...data.keys()].filter((key) => data.get(key) !== old.data.get(key));
  return [...written, ...[...old.data.keys()].filter((key) => !data.has(key))];
}

function limited({ changes, added, othersBy }: ChangeRecord, keys: number): ChangeRecord {
  const newestFirst = [...changes].sort(([, one], [, other]) => other - one);
  const [, newestDropped = othersBy] = newestFirst[keys] ?? [];
  return { changes: new Map(newestFirst.slice(0, keys)), added, othersBy: Math.max(othersBy, newestDropped) };
}

/** The texts that the annotation may get, the best first. */
function recordsFor(secret: Secret, old: Secret | undefined, now: number): string[] {
  // A Secret that is restored from a backup keeps its record.
  if (!old) {
    const given = changeRecordOf(secret.metadata) && secret.metadata.annotations.get(CHANGE_RECORD);
    return [given ?? textOfRecord({ changes: new Map(), othersBy: now })];
  }
  const keys = changedKeys(secret, old);
  if (keys.length === 0) return [old.metadata.annotations.get(CHANGE_RECORD) ?? []].flat();
  const before = changeRecordOf(old.metadata);
  const changes = new Map([...(before?.changes ?? []), ...keys.map((key) => [key, now] as const)]);
  const added = new Set(before?.added);
  for (const key of keys) {
    if (old.data.get(key)) added.delete(key);
    else added.add(key);
  }
  const record = { changes, added, othersBy: before?.othersBy ?? lastWriteOf(old.metadata) ?? now };
  return [MAX_RECORDED_KEYS, 0].map((most) => textOfRecord(limited(record, most)));
}

/** `reserved`: the bytes by which other patches make the annotations longer. */
export function recordPatch(secret: Secret, old: Secret | undefined, now: number, reserved = 0): Patch {
  if (secret.type === HELM_RELEASE_TYPE) return [];
  const { annotations } = secret.metadata;
  const value = recordsFor(secret, old, now).find((text) => annotationsFit(annotations, CHANGE_RECORD, text, reserved));
  if (value === annotations.get(CHANGE_RECORD)) return [];
  if (value === undefined) return [{ op: 'remove', path: POINTER }];
  return annotations.size === 0
    ? [{ op: 'add', path: '/metadata/annotations', value: { [CHANGE_RECORD]: value } }]
    : [{ op: 'add', path: POINTER, value }];
}

/** `recordPatch` in CEL. */
export const NEEDS_RECORDING: Cel = and(
  slot('recordsChanges'),
  `object.type != ${constant(HELM_RELEASE_TYPE)}`,
  or(
    IS_CREATE,
    'object.?data.orValue({}) != oldObject.?data.orValue({})',
    `${entryText('object', 'annotations', CHANGE_RECORD)} != ${entryText('oldObject', 'annotations', CHANGE_RECORD)}`,
  ),
);
