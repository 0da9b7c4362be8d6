import { hasPlaceholder } from '../objects/placeholder.ts';
import { valueOf } from '../objects/secret.ts';
import { named } from '../text.ts';
import { writerOf } from './gitops-writer.ts';
import type { Rule } from './rule.ts';

export const unresolvedPlaceholder: Rule = {
  id: 'unresolved-placeholder',
  defaultAction: 'warn',
  places: ['admission', 'audit'],
  selectors: ['users', 'groups', 'keys'],
  summary: 'a GitOps source stores a value that is still ciphertext or a placeholder',
  explanation: `When SOPS, argocd-vault-plugin, vals or variable substitution does not run, the sync succeeds and the
application gets the placeholder as its password.

Check the decryption, plugin or substitution settings of the app, then sync again.`,
  check(subject) {
    if (subject.type !== 'write' || !subject.gitops) return undefined;
    const keys = subject.gitops.keys.filter((key) => hasPlaceholder(valueOf(subject.secret, key)));
    if (keys.length === 0) return undefined;
    return {
      keys,
      cause: `${writerOf(subject)} stores ciphertext or a placeholder in ${named('key', keys)}.`,
      fix: 'Check that its decryption, plugin or substitution ran, then sync again.',
      brief: 'holds a placeholder; check its decryption',
    };
  },
};
