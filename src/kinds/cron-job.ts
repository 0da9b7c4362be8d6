import { type OtherKind, parseNothing } from './kind.ts';

export const CRON_JOB: OtherKind = {
  name: 'CronJob',
  plural: 'cronjobs',
  scope: 'Namespaced',
  apiVersions: ['batch/v1'],
  optional: true,
  parse: parseNothing,
};
