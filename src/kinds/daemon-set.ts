import type { Kind } from './kind.ts';
import { parseWorkload, type Workload } from './pod-template.ts';

export const DAEMON_SET: Kind<Workload> = {
  name: 'DaemonSet',
  plural: 'daemonsets',
  scope: 'Namespaced',
  apiVersions: ['apps/v1'],
  parse: (object) => parseWorkload(object, 'DaemonSet'),
};
