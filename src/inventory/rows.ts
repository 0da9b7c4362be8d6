import type { ObjectName } from '../kinds/metadata.ts';
import type { Protection } from '../kinds/protection.ts';
import { groupBy } from '../text/groups.ts';
import { timeOf } from '../text/time.ts';
import { showKey, showName } from '../values/names.ts';
import { changedAt } from './changes.ts';
import type { InventoriedSecret } from './inventoried-secret.ts';
import type { Inventory } from './inventory.ts';
import type { Origin } from './origin.ts';
import { describeCompliance } from './requirement-wording.ts';
import type { Compliance } from './requirements.ts';
import { fullOriginOf, type User, usersOf } from './users.ts';

/** One Secret, as `inventory` and `explain` show it. */
export interface SecretRow extends ObjectName {
  readonly type: string;
  readonly origin: Origin;
  readonly keys: readonly string[];
  readonly createdAt: string | null;
  /** The values changed no later than this. */
  readonly changedAt: string | null;
  readonly expiresAt: string | null;
  /** `unknown`: nothing on the Secret protects it, and the policy, which may, could not be read. */
  readonly protection: Protection | 'unknown' | null;
  readonly users: readonly User[];
  readonly possibleUsers: readonly User[];
  /** How a program may find it without a reference. */
  readonly foundBy: string | null;
  /** Null where no requirement applies. */
  readonly requirements: { readonly standing: Compliance['standing']; readonly reason: string } | null;
}

export const timeOrNull = (instant: number | undefined): string | null =>
  instant === undefined ? null : timeOf(instant);

export function rowOf(
  inventory: Inventory,
  secret: InventoriedSecret,
  isPolicyKnown: boolean,
  compliance?: Compliance,
): SecretRow {
  const users = usersOf(inventory, secret);
  return {
    namespace: secret.namespace,
    name: showName(secret.name),
    type: secret.type,
    origin: fullOriginOf(inventory, secret),
    keys: secret.keys.map(showKey),
    createdAt: timeOrNull(secret.createdAt),
    changedAt: timeOrNull(changedAt(secret)),
    expiresAt: timeOrNull(secret.expiresAt),
    protection: secret.protection ?? (isPolicyKnown ? null : 'unknown'),
    users: users.filter(({ sure }) => sure),
    possibleUsers: users.filter(({ sure }) => !sure),
    foundBy: secret.foundBy ?? (inventory.readsSecrets(secret.release) ? 'a role of its release' : null),
    requirements: compliance ? { standing: compliance.standing, reason: describeCompliance(compliance) } : null,
  };
}

/** How many Secrets each type of origin has, the commonest first. */
export function totalsOf(rows: readonly SecretRow[]): Record<string, number> {
  const totals = [...groupBy(rows, ({ origin }) => origin.type)].map(([type, same]) => [type, same.length] as const);
  return Object.fromEntries(totals.sort(([, one], [, other]) => other - one));
}

/** How many Secrets have each standing. Undefined if no requirement applies to any. */
export function standingsOf(rows: readonly SecretRow[]): Record<Compliance['standing'], number> | undefined {
  if (rows.every(({ requirements }) => requirements === null)) return undefined;
  const totals = { met: 0, 'not met': 0, 'not proved': 0 };
  for (const { requirements } of rows) if (requirements) totals[requirements.standing]++;
  return totals;
}
