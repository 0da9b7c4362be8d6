import { fieldsAt } from '../text/fields.ts';
import type { Kind } from './kind.ts';
import { parseWorkload, type Workload } from './pod-template.ts';
import { conditions } from './sync.ts';

export const JOB: Kind<Workload> = {
  name: 'Job',
  plural: 'jobs',
  scope: 'Namespaced',
  apiVersions: ['batch/v1'],
  optional: true,
  parse(object) {
    const all = conditions.catch([]).parse(fieldsAt(object, 'status').conditions);
    const idle = all.some(({ type, status }) => (type === 'Complete' || type === 'Failed') && status === 'True');
    return { ...parseWorkload(object, 'Job'), idle };
  },
};
