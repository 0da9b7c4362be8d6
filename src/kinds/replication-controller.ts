import type { Kind } from './kind.ts';
import { parseWorkload, type Workload } from './pod-template.ts';

export const REPLICATION_CONTROLLER: Kind<Workload> = {
  name: 'ReplicationController',
  plural: 'replicationcontrollers',
  scope: 'Namespaced',
  apiVersions: ['v1'],
  parse: (object) => parseWorkload(object, 'ReplicationController'),
};
