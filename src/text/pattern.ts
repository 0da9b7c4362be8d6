export type Matcher = (text: string) => boolean;

/** Not a regular expression, so that no pattern can make matching backtrack. */
function matchesPattern(pattern: string, text: string): boolean {
  let star = pattern.indexOf('*');
  if (star === -1) return text === pattern;
  if (!text.startsWith(pattern.slice(0, star))) return false;
  let matchedUpTo = star;
  let nextStar = pattern.indexOf('*', star + 1);
  while (nextStar !== -1) {
    const between = pattern.slice(star + 1, nextStar);
    const found = text.indexOf(between, matchedUpTo);
    if (found === -1) return false;
    matchedUpTo = found + between.length;
    star = nextStar;
    nextStar = pattern.indexOf('*', star + 1);
  }
  const tail = pattern.slice(star + 1);
  return text.endsWith(tail) && matchedUpTo <= text.length - tail.length;
}

function isLiteral(pattern: string): boolean {
  return !pattern.includes('*');
}

function indexed(patterns: readonly string[]): Matcher {
  const literals = new Set(patterns.filter(isLiteral));
  const wildcards = patterns.filter((pattern) => !isLiteral(pattern));
  return (text) => literals.has(text) || wildcards.some((pattern) => matchesPattern(pattern, text));
}

/** A policy can have a hundred thousand short lists, and an index for each would fill the heap. */
const MAX_UNINDEXED_PATTERNS = 8;

/** `*` stands for any run of characters; all else stands for itself. */
export function anyOf(patterns: readonly string[] = []): Matcher {
  if (patterns.length > MAX_UNINDEXED_PATTERNS) return indexed(patterns);
  return (text) => patterns.some((pattern) => matchesPattern(pattern, text));
}
