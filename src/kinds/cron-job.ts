import type { Kind } from './kind.ts';
import { parseWorkload, type Workload } from './pod-template.ts';

export const CRON_JOB: Kind<Workload> = {
  name: 'CronJob',
  plural: 'cronjobs',
  scope: 'Namespaced',
  apiVersions: ['batch/v1'],
  optional: true,
  parse: (object) => parseWorkload(object, 'CronJob', ['spec', 'jobTemplate', 'spec', 'template']),
};
