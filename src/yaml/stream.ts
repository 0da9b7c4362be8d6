import { countLineBreaks } from '../text/lines.ts';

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
const SEPARATOR_LINE = /^---(?!-)/gm;
/** What cat makes of a file without a final newline and the next one: `key: value---\napiVersion: v1` */
const SEPARATOR_AFTER_TEXT = /---(?=\r?\napiVersion:)(?<!----)/g;

/** Some JSON files start with comments: `// Generated` */
const LEADING_COMMENTS = /^(?:\s*\/\/.*\r?\n)+/;
/** `{ "kind"` */
const JSON_START = /^\s*\{\s*"/;
/** A brace, or a string or a comment, whose braces do not count: `{`, `"a } b"`, `# {` */
const JSON_TOKEN = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|(?<!\S)#.*|[{}]/g;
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

function* separatorCuts(source: string, separator: RegExp): Generator<Cut> {
  for (const { index } of source.matchAll(separator)) yield { end: index, nextStart: index + '---'.length };
}

const hasContent = (text: string): boolean => LEADING_FILLER.exec(text)?.[0].length !== text.length;

function* piecesOf(whole: DocumentText, cuts: Iterable<Cut>): Generator<DocumentText> {
  let { firstLine } = whole;
  let start = 0;
  for (const { end, nextStart } of cuts) {
    const text = whole.text.slice(start, end);
    if (hasContent(text)) yield { text, firstLine };
    firstLine += countLineBreaks(text);
    start = nextStart;
  }
  const text = whole.text.slice(start);
  if (hasContent(text)) yield { text, firstLine };
}

/** The documents of a file, unparsed, so that one that is broken hides no other and only one is in memory at a time. */
export function documentTexts(file: string): Iterable<DocumentText> {
  // The comments' line breaks stay, so that lines keep their numbers.
  const text = file.replace(LEADING_COMMENTS, (comments) => comments.replace(/.+/g, ''));
  const isJson = JSON_START.test(text) && !/^---/m.test(text);
  return piecesOf({ text, firstLine: 1 }, isJson ? jsonCuts(text) : separatorCuts(text, SEPARATOR_LINE));
}

/** The documents that were glued into one. Only for a text that does not parse: in one that does, `---` is no separator. */
export function gluedTexts(document: DocumentText): DocumentText[] {
  return [...piecesOf(document, separatorCuts(document.text, SEPARATOR_AFTER_TEXT))];
}
