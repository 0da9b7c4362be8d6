import { namedKeys } from '../values/naming.ts';
import { aboutKeys, offlineRule } from './rule.ts';

export const generatedValue = offlineRule({
  id: 'generated-value',
  defaultAction: 'warn',
  places: ['check'],
  takes: ['rendered-twice'],
  selectors: ['keys'],
  summary: 'a chart makes a new value each time it is rendered',
  explanation: `"secretgate check --render" renders each chart twice. A value that differs comes from randAlphaNum, genCA or the
like, so it is not in Git. But a tool that renders without the cluster, as Argo CD does, writes a new one at every sync,
and whatever stored the old one is locked out. If it is given as stringData, the webhook denies it too.
Use the chart's existingSecret value, with an ExternalSecret or SealedSecret.`,
  check: ({ differing }) =>
    aboutKeys(differing, (keys) => ({
      cause: `the value of ${namedKeys(keys)} is generated, not in Git, and will change at every sync that renders the chart without the cluster.`,
      fix: 'Have the chart use an existing Secret, or add an allowlist entry.',
    })),
});
