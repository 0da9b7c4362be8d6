import { aboutValues, GITOPS_FILTER, GITOPS_SELECTORS, keysGivenAs, writerOf } from './gitops-writer.ts';
import { CONVERT_ADVICE, plaintextInGit } from './plaintext-in-git.ts';
import { aboutKeys, admissionRule } from './rule.ts';

export const gitopsStringData = admissionRule({
  id: 'gitops-string-data',
  defaultAction: 'deny',
  places: ['admission', 'check', 'audit'],
  takes: ['write'],
  selectors: GITOPS_SELECTORS,
  summary: 'a GitOps source writes a value given as stringData',
  explanation: `A value under stringData in a synced manifest is nearly always plain text in Git. A key that is later
removed from stringData also stays live in the Secret.

The API server folds stringData into data before any webhook runs, so this rule reads the traces that applying
leaves: the last-applied annotation and managedFields. Create, replace, patch and Helm 3 leave none; to refuse
those too, set the level to strict.

Rotate the value if it is in Git, then deliver it with an ExternalSecret or SealedSecret, or encrypt it with SOPS:
"secretgate fix" converts the file. If it is no credential,
turn on the preset plain-configuration, or add an allowlist entry that lists its keys.`,
  overrides: [plaintextInGit],
  filter: GITOPS_FILTER,
  example: { fieldManager: 'argocd-controller', applied: { stringData: { password: 'x' } } },
  check: (subject) =>
    aboutKeys(keysGivenAs('stringData', subject), (keys) => ({
      ...aboutValues(
        keys,
        subject,
        (named) => `${writerOf(subject)} sets ${named} through stringData.`,
        subject.place === 'check'
          ? CONVERT_ADVICE
          : 'Use an ExternalSecret or SealedSecret, or add an allowlist entry.',
      ),
      brief: 'has GitOps stringData; seal it or allowlist it',
    })),
});
