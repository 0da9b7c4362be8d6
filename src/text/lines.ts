import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** UTF-8, or the encoding that a byte order mark names. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, 'utf-8');
}

export function countLineBreaks(text: string): number {
  let count = 0;
  const breaks = /\r\n?|\n/g;
  while (breaks.test(text)) count++;
  return count;
}

/** Turns offsets into line numbers, counted from 1. */
export function lineFinder(source: string): (offset: number) => number {
  const starts = new Uint32Array(countLineBreaks(source) + 1);
  const breaks = /\r\n?|\n/g;
  for (let line = 1; breaks.test(source); line++) starts[line] = breaks.lastIndex;
  return (offset) => {
    // A binary search for the number of lines that start at or before the offset.
    let low = 0;
    let high = starts.length;
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    return Math.max(1, low);
  };
}
