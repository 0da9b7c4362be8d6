import { MINUTE } from '../text/time.ts';
import { offlineRule } from './rule.ts';
import type { SubjectOf } from './subject.ts';

const SYNC_SLACK = 10 * MINUTE;

function trouble({
  status,
  syncedAt,
  interval,
  type,
  metadata,
  now,
}: SubjectOf<'external-secret' | 'sealed-secret'>): string | undefined {
  if (status === 'False') return 'its last sync failed, so its Secret is stale or missing.';
  // Sealed Secrets can be told not to write a status, so only for an ExternalSecret does its absence mean anything.
  if (status === '' && type === 'external-secret' && now - Date.parse(metadata.creationTimestamp) > SYNC_SLACK)
    return 'it has never been synced.';
  const last = Date.parse(syncedAt);
  if (interval === undefined || !(now - last > 2 * interval + SYNC_SLACK)) return undefined;
  return `it is overdue: its last sync was at ${new Date(last).toISOString()}.`;
}

export const syncFailing = offlineRule({
  id: 'sync-failing',
  defaultAction: 'warn',
  places: ['audit'],
  takes: ['external-secret', 'sealed-secret'],
  selectors: [],
  summary: 'an ExternalSecret or SealedSecret is failing or overdue',
  explanation: `The Secret keeps its last values, so nothing breaks until they are revoked. An ExternalSecret is overdue after
twice its refresh interval and ten minutes. The controller's own message is not repeated, since it can quote a value.

Read it with "kubectl describe", and check that the controller is running.`,
  check(subject) {
    const cause = trouble(subject);
    return cause === undefined
      ? []
      : [{ cause, fix: 'See why with "kubectl describe", and check that its controller is running.' }];
  },
});
