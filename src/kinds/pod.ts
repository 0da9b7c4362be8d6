import { fieldsAt } from '../text/fields.ts';
import type { Kind } from './kind.ts';
import { parseWorkload, type Workload } from './pod-template.ts';

export const POD: Kind<Workload> = {
  name: 'Pod',
  plural: 'pods',
  scope: 'Namespaced',
  apiVersions: ['v1'],
  parse(object) {
    const { phase } = fieldsAt(object, 'status');
    return { ...parseWorkload(object, 'Pod', []), idle: phase === 'Succeeded' || phase === 'Failed' };
  },
};
