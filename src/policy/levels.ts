// A released level never gains a rule or a stronger action: that would refuse writes in clusters whose policy did not change.

import type { Action, Rule, Violation } from '../rules/rule.ts';
import type { Place } from '../rules/subject.ts';

export const LEVELS = ['baseline', 'strict'] as const;
export type Level = (typeof LEVELS)[number];

/** A violation, and the action that the policy wants for it. */
export interface Ruling {
  readonly violation: Violation;
  readonly wanted: Exclude<Action, 'ignore'>;
  /** It is denied only because the level is strict. */
  readonly byStrict?: true;
}

const denied = (violation: Violation): Ruling => ({ violation, wanted: 'deny', byStrict: true });

function denyCredentials(violation: Violation): Ruling[] {
  const { keys = [], credentialKeys = [], wasDecrypted, narrowTo } = violation;
  if (wasDecrypted || credentialKeys.length === 0) return [{ violation, wanted: 'record' }];
  return narrowTo && credentialKeys.length < keys.length ? narrowTo(credentialKeys).map(denied) : [denied(violation)];
}

/** Under `strict`, a stand-in that is deployed in place of a credential counts as one. */
export function asSeenAt<Found extends Violation>(level: Level, violation: Found): Found {
  const { credentialKeys = [], standInKeys = [], narrowTo } = violation;
  if (level !== 'strict' || standInKeys.length === 0) return violation;
  return {
    ...violation,
    credentialKeys: [...credentialKeys, ...standInKeys],
    narrowTo: narrowTo && ((keys) => narrowTo(keys).map((narrower) => asSeenAt(level, narrower))),
  };
}

/** By rule id. Without an answer, the rule's default action stands. */
const STRICT: Record<string, (violation: Violation, place: Place) => Ruling[] | undefined> = {
  'gitops-inline-data': denyCredentials,
  'plaintext-outside-secret': (violation, place) =>
    place === 'check' && violation.isUnmistakable ? [denied(violation)] : undefined,
  'sops-not-encrypted': (violation) => [denied(violation)],
};

/** The rules that can deny under `strict`, and do not by default. */
export const DENIED_BY_STRICT = Object.keys(STRICT);

/** What a level makes of a violation of a rule for which the policy names no action. */
export function rulingsAt(level: Level, { id, defaultAction }: Rule, violation: Violation, place: Place): Ruling[] {
  return (level === 'strict' ? STRICT[id]?.(violation, place) : undefined) ?? [{ violation, wanted: defaultAction }];
}
