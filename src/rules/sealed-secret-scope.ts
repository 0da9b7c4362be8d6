import { offlineRule } from './rule.ts';

export const sealedSecretScope = offlineRule({
  id: 'sealed-secret-scope',
  defaultAction: 'warn',
  places: ['check', 'audit'],
  takes: ['sealed-secret'],
  selectors: [],
  summary: 'a SealedSecret is sealed cluster-wide',
  explanation: `Anyone who can read the file and create a SealedSecret in any one namespace can have it unsealed there.

Seal it again with the default strict scope, and rotate the value: the old ciphertext stays usable.`,
  check({ clusterWide }) {
    if (!clusterWide) return [];
    return [
      {
        path: ['metadata', 'annotations', 'sealedsecrets.bitnami.com/cluster-wide'],
        cause: 'it is sealed cluster-wide, so it can be unsealed in any namespace.',
        fix: 'Seal a new value with "kubeseal --scope strict".',
      },
    ];
  },
});
