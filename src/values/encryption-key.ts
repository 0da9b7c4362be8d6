import { matcherOf } from '../text/regex.ts';
import { quote } from '../text/words.ts';
import { WITHHELD } from './names.ts';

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

/** A key of an EncryptionConfiguration. */
export interface KeyName {
  readonly provider: string;
  readonly name: string;
}

export function titleOfKey({ provider, name }: KeyName): string {
  return provider === 'identity' ? 'identity (plain)' : `${provider} ${quote(showableName(name))}`;
}
