import type { FilePlace } from '../scan/scan.ts';
import type { Path } from '../text/words.ts';
import { documentsIn, type FileDocument } from './documents.ts';

/** A value in a file, and how to find the lines of what is in it. */
export interface Located<Value = unknown> extends FilePlace {
  readonly value: Value;
  readonly origin: FileDocument['origin'];
  /** It was found by searching text, in which the object that it belongs to is not known. */
  readonly isLoose?: boolean;
  /** For what was rendered: the files in which its values may be spelt out, the likeliest first. */
  readonly sources?: readonly string[];
}

/** A value that stands at a path of another. */
export function inside<Value>(outer: Located, path: Path, value: Value): Located<Value> {
  return { ...outer, value, lineOf: (inner, inText) => outer.lineOf([...path, ...inner], inText) };
}

/** The documents in a text that stands at a path. Text that is no YAML has none. */
export function documentsInText(outer: Located, path: Path, text: string): Located[] {
  const documents = [...documentsIn(text, false)].filter((document) => 'value' in document);
  return documents.map((document) => ({
    ...outer,
    value: document.value,
    origin: document.origin === 'as written' ? outer.origin : document.origin,
    lineOf: (inner, inText) => outer.lineOf(path, document.lineOf(inner, inText)),
  }));
}
