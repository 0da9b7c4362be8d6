// Finds the line of a repository on which a rendered value is spelt out.
import { LRUCache } from 'lru-cache';
import { toBase64 } from '../kinds/secret.ts';
import { decodeText } from '../text/lines.ts';
import { MAX_FILE_BYTES, readRegularFile } from './read.ts';

/** A shorter value turns up by chance, so it counts only on a line with its key. */
const MIN_LENGTH_WITHOUT_KEY = 6;

export interface FileLine {
  readonly file: string;
  readonly line?: number;
}

/** A private key's first and last lines are those of any other. */
function tellingLineOf(value: string): string {
  const lines = value.trim().split('\n');
  return lines[Math.floor(lines.length / 2)]?.trim() ?? '';
}

const formsOf = (value: string): string[] => [tellingLineOf(value), toBase64(value)].filter((form) => form !== '');

/** Searches the sources of renderings. It keeps the files that it has read. */
export class SourceSearch {
  readonly #texts = new LRUCache<string, string>({
    maxSize: 2 * MAX_FILE_BYTES,
    // The cache refuses a size of 0.
    sizeCalculation: ({ length }) => length + 1,
    memoMethod(file) {
      try {
        return decodeText(readRegularFile(file));
      } catch {
        return '';
      }
    },
  });

  besideKey(files: readonly string[], key: string, value: string): FileLine | undefined {
    return this.#lineWith(files, formsOf(value), key);
  }

  anywhere(files: readonly string[], value: string): FileLine | undefined {
    const longForms = value.length < MIN_LENGTH_WITHOUT_KEY ? [] : formsOf(value);
    return this.#lineWith(files, longForms, '');
  }

  /** Where a key is written, whatever its value. */
  ofKey(file: string, key: string): FileLine {
    return this.#lineWith([file], [`${key}:`, `: ${key}`], '') ?? { file };
  }

  /** The first line that has one of the forms of a value, and also the key, and is no comment. */
  #lineWith(files: readonly string[], forms: readonly string[], key: string): FileLine | undefined {
    for (const file of files) {
      const text = this.#texts.memo(file);
      const present = forms.filter((form) => text.includes(form));
      if (present.length === 0) continue;
      const has = (line: string): boolean => line.includes(key) && present.some((form) => line.includes(form));
      const index = text.split('\n').findIndex((line) => has(line) && !line.trimStart().startsWith('#'));
      if (index !== -1) return { file, line: index + 1 };
    }
    return undefined;
  }
}
