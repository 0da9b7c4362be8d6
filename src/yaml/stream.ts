import { countLineBreaks } from '../text/lines.ts';
import { either } from '../text/regex.ts';

/** The text of one document of a file. */
export interface DocumentText {
  readonly text: string;
  readonly firstLine: number;
}

/** Where one document ends and the next starts. */
interface Cut {
  readonly end: number;
  readonly nextStart: number;
}

/** Like kubectl, this cuts at each line that starts with `---`. */
const SEPARATOR_LINE = /^---(?!-)/m;
/** What cat makes of a file without a final newline and the next one: `key: value---\napiVersion: v1` */
const SEPARATOR_AFTER_TEXT = /---(?=\r?\napiVersion:)(?<!----)/;
const SEPARATOR = either([SEPARATOR_LINE, SEPARATOR_AFTER_TEXT], 'gm');

/** Some JSON files start with comments: `// Generated` */
const LEADING_COMMENTS = /^(?:\s*\/\/.*)+/;
/** `{ "kind"` */
const JSON_START = /^\s*\{\s*"/;
/** A brace, or a string, whose braces do not count: `{`, `"a } b"` */
const JSON_TOKEN = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|[{}]/g;
/** White space, comments and directives: `# note\n%YAML 1.1` */
const LEADING_FILLER = /^(?:\s+|[#%].*)*/;

/** The cuts between JSON objects that stand back to back. */
function* jsonCuts(source: string): Generator<Cut> {
  let depth = 0;
  let isFirst = true;
  for (const { 0: token, index } of source.matchAll(JSON_TOKEN)) {
    if (token === '}') depth--;
    if (token !== '{') continue;
    if (depth === 0) {
      if (!isFirst) yield { end: index, nextStart: index };
      isFirst = false;
    }
    depth++;
  }
}

function* separatorCuts(source: string): Generator<Cut> {
  for (const { index } of source.matchAll(SEPARATOR)) yield { end: index, nextStart: index + '---'.length };
}

function* piecesOf(source: string): Generator<string> {
  const isJson = JSON_START.test(source) && !/^---/m.test(source);
  let start = 0;
  for (const { end, nextStart } of isJson ? jsonCuts(source) : separatorCuts(source)) {
    yield source.slice(start, end);
    start = nextStart;
  }
  yield source.slice(start);
}

const hasContent = (text: string): boolean => LEADING_FILLER.exec(text)?.[0].length !== text.length;

/** The documents of a file, unparsed, so that one that is broken hides no other and only one is in memory at a time. */
export function* documentTexts(file: string): Generator<DocumentText> {
  // The comments' line breaks stay, so that lines keep their numbers.
  const source = file.replace(LEADING_COMMENTS, (comments) => comments.replace(/.+/g, ''));
  let firstLine = 1;
  for (const text of piecesOf(source)) {
    if (hasContent(text)) yield { text, firstLine };
    firstLine += countLineBreaks(text);
  }
}
