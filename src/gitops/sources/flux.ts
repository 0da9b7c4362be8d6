import { type BuiltInSource, labelledApp, labelledOwner, serviceAccounts } from './source.ts';

const GROUP = 'kustomize.toolkit.fluxcd.io';

export const flux: BuiltInSource = {
  name: 'flux',
  title: 'Flux',
  appNoun: 'Kustomization',
  users: serviceAccounts('*:kustomize-controller', '*:flux-operator'),
  fieldManagers: ['kustomize-controller', 'flux-operator'],
  mark: { in: 'labels', key: `${GROUP}/name` },
  appOf: (metadata) => labelledApp(metadata, GROUP),
  kustomizationOf: (metadata) => labelledOwner(metadata, GROUP),
};
