import type { Kind } from './kind.ts';
import { parseWorkload, type Workload } from './pod-template.ts';

export const STATEFUL_SET: Kind<Workload> = {
  name: 'StatefulSet',
  plural: 'statefulsets',
  scope: 'Namespaced',
  apiVersions: ['apps/v1'],
  parse: (object) => parseWorkload(object, 'StatefulSet'),
};
