export type Matcher = (text: string) => boolean;

/** Not a regular expression, so that no pattern can make matching backtrack. */
function matcherFor(pattern: string): Matcher {
  const [head = '', ...middle] = pattern.split('*');
  const tail = middle.pop() ?? '';
  return (text) => {
    if (!text.startsWith(head) || !text.endsWith(tail)) return false;
    let at = head.length;
    for (const part of middle) {
      at = text.indexOf(part, at);
      if (at === -1) return false;
      at += part.length;
    }
    return at <= text.length - tail.length;
  };
}

function isLiteral(pattern: string): boolean {
  return !pattern.includes('*');
}

/** `*` stands for any run of characters; all else stands for itself. */
export function anyOf(patterns: readonly string[] = []): Matcher {
  const literals = new Set(patterns.filter(isLiteral));
  const matchers = patterns.filter((pattern) => !isLiteral(pattern)).map(matcherFor);
  return (text) => literals.has(text) || matchers.some((matches) => matches(text));
}
