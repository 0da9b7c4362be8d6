import { type BuiltInSource, serviceAccounts } from './source.ts';

export const fleet: BuiltInSource = {
  name: 'fleet',
  title: 'Fleet',
  appNoun: 'bundle',
  users: serviceAccounts('*:fleet-agent', '*:fleet-default'),
  fieldManagers: ['fleetagent'],
  mark: { in: 'annotations', key: 'objectset.rio.cattle.io/id' },
};
