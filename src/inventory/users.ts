import type { How, Reference } from '../kinds/kind.ts';
import type { KindAndName, ObjectName } from '../kinds/metadata.ts';
import { groupBy } from '../text/groups.ts';
import { showKey, showName, showRbacName } from '../values/names.ts';
import { placeOf } from '../values/naming.ts';
import type { InventoriedSecret } from './inventoried-secret.ts';
import type { Inventory } from './inventory.ts';
import { type Origin, originFrom } from './origin.ts';
import type { SecretUse, Referrer } from './referrer.ts';

/** An object that uses a Secret. Pods and old revisions count as their workload. */
export interface User extends KindAndName {
  readonly namespace: string;
  readonly sure: boolean;
  /** It cannot start without the Secret. */
  readonly required: boolean;
  readonly uses: readonly UserUse[];
}

export interface UserUse {
  readonly how: How;
  /** The keys that it reads. Without a list, it reads all. */
  readonly keys?: readonly string[];
  readonly container?: string;
  /** Where the name stands, in an object that has no containers. */
  readonly field?: string;
}

export const keysOfReference = ({ keys, subPathKey }: Reference): readonly string[] | undefined =>
  subPathKey === undefined ? keys : [subPathKey];

function isSure({ referrer, reference }: SecretUse): boolean {
  const isPast = referrer.idle === true || referrer.kind.name === 'ControllerRevision';
  return !reference.possible && !isPast && (reference.namespace ?? referrer.metadata.namespace) !== '';
}

function merged(uses: readonly SecretUse[]): UserUse[] {
  const groups = groupBy(
    uses.map(({ reference }) => reference),
    ({ how, container }) => `${how} ${container ?? ''}`,
  );
  return [...groups.values()].flatMap(([first, ...rest]) => {
    if (!first) return [];
    const lists = [first, ...rest].map(keysOfReference);
    const keys = lists.includes(undefined) ? undefined : [...new Set(lists.flatMap((list) => list ?? []))].map(showKey);
    const container = first.container ? showName(first.container) : undefined;
    return [
      {
        how: first.how,
        keys,
        container,
        field: first.how === 'field' || first.how === 'mention' ? placeOf(first.path) : undefined,
      },
    ];
  });
}

/** A Secret's users, the sure ones first. What produces the Secret is no user. */
export function usersOf(inventory: Inventory, secret: ObjectName): User[] {
  const all = inventory.usesOf(secret).filter(({ reference }) => reference.how !== 'produces');
  const groups = groupBy(
    all,
    ({ referrer }) => `${referrer.metadata.namespace} ${Object.values(inventory.topOf(referrer)).join(' ')}`,
  );
  const users = [...groups.values()].flatMap((uses): User[] => {
    const [first] = uses;
    if (!first) return [];
    const sure = uses.filter(isSure);
    const { kind, name } = inventory.topOf(first.referrer);
    const required = sure.some(({ reference }) => reference.required);
    return [
      {
        kind: showKey(kind),
        namespace: first.referrer.metadata.namespace,
        name: showRbacName(name),
        sure: sure.length > 0,
        required,
        uses: merged(sure.length > 0 ? sure : uses),
      },
    ];
  });
  return users.sort((one, other) => Number(other.sure) - Number(one.sure));
}

/** Whether nothing that has been seen could want a Secret. */
export function seemsUnused(inventory: Inventory, secret: InventoriedSecret): boolean {
  if (secret.foundBy !== undefined || secret.protection || inventory.readsSecrets(secret.release)) return false;
  return inventory.usesOf(secret).every(({ reference }) => reference.how === 'produces');
}

/** Of several that write into a Secret: the one that owns it, or else one that would make it again. */
export function mainProducerOf(inventory: Inventory, secret: InventoriedSecret): Referrer | undefined {
  const producers = inventory.producersOf(secret);
  const owns = ({ kind, metadata }: Referrer): boolean =>
    secret.owners.some((owner) => owner.kind === kind.name && owner.name === metadata.name);
  return producers.find(owns) ?? producers.find(({ remakes }) => remakes !== 'never') ?? producers[0];
}

export const originOfProduct = ({ kind, metadata, store }: Referrer): Origin => originFrom(kind, metadata.name, store);

/** What produces a Secret knows more than the Secret says. */
export function fullOriginOf(inventory: Inventory, secret: InventoriedSecret): Origin {
  const producer = mainProducerOf(inventory, secret);
  return producer ? originOfProduct(producer) : secret.origin;
}

/** Whether some tool restarts a workload when a Secret of its namespace has changed. */
export function isRestarted(
  inventory: Inventory,
  { kind, metadata, restartTests = [] }: Referrer,
  name: string,
): boolean {
  const secret = { namespace: metadata.namespace, name };
  const marks = inventory.secret(secret)?.marks ?? {};
  const isIt = (target: KindAndName): boolean => target.kind === kind.name && target.name === metadata.name;
  return (
    restartTests.some((test) => test({ name, marks }, (flag) => inventory.hasFlag(flag, metadata.namespace))) ||
    inventory.producersOf(secret).some(({ restarts }) => restarts?.some(isIt))
  );
}
