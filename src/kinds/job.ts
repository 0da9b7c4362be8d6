import { conditionsOf } from './conditions.ts';
import type { Kind } from './kind.ts';
import { parseWorkload, type Workload } from './pod-template.ts';

export const JOB: Kind<Workload> = {
  name: 'Job',
  plural: 'jobs',
  scope: 'Namespaced',
  apiVersions: ['batch/v1'],
  optional: true,
  parse(object) {
    const all = conditionsOf(object);
    const idle = all.some(({ type, status }) => (type === 'Complete' || type === 'Failed') && status === 'True');
    return { ...parseWorkload(object, 'Job'), idle };
  },
};
