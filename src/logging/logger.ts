import pino from 'pino';
import type { Redacted } from './redact.ts';

export type LogLevel = 'trace' | 'debug' | 'info' | 'warn' | 'error' | 'fatal' | 'silent';

/** A raw object does not compile here: it has to pass through redact.ts. */
export type LogFields = Readonly<Record<string, string | number | boolean | Redacted | undefined>>;

export type Logger = Record<Exclude<LogLevel, 'silent'>, (fields: LogFields, message: string) => void> & {
  isLevelEnabled: (level: LogLevel) => boolean;
};

export interface LogSink {
  write: (line: string) => void;
}

export function createLogger(level: LogLevel, sink: LogSink): Logger {
  return pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    sink,
  );
}
