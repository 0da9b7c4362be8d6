import { describeGap } from '../inventory/requirement-wording.ts';
import { ageGapsOf } from '../inventory/requirements.ts';
import { offlineRule } from './rule.ts';

export const secretTooOld = offlineRule({
  id: 'secret-too-old',
  defaultAction: 'warn',
  ignoresLabels: true,
  places: ['audit'],
  takes: ['inventoried'],
  selectors: ['keys'],
  summary: 'a credential is older than the maxAgeDays of a requirement of the policy',
  explanation: `Only the keys that hold a credential count, so an unchanged user name does not. Kubernetes records when a
manager last wrote, and not what it changed, so a new label can make a value look young. Therefore an old Secret that
has no recorded change is reported as one that may be too old. The policy key "recordChanges" has the webhook keep that record.

Rotate the credential at its origin, and let "secretgate rotation" say when the old one can be revoked.`,
  check: ({ secret, now }, requirements) =>
    ageGapsOf(secret, requirements, now)
      .filter(({ type }) => type === 'old' || type === 'may be old')
      .map((gap) => ({
        variant: gap.type,
        keys: gap.keys,
        cause: `${describeGap(gap)}.`,
        fix: `Rotate it at its origin${gap.type === 'old' ? '' : ', with recordChanges on, so that the change is recorded'}.`,
      })),
});
