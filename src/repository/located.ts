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

export interface ParsedText {
  readonly documents: readonly Located[];
  /** Some of it is neither YAML nor a template of that. */
  readonly hasUnparsedPart: boolean;
}

/** The documents in a text that stands at a path. Text that is no YAML has none. */
export function parseText(outer: Located, path: Path, text: string): ParsedText {
  const parts = [...documentsIn(text, false)];
  const documents = parts
    .filter((part) => 'value' in part)
    .map((document): Located => ({
      ...outer,
      value: document.value,
      origin: document.origin === 'as written' ? outer.origin : document.origin,
      lineOf: (inner, inText) => outer.lineOf(path, document.lineOf(inner, inText)),
    }));
  return { documents, hasUnparsedPart: parts.some((part) => 'reason' in part && part.reason !== 'template') };
}
