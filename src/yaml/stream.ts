import { countLineBreaks } from '../text/lines.ts';

/** The text of one document of a file. */
export interface DocumentText {
  readonly text: string;
  readonly firstLine: number;
}

/** Like kubectl, this cuts at each line that starts with `---`. So does `cat`, after a file without a final newline. */
const SEPARATOR = /^---(?!-)|---(?=\r?\napiVersion:)(?<!----)/gm;

const LEADING_COMMENTS = /^(?:\s*\/\/.*)+/;
const JSON_START = /^\s*\{\s*"/;
const JSON_TOKEN = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|[{}]/g;
const NOTHING = /^(?:\s+|[#%].*)*/;

/** Where each but the first of some JSON objects that stand back to back begins. */
function* jsonCuts(source: string): Generator<[number, number]> {
  let [depth, started] = [0, false];
  for (const { 0: token, index } of source.matchAll(JSON_TOKEN)) {
    if (token === '}') depth--;
    else if (token === '{' && depth++ === 0) {
      if (started) yield [index, index];
      started = true;
    }
  }
}

function* separatorCuts(source: string): Generator<[number, number]> {
  for (const { index } of source.matchAll(SEPARATOR)) yield [index, index + 3];
}

/** The documents of a file, unparsed, so that one that is broken hides no other and only one is in memory at a time. */
export function* documentTexts(file: string): Generator<DocumentText> {
  const source = file.replace(LEADING_COMMENTS, (comments) => comments.replace(/.+/g, ''));
  const cuts = JSON_START.test(source) && !/^---/m.test(source) ? jsonCuts(source) : separatorCuts(source);
  let [start, firstLine] = [0, 1];
  for (let done = false; !done;) {
    const next = cuts.next();
    const [end, resume] = next.done ? [source.length, 0] : next.value;
    const text = source.slice(start, end);
    if (NOTHING.exec(text)?.[0].length !== text.length) yield { text, firstLine };
    [start, firstLine, done] = [resume, firstLine + countLineBreaks(text), next.done === true];
  }
}
