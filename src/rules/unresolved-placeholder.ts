import { toBase64, valueOf } from '../kinds/secret.ts';
import { namedKeys } from '../values/naming.ts';
import { isUnresolved } from '../values/placeholder.ts';
import { GITOPS_FILTER, writerOf } from './gitops-writer.ts';
import { aboutKeys, admissionRule } from './rule.ts';

export const unresolvedPlaceholder = admissionRule({
  id: 'unresolved-placeholder',
  defaultAction: 'warn',
  places: ['admission', 'audit'],
  takes: ['write'],
  selectors: ['users', 'groups', 'keys'],
  summary: 'a GitOps source stores a value that is still ciphertext or a placeholder',
  explanation: `When SOPS, argocd-vault-plugin, vals or variable substitution does not run, the sync succeeds and the
application gets the placeholder as its password.

Check the decryption, plugin or substitution settings of the app, then sync again.`,
  filter: GITOPS_FILTER,
  example: { fieldManager: 'argocd-controller', applied: { data: { password: toBase64('${PASSWORD}') } } },
  check(subject) {
    const unresolved = subject.gitops?.keys.filter((key) => isUnresolved(valueOf(subject.secret, key))) ?? [];
    return aboutKeys(unresolved, (keys) => ({
      cause: `${writerOf(subject)} stores ciphertext or a placeholder in ${namedKeys(keys)}.`,
      fix: 'Check that its decryption, plugin or substitution ran, then sync again.',
      brief: 'holds a placeholder; check its decryption',
    }));
  },
});
