import { fieldsAt } from '../text/fields.ts';
import type { Kind } from './kind.ts';
import { parseWorkload, type Workload } from './pod-template.ts';

export const REPLICA_SET: Kind<Workload> = {
  name: 'ReplicaSet',
  plural: 'replicasets',
  scope: 'Namespaced',
  apiVersions: ['apps/v1'],
  // A Deployment keeps its old revisions, scaled to nothing.
  parse: (object) => ({ ...parseWorkload(object, 'ReplicaSet'), idle: fieldsAt(object, 'spec').replicas === 0 }),
};
