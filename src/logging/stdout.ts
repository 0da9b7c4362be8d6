import type { LogSink } from './logger.ts';

const MAX_BACKLOG = 4 * 1024 * 1024;
/** Milliseconds. Written at once, a line would compete with the API server for the CPU while it finishes the write. */
const FLUSH_DELAY = 20;

export interface Stdout extends LogSink {
  /** Resolves once all lines are out, which is never if the reader has stalled. */
  readonly flush: () => Promise<void>;
}

/** Standard output that never holds up a request: past a bounded backlog, lines are dropped and counted. */
export function boundedStdout(onDrop: () => void): Stdout {
  const { stdout } = process;
  let batch = '';
  const flush = (): Promise<void> =>
    new Promise((resolve) => {
      stdout.write(batch, () => resolve());
      batch = '';
    });
  // Losing the log's reader must not take the webhook down.
  stdout.on('error', onDrop);
  return {
    write(line) {
      if (stdout.writableLength + batch.length > MAX_BACKLOG) onDrop();
      else {
        if (batch === '') setTimeout(() => void flush(), FLUSH_DELAY);
        batch += line;
      }
    },
    flush,
  };
}
