import { type OtherKind, parseNothing } from './kind.ts';

export const JOB: OtherKind = {
  name: 'Job',
  plural: 'jobs',
  scope: 'Namespaced',
  apiVersions: ['batch/v1'],
  optional: true,
  parse: parseNothing,
};
