import type { InventoriedSecret } from '../inventory/inventoried-secret.ts';
import { Inventory } from '../inventory/inventory.ts';
import type { Referrer } from '../inventory/referrer.ts';
import type { Reference } from '../kinds/kind.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { SECRET } from '../kinds/secret.ts';
import { groupBy } from '../text/groups.ts';
import { TOOL_KINDS } from '../tools/index.ts';
import { namedKeys, namedSecrets, quoteName, showObjectName } from '../values/naming.ts';
import { isComposed } from '../values/placeholder.ts';
import { offlineRule, type Violation } from './rule.ts';
import type { ReferrerSubject } from './subject.ts';

/** Files show all the keys of a Secret only if each definition has all its own, one is no patch, and nothing else writes into it. */
function filesShowAllKeys(inventory: Inventory, secret: ObjectName): boolean {
  const definitions = inventory.index.definitionsOf(secret);
  if (inventory.producersOf(secret).length > 0 || inventory.builds.generates(secret.name)) return false;
  const isPatch = ({ file }: InventoriedSecret): boolean => inventory.builds.leavesOut(file);
  return definitions.every(({ hasAllKeys }) => hasAllKeys) && !definitions.every(isPatch);
}

/** Undefined if the Secret is not there, or if not all of its keys are known. */
function knownKeys({ referrer, inventory, place }: ReferrerSubject, name: string): ReadonlySet<string> | undefined {
  const secret = { namespace: referrer.metadata.namespace, name };
  const definitions = inventory.index.definitionsOf(secret);
  if (definitions.length === 0 || (place === 'check' && !filesShowAllKeys(inventory, secret))) return undefined;
  const keys = definitions.flatMap((definition) => definition.keys);
  return keys.some(isComposed) ? undefined : new Set(keys);
}

/** A CSI driver makes such a Secret as the Pod starts. Where its objects could not be read, it may. */
function mayComeWithPod({ referrer, inventory }: ReferrerSubject, producers: readonly Referrer[]): boolean {
  return (referrer.mounts ?? []).some((mount) => {
    const isUnread = TOOL_KINDS.some((kind) => kind.name === mount.kind && !inventory.isComplete(kind));
    return isUnread || producers.some(({ kind, metadata }) => kind.name === mount.kind && metadata.name === mount.name);
  });
}

/** Whether the cluster is known to have no Secret that a reference could mean. */
function isAbsent(
  { inventory, place, metadata }: ReferrerSubject,
  { name, namespace = metadata.namespace, anywhere }: Reference,
): boolean {
  if (place === 'check' || !inventory.isComplete(SECRET) || name.startsWith('sh.helm.release.')) return false;
  if (anywhere) return inventory.namespace === undefined && inventory.index.named(name).length === 0;
  return (inventory.namespace ?? namespace) === namespace && !inventory.secret({ namespace, name });
}

function absenceOf(subject: ReferrerSubject, reference: Reference): Violation[] {
  const { name, namespace = subject.metadata.namespace, required } = reference;
  const producers = subject.inventory.producersOf({ namespace, name });
  if (!isAbsent(subject, reference) || mayComeWithPod(subject, producers)) return [];
  const [producer] = producers;
  const otherwise = required
    ? 'Create the Secret, correct the name, or mark the reference optional.'
    : 'Create the Secret, or correct the name.';
  const isAtHome = namespace === subject.metadata.namespace;
  const title = isAtHome ? namedSecrets([name]) : `Secret ${showObjectName({ namespace, name })}`;
  return [
    {
      secrets: isAtHome ? [name] : [],
      absent: { namespace, name },
      variant: isAtHome ? undefined : `${namespace}/${name}`,
      cause: `it needs ${title}, which does not exist, so ${required ? 'its next start will fail' : 'it cannot serve that certificate'}.`,
      fix: producer ? `See why ${producer.kind.name} ${quoteName(producer.metadata.name)} has not made it.` : otherwise,
    },
  ];
}

function faultOf(subject: ReferrerSubject, references: readonly Reference[]): Violation[] {
  const [first] = references;
  if (!first) return [];
  const { name } = first;
  const has = first.required ? knownKeys(subject, name) : undefined;
  if (!has) return absenceOf(subject, first);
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
  summary: 'a workload, an Ingress or a Gateway needs a Secret or key that does not exist',
  explanation: `Running containers keep what they have, so this shows only at the next start: on a new node, at a CronJob's
next run, or when a workload is scaled up from zero. References with optional: true are quiet, and so are pull Secrets,
without which a Pod may still start, and a Secret that the Pod's own CSI volume makes. An Ingress or a Gateway without its
Secret serves another certificate, or none. In files, only a key is reported, and only if the same input defines its Secret in full.

Create the Secret or key, or correct the name.`,
  check(subject) {
    const { starts, references } = subject.referrer;
    const needed = references.filter(
      ({ required, expected, name }) => (starts ? required : expected) && !isComposed(name),
    );
    const bySecret = groupBy(needed, ({ namespace = subject.metadata.namespace, name }) => `${namespace}/${name}`);
    return [...bySecret.values()].flatMap((same) => faultOf(subject, same));
  },
});
