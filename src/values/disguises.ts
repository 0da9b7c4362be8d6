// The ways in which a value is spelt otherwise inside a longer text. Texts here have one character for each byte.
import { isUtf8 } from 'node:buffer';

export const bytesOfText = (text: string): string => Buffer.from(text).toString('latin1');

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

const PERCENT = /%([0-9a-f]{2})/gi;
/** `\"`, `\u0026` */
const BACKSLASH = /\\(?:u([0-9a-fA-F]{4})|(.))/g;
/** `&amp;`, `&#39;`, `&#x26;` */
const ENTITY = /&(amp|lt|gt|quot|apos|#\d{2,3}|#x[0-9a-fA-F]{2});/g;
/** YAML and SQL double a quote, Kubernetes a dollar, and INI files a percent sign. */
const DOUBLED = /(['"$%])\1/g;

const characterOf = (hex: string): string => String.fromCharCode(Number.parseInt(hex, 16));

function unescaped(text: string): string {
  return text.replace(BACKSLASH, (_, hex: string | undefined, plain: string) =>
    hex === undefined ? (ESCAPES[plain] ?? plain) : bytesOfText(characterOf(hex)),
  );
}

const percentDecoded = (text: string): string => text.replace(PERCENT, (_, hex: string) => characterOf(hex));
const undoubled = (text: string): string => text.replace(DOUBLED, '$1');
const entityOf = (name: string): string =>
  ENTITIES[name] ?? String.fromCharCode(Number(name.replace('#x', '0x').replace('#', '')));

const UNDOINGS: readonly ((text: string) => string)[] = [
  unescaped,
  // JSON inside JSON.
  (text) => unescaped(unescaped(text)),
  percentDecoded,
  // A form's space is a plus.
  (text) => percentDecoded(text.replaceAll('+', ' ')),
  (text) => text.replace(ENTITY, (_, name: string) => entityOf(name)),
  undoubled,
  (text) => percentDecoded(undoubled(text)),
];

/** A text, and each other text that it gives when one kind of escaping is undone. */
export function spellingsOf(text: string): string[] {
  if (!/[\\%&'"$+]/.test(text)) return [text];
  return [...new Set([text, ...UNDOINGS.map((undo) => undo(text))])];
}

/** A file keeps a value of several lines with any indentation, or in quotes with `\n`. */
export const withoutLayout = (text: string): string => text.replace(/[ \t\r\n]|\\[nr]/g, '');

const BASE64_RUN = /[A-Za-z0-9+/]+={0,2}/g;
const MIN_RUN = 8;
/** The break after a full line of wrapped base64: `A…\n` */
const WRAP = /(?<=[A-Za-z0-9+/]{64})\r?\n[ \t]{0,40}/g;

/** What each run of base64 in a text stands for, as a pull Secret's `auth` or a manifest's `data` does. */
export function* decodedRunsOf(text: string): Generator<{ bytes: string; isText: boolean }> {
  const unwrapped = text.includes('\n') ? text.replace(WRAP, '') : text;
  for (const [run] of unwrapped.matchAll(BASE64_RUN)) {
    if (run.length < MIN_RUN && run.length < text.length) continue;
    const bytes = Buffer.from(run, 'base64');
    yield { bytes: bytes.toString('latin1'), isText: isUtf8(bytes) };
  }
}
