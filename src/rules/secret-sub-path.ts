import { namedSecrets } from '../values/naming.ts';
import { offlineRule } from './rule.ts';
import { staleSecrets } from './stale-references.ts';

export const secretSubPath = offlineRule({
  id: 'secret-sub-path',
  defaultAction: 'warn',
  places: ['check', 'audit'],
  takes: ['referrer'],
  selectors: [],
  summary: 'a workload mounts a Secret by subPath, which never receives a rotation',
  explanation: `The kubelet updates a mounted Secret by swapping a link, and a subPath mount stays on the old file. The rule
is quiet where rotation is not at stake: versioned names, Secrets that a kustomize generator names by their hash, Jobs, and
workloads that Reloader restarts.

Mount the whole volume, or version the Secret's name.`,
  check: (subject) =>
    staleSecrets(subject, 'subPath').map(({ names, path }) => ({
      path,
      secrets: names,
      cause: `it mounts ${namedSecrets(names)} by subPath, which never receives a rotation.`,
      fix: "Mount the whole volume, version the Secret's name, or have Reloader restart it.",
    })),
});
