export interface Token {
  readonly type: 'text' | 'word' | 'symbol';
  /** For text, without its quotes and escapes. */
  readonly value: string;
  readonly offset: number;
  /** Text that keeps its lines, and starts on the next one. */
  readonly isBlock?: boolean;
}

const PATTERNS = {
  /** `// note`, `# note` */
  blank: /\s+|(?:\/\/|#).*|\/\*[^]*?(?:\*\/|$)/y,
  /** `|||\n  text\n|||` */
  block: /\|\|\|-?[ \t]*\r?\n((?:.*\r?\n)*?)(?:[ \t]*\|\|\||.*$)/y,
  /** `@'a''b'`, `@"a"` */
  verbatim: /@(?:'((?:[^']|'')*)'?|"((?:[^"]|"")*)"?)/y,
  /** `'a\'b'`, `"a"` */
  quoted: /'([^'\\]*(?:\\[^][^'\\]*)*)'?|"([^"\\]*(?:\\[^][^"\\]*)*)"?/y,
  word: /\w+/y,
  /** `:`, `+::`, `==`, `{` */
  symbol: /\+?:{1,3}|[=!<>]=|[^]/y,
};

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' };
const unescaped = (text: string): string => text.replace(/\\([^])/g, (_, letter: string) => ESCAPES[letter] ?? letter);

function withoutIndent(block: string): string {
  const indent = /^[ \t]*/.exec(block.replace(/^\n+/, ''))?.[0] ?? '';
  return `\n${block}`.replaceAll(`\n${indent}`, '\n').slice(1);
}

function tokenOf(name: string, { 0: written, 1: first, 2: second, index: offset }: RegExpExecArray): Token {
  const inner = first ?? second ?? '';
  if (name === 'block') return { type: 'text', value: withoutIndent(inner), offset, isBlock: true };
  if (name === 'verbatim' || name === 'quoted')
    return { type: 'text', value: name === 'quoted' ? unescaped(inner) : inner, offset };
  return { type: name === 'word' ? 'word' : 'symbol', value: written, offset };
}

const IN_ORDER = Object.entries(PATTERNS);

/** Any text gives tokens. A string or a comment that is not closed runs to the end. */
export function* tokensOf(source: string): Generator<Token, undefined> {
  let offset = 0;
  while (offset < source.length) {
    for (const [name, pattern] of IN_ORDER) {
      pattern.lastIndex = offset;
      const match = pattern.exec(source);
      if (!match) continue;
      offset = pattern.lastIndex;
      if (name !== 'blank') yield tokenOf(name, match);
      break;
    }
  }
}
