import { offlineRule } from './rule.ts';

export const externalSecretImmutable = offlineRule({
  id: 'external-secret-immutable',
  defaultAction: 'warn',
  places: ['check', 'audit'],
  takes: ['external-secret'],
  selectors: [],
  summary: 'an ExternalSecret refreshes into an immutable target',
  explanation: `The target is written once. After that, rotations at the provider never arrive, while the ExternalSecret goes
on reporting Ready.

Drop target.immutable. If one sync is what you want, say so with refreshPolicy: CreatedOnce or refreshInterval: 0.`,
  check({ immutable, refreshes, root }) {
    if (!immutable || !refreshes) return [];
    return [
      {
        path: [...root, 'target', 'immutable'],
        cause: 'it refreshes into an immutable Secret, so rotation stops while it reports Ready.',
        fix: 'Drop target.immutable, or set refreshPolicy: CreatedOnce.',
      },
    ];
  },
});
