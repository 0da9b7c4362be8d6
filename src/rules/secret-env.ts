import { namedSecrets } from '../values/naming.ts';
import { offlineRule } from './rule.ts';
import { staleSecrets } from './stale-references.ts';

const BY_NOTHING = 'nothing is known to restart it after a rotation';
const ONLY_BY_CHART = 'its checksum restarts it only for a change that its own chart makes';

export const secretEnv = offlineRule({
  id: 'secret-env',
  defaultAction: 'record',
  places: ['check', 'audit'],
  takes: ['referrer'],
  selectors: [],
  summary: 'a workload reads a Secret through env or envFrom, and nothing restarts it',
  explanation: `Environment variables are read once, when a container starts. The rule is quiet where rotation is not at
stake: versioned names, Secrets that a kustomize generator names by their hash, Jobs, and
workloads that Reloader, wave or Vault Secrets Operator restarts.

Mount the Secret as a volume, version its name, or add a Reloader annotation.`,
  check: (subject) =>
    staleSecrets(subject, 'env').map(({ names, path }) => ({
      path,
      secrets: names,
      cause: `it reads ${namedSecrets(names)} into its environment, and ${subject.referrer.hasChecksum ? ONLY_BY_CHART : BY_NOTHING}.`,
      fix: "Mount a volume instead, version the Secret's name, or have Reloader restart it.",
    })),
});
