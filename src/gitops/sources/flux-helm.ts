import { type BuiltInSource, labelledApp, serviceAccounts } from './source.ts';

const GROUP = 'helm.toolkit.fluxcd.io';

export const fluxHelm: BuiltInSource = {
  name: 'flux-helm',
  title: 'Flux',
  appNoun: 'HelmRelease',
  users: serviceAccounts('*:helm-controller'),
  fieldManagers: ['helm-controller'],
  mark: { in: 'labels', key: `${GROUP}/name` },
  appOf: (metadata) => labelledApp(metadata, GROUP),
};
