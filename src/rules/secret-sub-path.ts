import { named } from '../text.ts';
import { staleSecrets } from './rotation.ts';
import type { Rule } from './rule.ts';

export const secretSubPath: Rule = {
  id: 'secret-sub-path',
  defaultAction: 'warn',
  places: ['check', 'audit'],
  selectors: [],
  summary: 'a workload mounts a Secret by subPath, which never receives a rotation',
  explanation: `The kubelet updates a mounted Secret by swapping a link, and a subPath mount stays on the old file. The rule
is quiet where rotation is not at stake: versioned names, Jobs, and workloads that Reloader restarts.

Mount the whole volume, or version the Secret's name.`,
  check(subject) {
    const stale = staleSecrets(subject, 'subPath');
    return (
      stale && {
        path: stale.path,
        cause: `it mounts ${named('Secret', stale.names)} by subPath, which never receives a rotation.`,
        fix: "Mount the whole volume, version the Secret's name, or have Reloader restart it.",
      }
    );
  },
};
