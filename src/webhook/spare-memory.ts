import { SECOND } from '../text/time.ts';

/** A replica is idle once it has had no request for this long. */
const IDLE_AFTER = 10 * SECOND;
/** Less growth since the last collection is not worth another. */
const MIN_GROWTH_BYTES = 2 * 1024 * 1024;

/**
 * After a burst of work V8 keeps some 30 MiB for the next one, which may be hours away. This gives them back once no
 * request has come for a while. It needs `--expose-gc`, which the chart sets. Call the result on each request.
 */
export function releaseSpareMemory(): () => void {
  let isBusy = false;
  let restingBytes = 0;
  setInterval(() => {
    if (!isBusy && process.memoryUsage.rss() > restingBytes + MIN_GROWTH_BYTES) {
      // An ordinary collection would empty the heap's pages, but not return them to the system.
      globalThis.gc?.({ type: 'major', execution: 'sync', flavor: 'last-resort' });
      restingBytes = process.memoryUsage.rss();
    }
    isBusy = false;
  }, IDLE_AFTER).unref();
  return () => {
    isBusy = true;
  };
}
