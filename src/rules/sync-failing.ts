import { EXTERNAL_SECRET } from '../kinds/external-secret.ts';
import { troubleOf } from '../kinds/sync.ts';
import { MINUTE } from '../text/time.ts';
import { offlineRule } from './rule.ts';
import type { SubjectOf } from './subject.ts';

const GRACE = 10 * MINUTE;

function trouble(subject: SubjectOf<'external-secret' | 'sealed-secret'>): string | undefined {
  const { state, kind, metadata, now } = subject;
  // Sealed Secrets can be told not to write a status, so only for an ExternalSecret does its absence mean anything.
  if (state === 'none' && kind === EXTERNAL_SECRET && now - Date.parse(metadata.creationTimestamp) > GRACE)
    return 'it has never been synced.';
  return troubleOf(subject, now);
}

export const syncFailing = offlineRule({
  id: 'sync-failing',
  defaultAction: 'warn',
  places: ['audit'],
  takes: ['external-secret', 'sealed-secret'],
  selectors: [],
  summary: 'an ExternalSecret, ClusterExternalSecret or SealedSecret is failing or overdue',
  explanation: `The Secret keeps its last values, so nothing breaks until they are revoked. An ExternalSecret is overdue after
twice its refresh interval and ten minutes, if its syncWindows let it refresh. Ready with the reason SecretMissing or
SecretDeleted counts as failing, and so does a status that is about an older generation. The controller's own message is not repeated, since it can quote a value.

Read it with "kubectl describe", and check that the controller is running.`,
  check(subject) {
    const cause = trouble(subject);
    return cause === undefined
      ? []
      : [{ cause, fix: 'See why with "kubectl describe", and check that its controller is running.' }];
  },
});
