import type { LogSink } from './logger.ts';

const MAX_BACKLOG = 4 * 1024 * 1024;

export interface Stdout extends LogSink {
  /** Resolves once all lines are out, which is never if the reader has stalled. */
  readonly flush: () => Promise<void>;
}

/** Standard output that never holds up a request: past a bounded backlog, lines are dropped and counted. */
export function boundedStdout(onDrop: () => void): Stdout {
  const { stdout } = process;
  // Losing the log's reader must not take the webhook down.
  stdout.on('error', onDrop);
  return {
    write(line) {
      if (stdout.writableLength > MAX_BACKLOG) onDrop();
      else stdout.write(line);
    },
    flush: () => new Promise((resolve) => stdout.write('', () => resolve())),
  };
}
