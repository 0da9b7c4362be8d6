import type { Undecrypted } from '../kinds/kustomization.ts';
import { aboutValues, GITOPS_FILTER, GITOPS_SELECTORS, keysGivenAs, undecrypted, writerOf } from './gitops-writer.ts';
import { aboutKeys, admissionRule } from './rule.ts';

const WHY_UNKNOWN = {
  absent: 'the Kustomization has no spec.decryption and substitutes from no Secret',
  disabled: 'the Secret is marked to be left out of decryption or substitution',
  'resource set': 'a ResourceSet decrypts nothing',
  unreadable: 'the Kustomization could not be read, so it is not known to decrypt',
  unnamed: "the Secret's labels name no Kustomization, so nothing is known to decrypt it",
};

const ENCRYPT = 'Encrypt with SOPS and set spec.decryption';
const REMEDIES: Partial<Record<Undecrypted, string>> = {
  disabled: 'Remove the "disabled" annotation or label',
  'resource set': 'Copy a live Secret with the annotation fluxcd.controlplane.io/copyFrom',
};

export const gitopsUntracedValue = admissionRule({
  id: 'gitops-untraced-value',
  defaultAction: 'deny',
  places: ['admission', 'audit'],
  takes: ['write'],
  selectors: GITOPS_SELECTORS,
  summary: 'a Flux Kustomization writes a value and is not known to decrypt',
  explanation: `Flux folds stringData into data itself, and SOPS decryption leaves no mark, so a request shows neither.
What can be known is whether the Kustomization has spec.decryption, or a postBuild.substituteFrom that names a Secret.
Without either, the value was readable in its source.

Encrypt the manifest with SOPS and set spec.decryption, or use an ExternalSecret or SealedSecret: "secretgate fix"
converts the file. A Kustomization
that decrypts can still apply a plain file: "secretgate check" in CI sees that.`,
  filter: GITOPS_FILTER,
  example: { fieldManager: 'kustomize-controller', applied: { data: { password: 'eA==' } } },
  check(subject) {
    const decryption = undecrypted(subject);
    if (decryption === undefined) return [];
    const remedy = REMEDIES[decryption] ?? ENCRYPT;
    const access = decryption === 'unreadable' ? 'Check that it exists and that secretgate may get it. ' : '';
    return aboutKeys(keysGivenAs('data', subject), (keys) => ({
      ...aboutValues(
        keys,
        subject,
        (named) =>
          `${writerOf(subject)} writes ${named}. Flux erases every trace of stringData, and ${WHY_UNKNOWN[decryption]}.`,
        `${access}${remedy}, use an ExternalSecret or SealedSecret, or add an allowlist entry.`,
      ),
      brief: 'may be plain in Git; use SOPS or allowlist it',
    }));
  },
});
