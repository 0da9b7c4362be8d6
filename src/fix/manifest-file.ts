// A file of manifests in which one object can be replaced, while all else stays byte for byte.
import { isDeepStrictEqual } from 'node:util';
import { dump } from 'js-yaml';
import { documentsIn } from '../repository/documents.ts';
import { readRegularFile } from '../repository/read.ts';
import { type Fields, fieldsAt, listAt } from '../text/fields.ts';
import { countLineBreaks } from '../text/lines.ts';
import { parseJson } from '../yaml/json.ts';
import { type YamlDocument, parseYaml } from '../yaml/parse.ts';
import { documentTexts } from '../yaml/stream.ts';
import { ByHand } from './plain-secret.ts';

/** One document of a file, and where it stands in the text. */
export interface PlacedDocument {
  readonly start: number;
  readonly text: string;
  readonly firstLine: number;
  readonly lastLine: number;
  /** Undefined if it is a template, is broken, or hides values behind a repeated key. */
  readonly parsed?: YamlDocument;
}

export interface ManifestFile {
  readonly path: string;
  readonly bytes: Buffer;
  /** With any byte order mark. */
  readonly text: string;
  readonly encoding: 'utf8' | 'utf16le';
  readonly documents: readonly PlacedDocument[];
}

export function readManifestFile(path: string): ManifestFile {
  const bytes = readRegularFile(path);
  const encoding = bytes[0] === 0xff ? 'utf16le' : 'utf8';
  const text = bytes.toString(encoding);
  if (!Buffer.from(text, encoding).equals(bytes)) throw new ByHand('the file is not UTF-8; save it as that');
  let end = 0;
  const documents = [...documentTexts(text.replace(/^\uFEFF/, ''))].map(({ text: own, firstLine }) => {
    const start = text.indexOf(own, end);
    if (start === -1) throw new ByHand('the file starts with comments that are not YAML; remove them');
    end = start + own.length;
    const [only, other] = documentsIn(own, false);
    const parsed = only && !other && 'value' in only && only.origin === 'as written' ? only : undefined;
    return { start, text: own, firstLine, lastLine: firstLine + countLineBreaks(own.trimEnd()), parsed };
  });
  return { path, bytes, text, encoding, documents };
}

export const yamlOf = (object: unknown): string =>
  dump(object, { lineWidth: -1, noRefs: true, skipInvalid: true, noArrayIndent: true });

/** A text with the line ends of another. */
export const withLineEndsOf = (model: string, text: string): string =>
  model.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text;

/** `  # note`, `...`, or nothing */
const FILLER_LINE = /^(?:\s*(?:#.*)?|\.{3}\s*|%.*)$/;
const isFiller = (line: string): boolean => FILLER_LINE.test(line.trimEnd());
const indentOf = (line: string): number => line.search(/\S/);

/** The first line of a List's item, and the line after its last. */
function linesOfItem(lines: readonly string[], { lineOf }: YamlDocument, index: number): [number, number] {
  const from = lines.findLastIndex((line, at) => at < lineOf(['items', index]) && line.trimStart().startsWith('-'));
  const next = lines.findIndex(
    (line, at) => at > from && !isFiller(line) && indentOf(line) <= indentOf(lines[from] ?? ''),
  );
  return [from, next === -1 ? lines.length : next];
}

/** The comments among some lines. What is also in `content` is a part of a value. */
function commentsIn(lines: readonly string[], content: string): string[] {
  const isComment = (text: string): boolean =>
    !content.includes(JSON.stringify(text.replace(/["'][,}\] ]*(?:#.*)?$/, '')).slice(1, -1));
  return lines.flatMap(
    (line) => [...line.matchAll(/(?<!\S)#/g)].map(({ index }) => line.slice(index).trimEnd()).find(isComment) ?? [],
  );
}

/**
 * A document's text with one object replaced. `item` is its index in a List. The comments that stood inside it go above
 * it, but for those that `repeatsValue`.
 */
export function withObject(
  text: string,
  item: number | undefined,
  object: Fields,
  repeatsValue: (comment: string) => boolean,
): string {
  const [parsed] = parseYaml(text);
  const { value } = parsed ?? {};
  const expected: unknown = JSON.parse(
    JSON.stringify(
      item === undefined ? object : { ...fieldsAt(value), items: listAt(value, 'items').with(item, object) },
    ),
  );
  if (!parsed || parseJson(text) !== undefined)
    return withLineEndsOf(
      text,
      text.replace(text.trim(), () => JSON.stringify(expected, null, 2)),
    );

  const lines = text.split(/(?<=\n)/);
  const [from, to] =
    item === undefined ? [lines.findIndex((line) => !isFiller(line)), lines.length] : linesOfItem(lines, parsed, item);
  const content = JSON.stringify(value);
  // A block of text may end in lines that look like comments.
  const isOwn = (line: string): boolean =>
    !isFiller(line) || (indentOf(line) > 0 && commentsIn([line], content).length === 0);
  const end = lines.findLastIndex((line, at) => at >= from && at < to && isOwn(line)) + 1;
  const indent = item === undefined ? '' : ' '.repeat(indentOf(lines[from] ?? ''));
  const comments = commentsIn(lines.slice(from, end), content).filter((comment) => !repeatsValue(comment));
  const written = `${comments.map((comment) => `${comment}\n`).join('')}${yamlOf(item === undefined ? object : [object])}`;
  const result =
    lines.slice(0, from).join('') +
    withLineEndsOf(text, written.replace(/^(?=.)/gm, indent)) +
    lines.slice(end).join('');
  const [again, other] = documentsIn(result, false);
  if (other || !again || !('value' in again) || !isDeepStrictEqual(JSON.parse(JSON.stringify(again.value)), expected))
    throw new ByHand('it shares a line or an anchor with something else; give it a document of its own');
  return result;
}
