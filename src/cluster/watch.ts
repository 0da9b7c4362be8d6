import { setTimeout as sleep } from 'node:timers/promises';
import { text } from '../kinds/shape.ts';
import { fieldsAt } from '../text/fields.ts';
import { SECOND } from '../text/time.ts';
import { parseJson } from '../yaml/json.ts';
import { type Call, type Cluster, hasStatus } from './client.ts';
import { pagesOf } from './list.ts';

export interface Watcher {
  /** All that there is, at the start and after each gap. */
  readonly replace: (pages: AsyncIterable<unknown[]>) => Promise<void>;
  readonly changed: (object: unknown, isDeleted: boolean) => void;
  /** Nothing is delivered until the next `replace`. */
  readonly failed: (error: unknown) => void;
}

/** A connection that has died in silence is noticed no later than this. */
const ROUND_SECONDS = 50;
const RETRY = SECOND;

/** Follows a list for as long as the process lives. */
export async function watchList(
  cluster: Cluster,
  path: string,
  query: Call['query'],
  watcher: Watcher,
): Promise<never> {
  const state = { version: '' };
  function onEvent(line: string): void {
    const { type, object } = fieldsAt(parseJson(line));
    if (type === 'ADDED' || type === 'MODIFIED' || type === 'DELETED') watcher.changed(object, type === 'DELETED');
    // An ERROR event has none, and the list is then read again.
    state.version = text.catch('').parse(fieldsAt(object, 'metadata').resourceVersion);
  }
  for (;;) {
    try {
      await watcher.replace(
        pagesOf(cluster, path, { query, deadline: 10 * SECOND }, (version) => (state.version = version)),
      );
      // A watch that ends at once must not be repeated at once.
      for (let started = 0; state.version !== '' && Date.now() - started > RETRY;) {
        started = Date.now();
        const watching = {
          watch: 'true',
          allowWatchBookmarks: 'true',
          resourceVersion: state.version,
          timeoutSeconds: String(ROUND_SECONDS),
        };
        await cluster.call(path, {
          query: { ...query, ...watching },
          lines: onEvent,
          deadline: (ROUND_SECONDS + 10) * SECOND,
        });
      }
    } catch (error) {
      watcher.failed(error);
      // A missing CRD or right does not come back in a second.
      if (hasStatus(error, 403, 404)) await sleep(4 * RETRY, undefined, { ref: false });
    }
    await sleep(RETRY, undefined, { ref: false });
  }
}
