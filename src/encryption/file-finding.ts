import { type Path } from '../text/words.ts';

/** `deny` is an error, and `warn` is advice. */
export interface FileFinding {
  readonly rule: string;
  readonly action: 'deny' | 'warn';
  readonly path: Path;
  readonly message: string;
}

export function error(rule: string, path: Path, message: string): FileFinding {
  return { rule, action: 'deny', path, message };
}

export function advice(rule: string, path: Path, message: string): FileFinding {
  return { rule, action: 'warn', path, message };
}
