import { named } from '../text.ts';
import { GITOPS_SELECTORS, writerOf } from './gitops-writer.ts';
import type { Rule } from './rule.ts';

export const gitopsStringData: Rule = {
  id: 'gitops-string-data',
  defaultAction: 'deny',
  places: ['admission', 'check', 'audit'],
  selectors: GITOPS_SELECTORS,
  summary: 'a GitOps source writes a value given as stringData',
  explanation: `A value under stringData in a synced manifest is nearly always plain text in Git. A key that is later
removed from stringData also stays live in the Secret.

The API server folds stringData into data before any webhook runs, so this rule reads the traces that applying
leaves: the last-applied annotation and managedFields. Create, replace, patch and Helm 3 leave none; to refuse
those too, set gitops-inline-data to deny.

Rotate the value if it is in Git, then deliver it with an ExternalSecret or SealedSecret. If it is no credential,
add an allowlist entry that lists its keys.`,
  check(subject) {
    if (subject.type !== 'write' || !subject.gitops) return undefined;
    const { stringDataKeys } = subject.gitops;
    const keys = subject.gitops.keys.filter((key) => stringDataKeys.has(key));
    if (keys.length === 0) return undefined;
    return {
      keys,
      cause: `${writerOf(subject)} sets ${named('key', keys)} through stringData.`,
      fix: `If ${keys.length === 1 ? 'that value is in Git, rotate it' : 'those values are in Git, rotate them'}. Use an ExternalSecret or SealedSecret, or add an allowlist entry.`,
      brief: 'has GitOps stringData; seal it or allowlist it',
    };
  },
};
