const TOKEN_PRESETS = [
  'argocd-cluster-add',
  'argocd-operator',
  'argo-workflows',
  'rancher',
  'istio',
  'openshift',
  'velero',
] as const;

export type TokenPreset = (typeof TOKEN_PRESETS)[number];

/** With it, the three gitops rules pass the keys that hold no credential. */
export const PLAIN_CONFIGURATION = 'plain-configuration';

export const PRESET_NAMES = [...TOKEN_PRESETS, PLAIN_CONFIGURATION] as const;
