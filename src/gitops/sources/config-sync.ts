import { type BuiltInSource, serviceAccounts } from './source.ts';

export const configSync: BuiltInSource = {
  name: 'config-sync',
  title: 'Config Sync',
  appNoun: 'sync',
  users: serviceAccounts('config-management-system:root-reconciler*', 'config-management-system:ns-reconciler-*'),
  fieldManagers: ['configsync.gke.io'],
  mark: { in: 'annotations', key: 'configmanagement.gke.io/managed' },
};
