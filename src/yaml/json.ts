/** JSON.parse's errors quote their input, so they are dropped here. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const MAX_DEPTH = 100;
const MAX_ELEMENTS = 500_000;

const byteOf = (character: string): number => character.charCodeAt(0);
const QUOTE = byteOf('"');
const BACKSLASH = byteOf('\\');
const COMMA = byteOf(',');
const OPEN_LIST = byteOf('[');
const CLOSE_LIST = byteOf(']');
const OPEN_MAP = byteOf('{');
const CLOSE_MAP = byteOf('}');

/** The offset of the quote that closes the string which opens at `start`. */
function endOfString(json: Buffer, start: number): number {
  for (let end = json.indexOf(QUOTE, start + 1); end !== -1; end = json.indexOf(QUOTE, end + 1)) {
    let slashes = 0;
    while (json[end - 1 - slashes] === BACKSLASH) slashes++;
    if (slashes % 2 === 0) return end;
  }
  return json.length;
}

/**
 * Names the limit that a JSON text exceeds. It has to be known before parsing: a few megabytes of brackets
 * become hundreds of megabytes of objects, and JSON.parse takes no limits.
 */
export function jsonExcess(json: Buffer): string | undefined {
  let depth = 0;
  let elements = 0;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) at = endOfString(json, at);
    else if (byte === CLOSE_LIST || byte === CLOSE_MAP) depth--;
    else if (byte === COMMA) elements++;
    else if (byte === OPEN_LIST || byte === OPEN_MAP) {
      elements++;
      depth++;
      if (depth > MAX_DEPTH) return `is nested more than ${MAX_DEPTH} levels deep`;
    }
    if (elements > MAX_ELEMENTS) return `has more than ${MAX_ELEMENTS} fields and items`;
  }
  return undefined;
}
