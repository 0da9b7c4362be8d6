import { matcherOf } from '../text/regex.ts';
import { type Path, quote } from '../text/words.ts';
import { WITHHELD } from '../values/names.ts';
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

const looksLikeKey = matcherOf({
  /** Base64 of 16 bytes: `A…==` */
  short: /[\w+/-]{22}==/,
  /** Base64 of 24 bytes, which has no padding: `A…` */
  medium: /[A-Za-z0-9+/]{32}/,
  /** Base64 of 32 bytes: `A…=` */
  long: /[\w+/-]{43}=/,
});

/** A name that could itself be a key, pasted into the wrong field, is not shown. */
export function showableName(name: string): string {
  return looksLikeKey(name) ? WITHHELD : name;
}

export function titleOf({ provider, name }: Pick<Method, 'provider' | 'name'>): string {
  return provider === 'identity' ? 'identity (plain)' : `${provider} ${quote(showableName(name))}`;
}
