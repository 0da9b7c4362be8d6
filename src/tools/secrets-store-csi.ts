// The Secrets Store CSI driver mounts a provider's values into Pods, and keeps a Secret of them while one is mounted.

import type { Kind, Reference } from '../kinds/kind.ts';
import { listAt, textAt } from '../text/fields.ts';
import type { Tool, ToolObject } from './tool.ts';

const SECRET_PROVIDER_CLASS: Kind<ToolObject> = {
  name: 'SecretProviderClass',
  plural: 'secretproviderclasses',
  scope: 'Namespaced',
  apiVersions: ['secrets-store.csi.x-k8s.io/v1', 'secrets-store.csi.x-k8s.io/v1alpha1'],
  optional: true,
  parse(object) {
    const references = listAt(object, 'spec', 'secretObjects').map((secret, index): Reference => ({
      how: 'produces',
      name: textAt(secret, 'secretName').trim(),
      path: ['spec', 'secretObjects', index, 'secretName'],
    }));
    return { type: 'tool', references, facts: { remakes: 'at next mount', hasProvider: true } };
  },
};

export const SECRETS_STORE_CSI = {
  origin: 'csi-driver',
  kinds: [SECRET_PROVIDER_CLASS],
  producers: [SECRET_PROVIDER_CLASS],
  fieldManagers: ['csi-secrets-store', 'secrets-store-csi'],
  mayHaveOtherManager: true,
  mountsOf: ({ driverMounts }) =>
    driverMounts
      .filter(({ settings }) => settings.driver === 'secrets-store.csi.k8s.io')
      .map(({ container, bySubPath, settings }) => ({
        kind: SECRET_PROVIDER_CLASS.name,
        name: textAt(settings, 'volumeAttributes', 'secretProviderClass'),
        container,
        bySubPath,
      })),
} as const satisfies Tool;
