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

/** The API server is asked to end each watch after this, so that a connection that has died in silence is noticed. */
const WATCH_SECONDS = 50;
const LIST_DEADLINE = 10 * SECOND;
const WATCH_DEADLINE = WATCH_SECONDS * SECOND + LIST_DEADLINE;
const RETRY_PAUSE = SECOND;
/** A missing CRD or right does not come back in a second. */
const REFUSAL_PAUSE = 5 * SECOND;

/** Lists, and then delivers changes until the list has to be read again. */
async function listAndWatch(cluster: Cluster, path: string, query: Call['query'], watcher: Watcher): Promise<void> {
  const seen = { version: '' };
  function onList(version: string): void {
    seen.version = version;
  }
  function onEvent(line: string): void {
    const { type, object } = fieldsAt(parseJson(line));
    if (type === 'ADDED' || type === 'MODIFIED' || type === 'DELETED') watcher.changed(object, type === 'DELETED');
    // An ERROR event has no version, and the list is then read again.
    seen.version = text.catch('').parse(fieldsAt(object, 'metadata').resourceVersion);
  }

  await watcher.replace(pagesOf(cluster, path, { query, deadline: LIST_DEADLINE }, onList));
  while (seen.version !== '') {
    const started = Date.now();
    const watching = {
      watch: 'true',
      allowWatchBookmarks: 'true',
      resourceVersion: seen.version,
      timeoutSeconds: String(WATCH_SECONDS),
    };
    await cluster.call(path, { query: { ...query, ...watching }, lines: onEvent, deadline: WATCH_DEADLINE });
    // A watch that ends at once must not be repeated at once.
    if (Date.now() - started <= RETRY_PAUSE) return;
  }
}

/** Follows a list for as long as the process lives. */
export async function watchList(
  cluster: Cluster,
  path: string,
  query: Call['query'],
  watcher: Watcher,
): Promise<never> {
  for (;;) {
    let pause = RETRY_PAUSE;
    try {
      await listAndWatch(cluster, path, query, watcher);
    } catch (error) {
      watcher.failed(error);
      if (hasStatus(error, 403, 404)) pause = REFUSAL_PAUSE;
    }
    await sleep(pause, undefined, { ref: false });
  }
}
