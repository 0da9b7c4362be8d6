import { SECOND } from '../text/time.ts';

const QUIET = 10 * SECOND;
const GROWTH = 2 * 1024 * 1024;

/**
 * After a burst of work V8 keeps some 30 MiB for the next one, which may be hours away. This gives them back once no
 * request has come for a while. It needs `--expose-gc`, which the chart sets. Call the result on each request.
 */
export function releaseSpareMemory(): () => void {
  let [isBusy, resting] = [false, 0];
  setInterval(() => {
    if (!isBusy && process.memoryUsage.rss() > resting + GROWTH) {
      // An ordinary collection frees the pages, and keeps them.
      globalThis.gc?.({ type: 'major', execution: 'sync', flavor: 'last-resort' });
      resting = process.memoryUsage.rss();
    }
    isBusy = false;
  }, QUIET).unref();
  return () => (isBusy = true);
}
