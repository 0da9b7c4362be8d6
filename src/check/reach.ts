// An old breach of a requirement can grow without another finding: by a key, a store, or one more cluster.

import type { Way } from '../inventory/kustomize-route.ts';
import { type Fields, fieldsAt, isFields } from '../text/fields.ts';
import { wordList } from '../text/words.ts';
import { fingerprintOf } from '../values/fingerprint.ts';

/** The fields in which the objects of the known tools have their values, or say where those come from. */
const FIELDS_OF_SOURCES = wordList('encryptedData data dataFrom secretStoreRef mount path');

const itemsOf = (value: unknown): unknown[] => (isFields(value) ? Object.entries(value) : [value ?? []].flat());

/**
 * A fingerprint for each thing that an object brings into a namespace, for each of the `amount` of ways on which it gets
 * there, and for its being built or applied at all.
 */
export function reachOf(object: unknown, amount: number, ways: readonly Way[] = []): string[] {
  const spec: Fields = { ...fieldsAt(object, 'spec'), ...fieldsAt(object, 'spec', 'externalSecretSpec') };
  const sources = FIELDS_OF_SOURCES.flatMap((field) => itemsOf(spec[field]).map((item) => [field, item]));
  const stages = (['root', 'applier'] as const).filter((stage) => ways.some((way) => way[stage]));
  return [...sources, ...stages, ...Array.from({ length: amount }).keys()].map((part) =>
    fingerprintOf(JSON.stringify(part)),
  );
}
