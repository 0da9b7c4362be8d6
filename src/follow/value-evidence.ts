// What `--old-value` adds to a rotation: where the old value still stands, and who has the present one unmarked.

import type { InventoriedSecret } from '../inventory/inventoried-secret.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { ValuePlace } from '../inventory/value-place.ts';
import { CONFIG_MAP } from '../kinds/config-map.ts';
import type { KindName } from '../kinds/kind.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { SECRET, type Secret } from '../kinds/secret.ts';
import type { Step } from '../report/rotation-steps.ts';
import type { SurveyTarget } from '../survey/sweep.ts';
import { type FoundPlace, searchValues } from '../survey/value-search.ts';
import { groupBy } from '../text/groups.ts';
import { qualifiedName } from '../text/words.ts';
import { hintOf } from '../values/credential-name.ts';
import { isCredential } from '../values/credential.ts';
import { formsInside, formsOfCredential } from '../values/sought-forms.ts';
import { matchesOnlyWhole } from '../values/value-finder.ts';
import { valuesOfKey } from './locate.ts';
import { type RotationQuestion, isAssumed } from './question.ts';

const [OLD, PRESENT] = ['old', 'present'];

/** The credentials under the keys in question, or without those under any key. */
export function presentValuesOf(secret: Secret, keys: readonly string[] | undefined): Buffer[] {
  const hasCredential = (key: string): boolean => isCredential(key, Buffer.from(secret.data.get(key) ?? '', 'base64'));
  return (keys ?? [...secret.data.keys()].filter(hasCredential)).flatMap((key) => valuesOfKey(secret, key));
}

export interface ValueEvidence {
  readonly steps: readonly Step[];
  /** The Secrets that hold either value, with the keys under which they do. */
  readonly holders: readonly { readonly secret: ObjectName; readonly keys: readonly string[] }[];
  /** The same for ConfigMaps. */
  readonly configMaps: readonly {
    readonly inventory: Inventory;
    readonly secret: InventoriedSecret;
    readonly keys: readonly string[];
  }[];
  /** Where the old value stands and no container reads it. */
  readonly remnants: readonly ValuePlace[];
  readonly notes: readonly string[];
}

export const NO_VALUE_EVIDENCE: ValueEvidence = { steps: [], holders: [], configMaps: [], remnants: [], notes: [] };

function holdersOfKind(kind: KindName, places: readonly FoundPlace[]): ValueEvidence['holders'] {
  const own = places.filter(({ place }) => place.kind === kind.name && place.part === 'key');
  return [...groupBy(own, ({ object }) => qualifiedName(object)).values()].flatMap(([first, ...rest]) =>
    first ? [{ secret: first.object, keys: [...new Set([first, ...rest].map(({ key }) => key))] }] : [],
  );
}

export function holdersAmong(
  places: readonly FoundPlace[],
  configMaps: Inventory,
): Pick<ValueEvidence, 'holders' | 'configMaps'> {
  return {
    holders: holdersOfKind(SECRET, places),
    configMaps: holdersOfKind(CONFIG_MAP, places).flatMap(({ secret: name, keys }) => {
      const secret = configMaps.secret(name);
      return secret ? [{ inventory: configMaps, secret, keys }] : [];
    }),
  };
}

/** Of the credentials inside an old URL or file, those that are still in use were not meant, unless they all are. */
function rotatedInside(oldValue: Buffer, present: readonly Buffer[]): Buffer[] {
  const inside = formsInside('', oldValue);
  const gone = inside.filter((forms) => !forms.some((form) => present.some((one) => one.equals(form))));
  return (gone.length > 0 ? gone : inside).flat();
}

export async function valueEvidence(
  target: SurveyTarget,
  question: RotationQuestion,
  oldValue: Buffer,
  present: readonly Buffer[],
): Promise<ValueEvidence> {
  const replaced = rotatedInside(oldValue, present);
  const sought = [
    ...[...formsOfCredential(oldValue), ...replaced].map((bytes) => ({ id: OLD, bytes })),
    ...present.map((bytes) => ({
      id: PRESENT,
      bytes,
      hidesShorter: [oldValue, ...replaced].some((old) => hasGrownFrom(old, bytes)),
    })),
  ];
  const { found, notSearched, notes, configMaps } = await searchValues({ ...target, namespace: undefined }, sought);
  const isVouchedFor = ({ place, object }: FoundPlace): boolean =>
    isAssumed(question, place.kind, object) &&
    !(place.kind === SECRET.name && qualifiedName(object) === qualifiedName(question.secret));
  // A weak password may equal a user name, which opens no door.
  const isName = ({ key }: FoundPlace): boolean => matchesOnlyWhole(oldValue) && hintOf(key) === 'plain';
  const old = (found.get(OLD) ?? []).filter((one) => !isName(one) || one.place.match === 'inside');
  const standing = old.filter(({ place }) => !place.isRemnant);
  const holding = [...standing, ...(found.get(PRESENT) ?? [])].filter((one) => !isVouchedFor(one));
  const steps: Step[] = [
    ...standing.map((one): Step =>
      isVouchedFor(one)
        ? { type: 'assumed', verdict: 'complete', object: one.place }
        : { type: 'old value', verdict: 'behind', place: one.place },
    ),
    ...notSearched.map((unchecked): Step => ({ type: 'not searched', verdict: 'unknown', unchecked })),
  ];
  return {
    steps: steps.length > 0 ? steps : [{ type: 'old value gone', verdict: 'complete' }],
    ...holdersAmong(holding, configMaps),
    remnants: old.filter(({ place }) => place.isRemnant).map(({ place }) => place),
    notes,
  };
}

/** Whether a password is the old one with a few characters more. A URL or a file that still has the old one in it is not. */
function hasGrownFrom(old: Buffer, present: Buffer): boolean {
  const added = present.toString().trim().replace(old.toString().trim(), '');
  return /^[-\w.!]{1,8}$/.test(added);
}
