import { type OtherKind, parseNothing } from './kind.ts';

export const HELM_RELEASE: OtherKind = {
  name: 'HelmRelease',
  plural: 'helmreleases',
  scope: 'Namespaced',
  apiVersions: ['helm.toolkit.fluxcd.io/v2', 'helm.toolkit.fluxcd.io/v2beta2', 'helm.toolkit.fluxcd.io/v2beta1'],
  optional: true,
  parse: parseNothing,
};
