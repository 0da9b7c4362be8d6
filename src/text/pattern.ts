export type Matcher = (text: string) => boolean;

/** Not a regular expression, so that no pattern can make matching backtrack. */
function matchesPattern(pattern: string, text: string): boolean {
  let star = pattern.indexOf('*');
  if (star === -1) return text === pattern;
  if (!text.startsWith(pattern.slice(0, star))) return false;
  let at = star;
  for (let next; (next = pattern.indexOf('*', star + 1)) !== -1; star = next) {
    at = text.indexOf(pattern.slice(star + 1, next), at);
    if (at === -1) return false;
    at += next - star - 1;
  }
  const tail = pattern.slice(star + 1);
  return text.endsWith(tail) && at <= text.length - tail.length;
}

function isLiteral(pattern: string): boolean {
  return !pattern.includes('*');
}

function compiled(patterns: readonly string[]): Matcher {
  const literals = new Set(patterns.filter(isLiteral));
  const wildcards = patterns.filter((pattern) => !isLiteral(pattern));
  return (text) => literals.has(text) || wildcards.some((pattern) => matchesPattern(pattern, text));
}

/** `*` stands for any run of characters; all else stands for itself. */
export function anyOf(patterns: readonly string[] = []): Matcher {
  // A policy can have a hundred thousand short lists, and an index for each would fill the heap.
  return patterns.length > 8 ? compiled(patterns) : (text) => patterns.some((pattern) => matchesPattern(pattern, text));
}
