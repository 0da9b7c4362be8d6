import { and, type Cel, not, or, slot } from '../cel/expression.ts';
import { firstMatch, GROUPS, IS_CREATE, IS_UPDATE, STORED_NAMESPACE, USERNAME } from '../cel/request.ts';
import { storedNameMatches } from '../kinds/protection.ts';
import { protectedSecret } from '../rules/protected-secret.ts';
import { IS_CANARY } from './canary.ts';

export interface DeletionPolicy {
  /** One variable for each part of a list, which is how a list of any length fits. `@part@` is that part. */
  readonly lists: Record<'listed' | 'modes' | 'exempt', Cel>;
  readonly validations: readonly { expression: Cel; message: string; reason: 'Forbidden' }[];
}

/** What the policy says to `doctor`'s dry run, which is the only create that it is shown. */
const POLICY_CANARY_NOTICE = '[canary] the deletion policy has policy';

/** The digest of the policy that a deletion policy was built from, as its answer to that dry run gives it. */
export const digestBehind = (answer = ''): string | undefined => answer.split(`${POLICY_CANARY_NOTICE} `)[1];

const ENFORCES = `${slot('modes')}.filter(found, found != "")[0].endsWith("/")`;
const IS_EXEMPT = `${slot('exempt')}.exists(exempt, exempt)`;

/** CEL has no clock, so an allowlist entry never lapses here. */
const ENTRY_MATCHES = and(
  storedNameMatches('entry.object'),
  `${USERNAME}.matches(entry.user)`,
  or('entry.group == ""', `${GROUPS}.exists(group, group.matches(entry.group))`),
);

/** The ValidatingAdmissionPolicy that keeps a protected Secret with no webhook at all. */
export function deletionPolicy(): DeletionPolicy {
  const { id, filter } = protectedSecret;
  const refusals = (filter?.refusals ?? []).map(({ when, message }) => ({
    when: and(IS_UPDATE, when, ENFORCES, not(IS_EXEMPT)),
    message: `[${id}] ${message} See: secretgate rules ${id}`,
  }));
  const canary = { when: and(IS_CREATE, IS_CANARY), message: `${POLICY_CANARY_NOTICE} ${slot('policyDigest')}` };
  return {
    lists: {
      listed: storedNameMatches(slot('part')),
      modes: firstMatch(STORED_NAMESPACE, slot('part')),
      exempt: `${slot('part')}.exists(entry, ${ENTRY_MATCHES})`,
    },
    // Forbidden is a 403. The default, Invalid, is the 422 on which forcing tools delete.
    validations: [...refusals, canary].map(({ when, message }) => ({
      expression: not(when),
      message,
      reason: 'Forbidden',
    })),
  };
}
