// The ways in which a value is spelt otherwise inside a longer text. Texts here have one character for each byte.
import { isUtf8 } from 'node:buffer';

export const bytesOfText = (text: string): string => Buffer.from(text).toString('latin1');

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", '#34': '"', '#39': "'" };

const PERCENT = /%([0-9a-f]{2})/gi;
/** `\"`, `\u0026` */
const BACKSLASH = /\\(?:u([0-9a-fA-F]{4})|(.))/g;
/** `&amp;`, `&#39;` */
const ENTITY = /&(amp|lt|gt|quot|apos|#34|#39);/g;
/** YAML and SQL double a quote, and Kubernetes a dollar. */
const DOUBLED = /(['$])\1/g;

const characterOf = (hex: string): string => String.fromCharCode(Number.parseInt(hex, 16));

function unescaped(text: string): string {
  return text.replace(BACKSLASH, (_, hex: string | undefined, plain: string) =>
    hex === undefined ? (ESCAPES[plain] ?? plain) : bytesOfText(characterOf(hex)),
  );
}

const UNDOINGS: readonly ((text: string) => string)[] = [
  unescaped,
  (text) => text.replace(PERCENT, (_, hex: string) => characterOf(hex)),
  (text) => text.replace(ENTITY, (_, name: string) => ENTITIES[name] ?? ''),
  (text) => text.replace(DOUBLED, '$1'),
];

/** A text, and each other text that it gives when one kind of escaping is undone. */
export function spellingsOf(text: string): string[] {
  if (!/[\\%&'$]/.test(text)) return [text];
  return [text, ...UNDOINGS.map((undo) => undo(text)).filter((other) => other !== text)];
}

/** A file keeps a value of several lines with any indentation, or in quotes with `\n`. */
export const withoutLayout = (text: string): string => text.replace(/[ \t\r\n]|\\[nr]/g, '');

const BASE64_RUN = /[A-Za-z0-9+/]+={0,2}/g;
const MIN_RUN = 8;

/** What each run of base64 in a text stands for, as a pull Secret's `auth` or a manifest's `data` does. */
export function* decodedRunsOf(text: string): Generator<{ bytes: string; isText: boolean }> {
  for (const [run] of text.matchAll(BASE64_RUN)) {
    if (run.length % 4 !== 0 || (run.length < MIN_RUN && run.length < text.length)) continue;
    const bytes = Buffer.from(run, 'base64');
    yield { bytes: bytes.toString('latin1'), isText: isUtf8(bytes) };
  }
}
