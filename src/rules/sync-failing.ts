import { MINUTE } from '../text/time.ts';
import { troubleOf } from '../tools/sync.ts';
import { offlineRule } from './rule.ts';

const GRACE = 10 * MINUTE;

export const syncFailing = offlineRule({
  id: 'sync-failing',
  defaultAction: 'warn',
  places: ['audit'],
  takes: ['external-secret', 'sealed-secret', 'tool'],
  selectors: [],
  summary: 'an object of External Secrets, Sealed Secrets or Vault Secrets Operator is failing or overdue',
  explanation: `The Secret keeps its last values, so nothing breaks until they are revoked. An ExternalSecret is overdue after
twice its refresh interval and ten minutes, if its syncWindows let it refresh. Ready with the reason SecretMissing or
SecretDeleted counts as failing, and so does a status that is about an older generation. The controller's own message is not repeated, since it can quote a value.

Read it with "kubectl describe", and check that the controller is running.`,
  check({ facts: { sync }, metadata, now }) {
    if (!sync) return [];
    const isUntouched =
      sync.state === 'none' && sync.expectsStatus && now - Date.parse(metadata.creationTimestamp) > GRACE;
    const cause = isUntouched ? 'it has never been synced.' : troubleOf(sync, now);
    return cause === undefined
      ? []
      : [{ cause, fix: 'See why with "kubectl describe", and check that its controller is running.' }];
  },
});
