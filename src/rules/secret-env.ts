import { named } from '../text.ts';
import { staleSecrets } from './rotation.ts';
import type { Rule } from './rule.ts';

export const secretEnv: Rule = {
  id: 'secret-env',
  defaultAction: 'record',
  places: ['check', 'audit'],
  selectors: [],
  summary: 'a workload reads a Secret through env or envFrom, and nothing restarts it',
  explanation: `Environment variables are read once, when a container starts. The rule is quiet where rotation is not at
stake: versioned names, Jobs, and workloads that Reloader restarts.

Mount the Secret as a volume, version its name, or add a Reloader annotation.`,
  check(subject) {
    const stale = staleSecrets(subject, 'env');
    return (
      stale && {
        path: stale.path,
        cause: `it reads ${named('Secret', stale.names)} into its environment, and nothing restarts it after a rotation.`,
        fix: "Mount a volume instead, version the Secret's name, or have Reloader restart it.",
      }
    );
  },
};
