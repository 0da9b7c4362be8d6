import { type Path, quote } from '../text/words.ts';
import type { Method } from './configuration.ts';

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

/** A name that could itself be a key, pasted into the wrong field, is not shown. */
export function showableName(name: string): string {
  return /[\w+/-]{22}==|[\w+/-]{43}=|[A-Za-z0-9+/]{32}/.test(name) ? '(withheld)' : name;
}

export function titleOf({ provider, name }: Pick<Method, 'provider' | 'name'>): string {
  return provider === 'identity' ? 'identity (plain)' : `${provider} ${quote(showableName(name))}`;
}
