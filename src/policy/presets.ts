import type { Exemption } from './allowlist.ts';
import { PLAIN_CONFIGURATION, PRESET_NAMES, type TokenPreset } from './preset-names.ts';

// Anyone can choose a Secret's name, so each preset also pins the writer or the token's account.
// A released preset is never widened: that would open clusters whose policy did not change.
const PRESETS: Record<TokenPreset, Omit<Exemption, 'rules' | 'reason'>> = {
  'argocd-cluster-add': {
    namespaces: ['kube-system'],
    names: ['argocd-manager-*'],
    serviceAccounts: ['argocd-manager'],
  },
  'argocd-operator': { names: ['*-dex-server-token-*'], serviceAccounts: ['*-dex-server'] },
  'argo-workflows': {
    when: ({ namespace, name, serviceAccount }) =>
      namespace !== 'kube-system' && name === `${serviceAccount}.service-account-token`,
  },
  rancher: { names: ['*-token*'], users: ['system:serviceaccount:cattle-*:*'] },
  istio: { names: ['*-istio-remote-secret-token'], serviceAccounts: ['istio-reader*', 'istiod*'] },
  openshift: { users: ['system:serviceaccount:openshift-infra:*'] },
  velero: { users: ['system:serviceaccount:velero:velero*', 'system:serviceaccount:openshift-adp:velero'] },
};

export function presetExemption(name: (typeof PRESET_NAMES)[number]): Exemption[] {
  return name === PLAIN_CONFIGURATION ? [] : [{ ...PRESETS[name], rules: ['legacy-token'], reason: `preset ${name}` }];
}
