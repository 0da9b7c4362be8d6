import { type InventoriedSecret, Inventory } from '../inventory/inventory.ts';
import type { Reference } from '../kinds/kind.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { SECRET } from '../kinds/secret.ts';
import { groupBy } from '../text/groups.ts';
import { namedKeys, namedSecrets, quoteName } from '../values/naming.ts';
import { isComposed } from '../values/placeholder.ts';
import { offlineRule, type Violation } from './rule.ts';
import type { ReferrerSubject } from './subject.ts';

/** Files show all the keys of a Secret only if each definition has all its own, one is no patch, and nothing else writes into it. */
function filesShowAllKeys(inventory: Inventory, secret: ObjectName): boolean {
  const definitions = inventory.definitionsOf(secret);
  if (inventory.producersOf(secret).length > 0 || inventory.builds.generates(secret.name)) return false;
  const isPatch = ({ file }: InventoriedSecret): boolean => inventory.builds.leavesOut(file);
  return definitions.every(({ hasAllKeys }) => hasAllKeys) && !definitions.every(isPatch);
}

/** Undefined if the Secret is not there, or if not all of its keys are known. */
function knownKeys({ referrer, inventory, place }: ReferrerSubject, name: string): ReadonlySet<string> | undefined {
  const secret = { namespace: referrer.metadata.namespace, name };
  const definitions = inventory.definitionsOf(secret);
  if (definitions.length === 0 || (place === 'check' && !filesShowAllKeys(inventory, secret))) return undefined;
  const keys = definitions.flatMap((definition) => definition.keys);
  return keys.some(isComposed) ? undefined : new Set(keys);
}

function faultOf(subject: ReferrerSubject, name: string, references: readonly Reference[]): Violation[] {
  const has = knownKeys(subject, name);
  if (!has) {
    if (subject.place === 'check' || !subject.inventory.isComplete(SECRET) || name.startsWith('sh.helm.release.'))
      return [];
    const [producer] = subject.inventory.producersOf({ namespace: subject.metadata.namespace, name });
    const fix = producer
      ? `See why ${producer.kind.name} ${quoteName(producer.metadata.name)} has not made it.`
      : 'Create the Secret, correct the name, or mark the reference optional.';
    return [
      {
        secrets: [name],
        cause: `it needs ${namedSecrets([name])}, which does not exist, so its next start will fail.`,
        fix,
      },
    ];
  }
  const lacking = ({ keys = [] }: Reference): string[] => keys.filter((key) => !has.has(key) && !isComposed(key));
  const keys = [...new Set(references.flatMap(lacking))];
  if (keys.length === 0) return [];
  return [
    {
      path: references.find((reference) => lacking(reference).length > 0)?.path,
      secrets: [name],
      keys,
      cause: `it needs ${namedKeys(keys)}, which ${namedSecrets([name])} does not have, so its next start will fail.`,
      fix: 'Add the key, correct its name, or mark the reference optional.',
    },
  ];
}

export const secretMissing = offlineRule({
  id: 'secret-missing',
  defaultAction: 'warn',
  places: ['check', 'audit'],
  takes: ['referrer'],
  selectors: [],
  summary: 'a workload requires a Secret or key that does not exist',
  explanation: `Running containers keep what they have, so this shows only at the next start: on a new node, at a CronJob's
next run, or when a workload is scaled up from zero. References with optional: true are quiet, and so are pull Secrets,
without which a Pod may still start. In files, only a key is reported, and only if the same input defines its Secret in full.

Create the Secret or key, or correct the name.`,
  check(subject) {
    const { starts, references } = subject.referrer;
    const required = starts ? references.filter((reference) => reference.required && !isComposed(reference.name)) : [];
    return [...groupBy(required, ({ name }) => name)].flatMap(([name, same]) => faultOf(subject, name, same));
  },
});
