import { and, constant, or } from '../cel/expression.ts';
import { entryText, IS_CREATE } from '../cel/request.ts';
import { type Secret, TOKEN_ACCOUNT, TOKEN_TYPE } from '../kinds/secret.ts';
import { admissionRule, type Violation } from './rule.ts';
import type { SecretWrite } from './subject.ts';

type Case = Pick<Violation, 'cause' | 'variant'>;

/** Kubernetes fills in and labels tokens by updates of its own, which must pass. */
function reminting(secret: Secret, old: Secret): Case | undefined {
  if (secret.metadata.annotations.get(TOKEN_ACCOUNT) !== old.metadata.annotations.get(TOKEN_ACCOUNT)) {
    return {
      variant: 'other account',
      cause:
        'this update points a legacy token at another service account, which would mint a token that never expires.',
    };
  }
  if (old.data.get('token') && !secret.data.get('token')) {
    return {
      variant: 'cleared',
      cause: 'this update clears a legacy token, which would mint a new one that never expires.',
    };
  }
  return undefined;
}

function minting({ place, secret }: SecretWrite): string {
  const cause = 'it is a legacy service account token, which never expires.';
  if (place !== 'audit') return cause;
  const lastUsed = lastUsedOn(secret);
  const invalidSince = dayLabelled(secret, 'kubernetes.io/legacy-token-invalid-since');
  // The API server notes a try with an invalidated token as a use, and refuses it.
  const tries =
    lastUsed !== undefined && lastUsed >= (invalidSince ?? '')
      ? `Something still tries it, last on ${lastUsed}, and is refused.`
      : 'Nothing has tried it since, so it can be deleted.';
  if (invalidSince !== undefined)
    return `it is a dead legacy token: Kubernetes invalidated it on ${invalidSince}. ${tries}`;
  return `${cause} ${lastUsed ? `Last used ${lastUsed}.` : 'No use is recorded, so it can go first.'}`;
}

/** `2027-01-15` */
const DAY_LABEL = /^\d{4}-\d\d-\d\d$/;

function dayLabelled({ metadata }: Secret, label: string): string | undefined {
  return DAY_LABEL.exec(metadata.labels.get(label) ?? '')?.[0];
}

export const lastUsedOn = (secret: Secret): string | undefined =>
  dayLabelled(secret, 'kubernetes.io/legacy-token-last-used');

const IS_TOKEN = `object.type == ${constant(TOKEN_TYPE)}`;
const CHANGES_ACCOUNT = `${entryText('object', 'annotations', TOKEN_ACCOUNT)} != ${entryText('oldObject', 'annotations', TOKEN_ACCOUNT)}`;
const CLEARS_TOKEN = and('object.?data.?token.orValue("") == ""', 'oldObject.?data.?token.orValue("") != ""');

export const legacyToken = admissionRule({
  id: 'legacy-token',
  defaultAction: 'deny',
  places: ['admission', 'check', 'audit'],
  takes: ['write'],
  selectors: ['users', 'groups', 'serviceAccounts'],
  summary: 'a service-account-token Secret is created, or an update would mint a new token',
  explanation: `A Secret of type kubernetes.io/service-account-token holds a credential that never expires and is bound
to nothing. Existing tokens keep working; only minting a new one is refused.

Use "kubectl create token" or a projected volume. For a tool that still needs one, turn on its preset or add an
allowlist entry with serviceAccounts.`,
  filter: { writes: and(IS_TOKEN, or(IS_CREATE, CHANGES_ACCOUNT, CLEARS_TOKEN)), creates: IS_TOKEN, failsClosed: true },
  example: { applied: { type: TOKEN_TYPE, metadata: { annotations: { [TOKEN_ACCOUNT]: 'default' } } } },
  check(subject) {
    if (subject.secret.type !== TOKEN_TYPE) return [];
    const found =
      subject.old?.type === TOKEN_TYPE ? reminting(subject.secret, subject.old) : { cause: minting(subject) };
    if (found === undefined) return [];
    return [
      {
        ...found,
        fix: 'Use "kubectl create token" or a projected volume, or add a preset or an allowlist entry.',
        brief: 'is a legacy token; use "kubectl create token"',
        path: ['type'],
      },
    ];
  },
});
