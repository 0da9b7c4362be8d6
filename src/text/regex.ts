// Builds a test or a search from short, named regular expressions.

import type { Matcher } from './pattern.ts';

/** Whether any pattern of a table matches. None may have the flag `g` or `y`, which would make it keep a position. */
export function matcherOf(table: Readonly<Record<string, RegExp>>): Matcher {
  const patterns = Object.values(table);
  return (text) => patterns.some((pattern) => pattern.test(text));
}

/** One pattern that matches where any of the parts does, for a search in one pass. Only `flags` count, not the parts' own. */
export function either(parts: readonly RegExp[], flags = ''): RegExp {
  return new RegExp(parts.map(({ source }) => source).join('|'), flags);
}

/** One pattern that matches the parts one after the other. Only `flags` count, not the parts' own. */
export function sequence(parts: readonly RegExp[], flags = ''): RegExp {
  return new RegExp(parts.map(({ source }) => `(?:${source})`).join(''), flags);
}

/** As `matchAll`, which copies the pattern first. Most texts have no match, and are spared that. */
export function matchesIn(text: string, pattern: RegExp): Iterable<RegExpExecArray> {
  return text.search(pattern) === -1 ? [] : text.matchAll(pattern);
}
