import { named } from '../text.ts';
import { GITOPS_SELECTORS, isBlind, writerOf } from './gitops-writer.ts';
import type { Rule } from './rule.ts';

export const gitopsInlineData: Rule = {
  id: 'gitops-inline-data',
  defaultAction: 'warn',
  places: ['admission', 'audit'],
  selectors: GITOPS_SELECTORS,
  summary: 'a GitOps source writes any other value',
  explanation: `base64 is no protection, and several ways of writing stringData leave no trace. This rule covers each
value from a GitOps source that gitops-string-data and gitops-untraced-value do not. It only warns by default,
because a value that was decrypted or generated on the way looks the same.

Set it to deny to close every traceless path, and allowlist the apps that decrypt.`,
  check(subject) {
    if (subject.type !== 'write' || !subject.gitops || isBlind(subject.gitops.decryption)) return undefined;
    const { stringDataKeys } = subject.gitops;
    const keys = subject.gitops.keys.filter((key) => !stringDataKeys.has(key));
    if (keys.length === 0) return undefined;
    return {
      keys,
      cause: `${writerOf(subject)} writes ${named('key', keys)} inline, and base64 is no protection.`,
      fix: 'If the value is readable in Git, rotate it and use an ExternalSecret or SealedSecret; if not, add an allowlist entry.',
      brief: 'has inline GitOps data; seal it or allowlist it',
    };
  },
};
