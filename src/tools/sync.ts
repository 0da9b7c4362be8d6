import type { Condition } from '../kinds/conditions.ts';
import { fieldsAt } from '../text/fields.ts';
import { MINUTE } from '../text/time.ts';
import { isOpenThroughout, type SyncWindows } from './sync-windows.ts';

export interface Sync {
  /** `outdated`: the controller's last word is about an older version of the object. `none`: it has said nothing. */
  readonly state: 'synced' | 'failed' | 'target missing' | 'source deleted' | 'outdated' | 'none';
  readonly syncedAt?: number;
  /** Milliseconds between syncs, if they recur. */
  readonly interval?: number;
  readonly windows?: SyncWindows;
  /** Its controller always writes a status, so that the lack of one means something. */
  readonly expectsStatus?: boolean;
}

/** `observed` is the generation of the object that the controller has last seen, if it says. */
export function stateOf({ status }: Condition, object: unknown, observed: number | undefined): Sync['state'] {
  if (status === 'False') return 'failed';
  if (status !== 'True') return 'none';
  return Number(fieldsAt(object, 'metadata').generation) > (observed ?? Infinity) ? 'outdated' : 'synced';
}

/** A sync is overdue after this many intervals, and the slack on top. */
const OVERDUE_INTERVALS = 2;
const SYNC_SLACK = 10 * MINUTE;

const TROUBLES: Partial<Record<Sync['state'], string>> = {
  failed: 'its last sync failed, so its Secret is stale or missing.',
  'target missing': 'it reports Ready, but the Secret that it should merge into does not exist.',
  'source deleted': 'it reports Ready, but the provider no longer has the value, so its Secret was deleted.',
  outdated: 'its last change has not been synced: its status is about an older version.',
};

/** What is wrong with a sync, as a sentence. */
export function troubleOf({ state, syncedAt, interval, windows }: Sync, now: number): string | undefined {
  if (state !== 'synced') return TROUBLES[state];
  if (interval === undefined || syncedAt === undefined) return undefined;
  if (now - syncedAt <= OVERDUE_INTERVALS * interval + SYNC_SLACK) return undefined;
  // A refresh that a window blocks is tried again one interval later.
  if (windows && !isOpenThroughout(windows, now - interval - SYNC_SLACK, now)) return undefined;
  return `it is overdue: its last sync was at ${new Date(syncedAt).toISOString()}.`;
}
