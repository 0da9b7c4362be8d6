// What became of a value that a HelmRelease or a Kustomization took in. It may stand in anything that they apply, and in
// whatever that applies in turn, so the present value is sought there.

import type { Referrer } from '../inventory/referrer.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { type Secret, valueOf } from '../kinds/secret.ts';
import type { Step } from '../report/rotation-steps.ts';
import type { SurveyTarget } from '../survey/sweep.ts';
import { type FoundPlace, searchValues } from '../survey/value-search.ts';
import { groupBy } from '../text/groups.ts';
import { qualifiedName } from '../text/words.ts';
import { parseYaml } from '../yaml/parse.ts';
import { keepersOf } from './holders.ts';
import { valuesOfKey } from './locate.ts';
import { type RotationQuestion, type Holder, isAssumed } from './question.ts';
import { type ValueEvidence, NO_VALUE_EVIDENCE, holdersAmong } from './value-evidence.ts';

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** A key of `valuesFrom` is a whole file, any value of which may be the credential. */
function valuesTakenFrom(secret: Secret, key: string): Buffer[] {
  const text = valueOf(secret, key);
  try {
    const inFile = text.includes(': ') ? parseYaml(text).flatMap(({ value }) => textsIn(value)) : [];
    return [...valuesOfKey(secret, key), ...inFile.map((one) => Buffer.from(one))];
  } catch {
    return valuesOfKey(secret, key);
  }
}

const idOf = (kind: string, object: ObjectName): string => `${kind} ${qualifiedName(object)}`;

/** The places that some objects have applied, directly or through one another. */
function appliedBy(keepers: readonly Referrer[], places: readonly FoundPlace[]): FoundPlace[] {
  const byApplier = groupBy(places, ({ renderedBy }) => (renderedBy ? idOf(renderedBy.kind, renderedBy) : ''));
  const appliers = new Set(keepers.map(({ kind, metadata }) => idOf(kind.name, metadata)));
  // A set is gone through to its end, however it grows.
  for (const applier of appliers)
    for (const { place, object } of byApplier.get(applier) ?? []) appliers.add(idOf(place.kind, object));
  return [...appliers].flatMap((applier) => byApplier.get(applier) ?? []);
}

function stepsOf(places: readonly FoundPlace[]): Step[] {
  return [...groupBy(places, ({ place, object }) => idOf(place.kind, object)).values()].flatMap((same): Step[] => {
    const [first] = same;
    const pods = [...new Set(same.flatMap(({ podsWithout }) => podsWithout))];
    if (!first || (!first.isUnapplied && pods.length === 0)) return [];
    return [
      { type: 'not applied', verdict: 'behind', holder: first.place, pods: first.isUnapplied ? undefined : pods },
    ];
  });
}

export async function appliedEvidence(
  target: SurveyTarget,
  question: RotationQuestion,
  holders: readonly Holder[],
): Promise<ValueEvidence> {
  const keepersIn = (holder: Holder): Referrer[] =>
    keepersOf(holder).filter(({ kind, metadata }) => !isAssumed(question, kind.name, metadata));
  const taken = holders.filter((holder) => keepersIn(holder).length > 0);
  if (taken.length === 0) return NO_VALUE_EVIDENCE;
  const values = taken.flatMap(({ survey: { stored }, keys }) =>
    (keys ?? [...stored.data.keys()]).flatMap((key) => valuesTakenFrom(stored, key)),
  );
  const { found, notSearched, notes, configMaps } = await searchValues(
    target,
    values.map((bytes, index) => ({ id: String(index), bytes })),
  );
  const standing = [...found.values()]
    .flat()
    .filter(({ place, object }) => !place.isRemnant && !isAssumed(question, place.kind, object));
  const places = appliedBy(taken.flatMap(keepersIn), standing);
  return {
    steps: [
      ...stepsOf(places),
      ...notSearched.map((unchecked): Step => ({ type: 'not searched', verdict: 'unknown', unchecked })),
    ],
    ...holdersAmong(places, configMaps),
    remnants: [],
    notes,
  };
}
