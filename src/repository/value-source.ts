// Finds the line of a repository on which a rendered value is spelt out.
import { existsSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { toBase64 } from '../kinds/secret.ts';
import { decodeText } from '../text/lines.ts';
import type { Located } from './located.ts';
import { MAX_FILE_BYTES, readRegularFile } from './read.ts';
import type { RenderedObject } from './rendering.ts';

/** A shorter value turns up by chance, so it counts only on a line with its key. */
const MIN_LENGTH_WITHOUT_KEY = 6;

/** The object, placed where one of its values is spelt out. It stays where it is if no source has the value. */
export type ValuePlacer = (object: RenderedObject, key: string, value: string) => Located;

function longestLineOf(value: string): string {
  return value.split('\n').reduce((one, other) => (other.length > one.length ? other : one));
}

/** The first line, from 1, that has one of the forms of a value, and also the key unless that is empty. */
function lineWith(forms: readonly string[], key: string, text: string): number | undefined {
  const present = forms.filter((form) => text.includes(form));
  if (present.length === 0) return undefined;
  const index = text.split('\n').findIndex((line) => line.includes(key) && present.some((form) => line.includes(form)));
  return index === -1 ? undefined : index + 1;
}

/** Looks for a value plain and as base64, first beside its key and then anywhere. It keeps the files that it has read. */
export function valuePlacer(): ValuePlacer {
  const texts = new LRUCache<string, string>({
    maxSize: 2 * MAX_FILE_BYTES,
    // The cache refuses a size of 0.
    sizeCalculation: ({ length }) => length + 1,
    memoMethod: (file) => (existsSync(file) ? decodeText(readRegularFile(file)) : ''),
  });

  function search({ located, sources }: RenderedObject, forms: readonly string[], key: string): Located | undefined {
    for (const file of sources) {
      const line = lineWith(forms, key, texts.memo(file));
      if (line !== undefined) return { ...located, file, lineOf: () => line };
    }
    return undefined;
  }

  return (object, key, value) => {
    const forms = [longestLineOf(value).trim(), toBase64(value)].filter((form) => form !== '');
    const longForms = forms.filter((form) => form.length >= MIN_LENGTH_WITHOUT_KEY);
    return search(object, forms, key) ?? search(object, longForms, '') ?? object.located;
  };
}
