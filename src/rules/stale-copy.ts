import { showObjectName, namedKeys } from '../values/naming.ts';
import { offlineRule } from './rule.ts';

export const staleCopy = offlineRule({
  id: 'stale-copy',
  defaultAction: 'warn',
  places: ['audit'],
  takes: ['inventoried'],
  selectors: [],
  summary: 'a Secret that is marked as a copy differs from its source',
  explanation: `Its users have an old value, and will fail when that is revoked. The marks are those of Reflector and
kubernetes-replicator. Values are compared only where the source names the copy's namespace as one that it may be copied
into, or allows all. Otherwise a team could test guesses at another's password.

Check that the replicator is running, and that nothing else writes the copy.`,
  check({ inventory, secret }) {
    const difference = inventory.differenceOf(secret);
    if (!difference) return [];
    const { source, keys } = difference;
    return [
      {
        keys,
        cause: `it differs from its source, ${showObjectName(source)}, in ${namedKeys(keys)}.`,
        fix: 'Check that the replicator is running, and that nothing else writes the copy.',
      },
    ];
  },
});
