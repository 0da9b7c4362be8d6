import { showField, showKey, showName, WITHHELD } from './names.ts';

const MAX_NAME = 253;
const LISTED = 5;

/** Users' text on one line, with nothing that a terminal, a header or XML would act on. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\uFFFE\uFFFF]/gu, '?');
}

export function clip(text: string, length: number = MAX_NAME): string {
  // Joined anew, since a slice would keep all of a long text alive.
  return printable(text.length <= length ? text : [text.slice(0, Math.max(1, length - 3)), '...'].join(''));
}

export function quote(name: string): string {
  return `"${clip(name)}"`;
}

const quoteShown = (shown: string): string => (shown === WITHHELD ? shown : quote(shown));

/** `key "a"`, or `keys "a", "b" and 7 more`. */
export function named(noun: string, names: readonly string[], show: (name: string) => string = String): string {
  const more = names.length > LISTED ? ` and ${names.length - LISTED} more` : '';
  const listed = names.slice(0, LISTED).map((name) => quoteShown(show(name)));
  return `${noun}${names.length === 1 ? '' : 's'} ${listed.join(', ')}${more}`;
}

export const namedKeys = (keys: readonly string[]): string => named('key', keys, showKey);
export const namedSecrets = (names: readonly string[]): string => named('Secret', names, showName);
export const quoteName = (name: string): string => quoteShown(showName(name));

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function qualifiedName({ namespace, name }: { namespace: string; name: string }): string {
  return namespace === '' ? clip(name) : `${clip(namespace)}/${clip(name)}`;
}

/** The keys and indexes that lead to a place in a document. */
export type Path = readonly PropertyKey[];

/** A place in a document, as `allowlist[0].rules`. */
export function placeOf(path: Path): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${clip(showField(String(step)), 80)}`));
  return steps.join('').replace(/^\./, '');
}
