import type { PolicyOrigin } from '../policy/origin.ts';

export type Allowed =
  | 'not protected'
  | 'not installed'
  | 'not selected'
  | 'warn mode'
  | 'rule does not deny'
  | 'allowlisted'
  | 'already deleting';
export type Undecided = 'policy unreadable' | 'installation unreadable' | 'filter outdated';

export interface DeletionRefusal {
  readonly verdict: 'refused';
  /** An allowlist entry lets some users or groups delete it. */
  readonly exemptsSome: boolean;
  /** The deletion policy is off, so nothing refuses while no replica is up. */
  readonly needsReplica?: boolean;
  /** The webhook is not asked, and only the deletion policy refuses. */
  readonly withoutWebhook?: boolean;
  readonly hasLapsedEntry: boolean;
}

/** What secretgate would say to the deletion of a Secret. */
export type DeletionVerdict =
  | DeletionRefusal
  | { readonly verdict: 'allowed'; readonly reason: Allowed }
  | { readonly verdict: 'unknown'; readonly reason: Undecided };

const WHY: Record<Allowed | Undecided, string> = {
  'not protected': 'it is not protected',
  'not installed': 'it is not installed',
  'not selected': "the chart's namespaceSelector or objectSelector leaves this Secret out",
  'warn mode': 'this namespace is in warn mode',
  'rule does not deny': 'the rule protected-secret is not set to deny',
  allowlisted: 'an allowlist entry exempts this Secret',
  'already deleting': 'its deletion has begun, and only finalizers hold it up',
  'policy unreadable': 'the installed policy was not read',
  'installation unreadable': 'its configuration, or the labels of the namespace, could not be read',
  'filter outdated': 'the policy was changed without the chart; run "secretgate doctor"',
};

export function describeDeletionVerdict(verdict: DeletionVerdict, policy: PolicyOrigin): string {
  const subject = policy.source === 'file' ? 'Under that policy, the webhook' : 'The webhook';
  switch (verdict.verdict) {
    case 'refused': {
      const replica = verdict.needsReplica ? ' while a replica is up' : '';
      const exempt = verdict.exemptsSome ? ', except to the users or groups that an allowlist entry names' : '';
      return `${verdict.withoutWebhook ? 'The deletion policy' : subject} would refuse it${replica}${exempt}.`;
    }
    case 'allowed':
      return `${subject} would not stop it: ${WHY[verdict.reason]}.`;
    case 'unknown':
      return `Cannot tell whether the webhook would stop it: ${WHY[verdict.reason]}.`;
  }
}
