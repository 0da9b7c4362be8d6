import type { Kind } from './kind.ts';
import { parseWorkload, type Workload } from './pod-template.ts';

export const DEPLOYMENT: Kind<Workload> = {
  name: 'Deployment',
  plural: 'deployments',
  scope: 'Namespaced',
  apiVersions: ['apps/v1'],
  parse: (object) => parseWorkload(object, 'Deployment'),
};
