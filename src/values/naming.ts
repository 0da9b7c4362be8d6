// Names as they stand in a sentence, each withheld if it may be a value.

import { clip, type Path, qualifiedName, quote } from '../text/words.ts';
import { suggestsCredential } from './credential-name.ts';
import { showField, showKey, showName, WITHHELD } from './names.ts';

const MAX_LISTED = 5;
const MAX_STEP_LENGTH = 80;

const quoteShown = (shown: string): string => (shown === WITHHELD ? shown : quote(shown));

/** `key "a"`, or `keys "a", "b" and 7 more`. */
export function named(
  noun: string,
  names: readonly string[],
  show: (name: string) => string = String,
  most: number = MAX_LISTED,
): string {
  const more = names.length > most ? ` and ${names.length - most} more` : '';
  const listed = names.slice(0, most).map((name) => quoteShown(show(name)));
  return `${noun}${names.length === 1 ? '' : 's'} ${listed.join(', ')}${more}`;
}

/** Of a longer list, only this many are looked at for the names of credentials. */
const MAX_RANKED = 500;

/** The keys that hold credentials come first. Where the values are not at hand, their names decide. */
export function credentialsFirst(keys: readonly string[], credentialKeys?: readonly string[]): string[] {
  const first = new Set(credentialKeys ?? keys.slice(0, MAX_RANKED).filter(suggestsCredential));
  return [...keys.filter((key) => first.has(key)), ...keys.filter((key) => !first.has(key))];
}

/** A list that has to be cut keeps its credentials. */
export function namedKeys(keys: readonly string[], credentialKeys?: readonly string[]): string {
  return named('key', keys.length > MAX_LISTED ? credentialsFirst(keys, credentialKeys) : keys, showKey);
}

export const namedSecrets = (names: readonly string[]): string => named('Secret', names, showName);
export const quoteName = (name: string): string => quoteShown(showName(name));

/** A place in a document, as `allowlist[0].rules`. */
export function placeOf(path: Path): string {
  const steps = path.map((step) =>
    typeof step === 'number' ? `[${step}]` : `.${clip(showField(String(step)), MAX_STEP_LENGTH)}`,
  );
  return steps.join('').replace(/^\./, '');
}

/** `shop/db` */
export function showObjectName({ namespace, name }: { namespace: string; name: string }): string {
  return qualifiedName({ namespace: showName(namespace), name: showName(name) });
}
