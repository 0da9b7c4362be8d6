const MAX_NAME = 253;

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
