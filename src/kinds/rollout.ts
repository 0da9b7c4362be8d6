import type { Kind } from './kind.ts';
import { parseWorkload, type Workload } from './pod-template.ts';

export const ROLLOUT: Kind<Workload> = {
  name: 'Rollout',
  plural: 'rollouts',
  scope: 'Namespaced',
  apiVersions: ['argoproj.io/v1alpha1'],
  optional: true,
  parse: (object) => parseWorkload(object, 'Rollout'),
};
