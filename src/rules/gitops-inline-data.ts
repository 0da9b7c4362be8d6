import { aboutValues, GITOPS_FILTER, GITOPS_SELECTORS, keysGivenAs, undecrypted, writerOf } from './gitops-writer.ts';
import { aboutKeys, admissionRule } from './rule.ts';

export const gitopsInlineData = admissionRule({
  id: 'gitops-inline-data',
  defaultAction: 'warn',
  places: ['admission', 'audit'],
  takes: ['write'],
  selectors: GITOPS_SELECTORS,
  summary: 'a GitOps source writes any other value',
  explanation: `base64 is no protection, and several ways of writing stringData leave no trace. This rule covers each
value from a GitOps source that gitops-string-data and gitops-untraced-value do not. It only warns by default,
because a value that was decrypted or generated on the way looks the same.

The level strict denies the credentials among those values, which is how most charts write them. It only records plain
configuration, and what Flux is known to have decrypted or substituted. Allowlist the other apps that decrypt.`,
  filter: GITOPS_FILTER,
  example: { fieldManager: 'argocd-controller', applied: { data: { password: 'eA==' } } },
  check: (subject) =>
    aboutKeys(undecrypted(subject) !== undefined ? [] : keysGivenAs('data', subject), (keys) => ({
      ...aboutValues(
        keys,
        subject,
        (named) => `${writerOf(subject)} writes ${named} inline, and base64 is no protection.`,
        'Use an ExternalSecret or SealedSecret; if it is encrypted or generated, add an allowlist entry.',
      ),
      wasDecrypted: subject.gitops?.decryption !== undefined,
      brief: 'has inline GitOps data; seal it or allowlist it',
    })),
});
