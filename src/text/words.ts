/** The longest name that Kubernetes gives an object or a key. */
export const MAX_NAME_LENGTH = 253;

const ELLIPSIS = '...';

/** Control and format characters, lone surrogates, line separators and noncharacters: `\n`, `\0` */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\uFFFE\uFFFF]/gu;

/** A list that is written as words with white space between them. */
export function wordList(text: string): string[] {
  return text.trim().split(/\s+/);
}

/** Users' text on one line, with nothing that a terminal, a header or XML would act on. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, '?');
}

export function clip(text: string, length: number = MAX_NAME_LENGTH): string {
  if (text.length <= length) return printable(text);
  const start = text.slice(0, Math.max(1, length - ELLIPSIS.length));
  // `join` makes a new string. A slice, even with `+`, would keep all of a long text in memory.
  return printable([start, ELLIPSIS].join(''));
}

export function quote(name: string): string {
  return `"${clip(name)}"`;
}

const SHORT_COMMIT_LENGTH = 12;

export const shortCommit = (commit: string): string => commit.slice(0, SHORT_COMMIT_LENGTH);

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function qualifiedName({ namespace, name }: { namespace: string; name: string }): string {
  return namespace === '' ? clip(name) : `${clip(namespace)}/${clip(name)}`;
}

/** A file's path, safe at the start of a line: GitHub Actions would run one that starts with `::` as a command. */
export function showPath(file: string): string {
  return printable(file)
    .replace(/^(?=\s*::)/, './')
    .replaceAll('##[', '##?');
}

/** The keys and indexes that lead to a place in a document. */
export type Path = readonly PropertyKey[];

/** `"sesame"`, `'sesame'` */
const IN_QUOTES = /^(["'])(.*)\1$/s;

export const unquoted = (text: string): string => text.replace(IN_QUOTES, '$2');
