// What has to be sought for one value to be found wherever it opens a door.
import { isUtf8 } from 'node:buffer';
import { unquoted } from '../text/words.ts';
import { isCredential, credentialsOfKey } from './credential.ts';
import { spellingsOf } from './disguises.ts';
import { isBase64 } from './malformed.ts';

/** `app:sesame` */
const LOGIN = /^[^\s:]{1,200}:(\S+)$/;

/** What a text stands for if it is base64, as a manifest's `data` is, and the password of a login in that. */
function behindBase64(text: string): string[] {
  const encoded = text.replace(/^Basic /, '');
  const bytes = Buffer.from(encoded, 'base64');
  if (!isBase64(encoded) || !isUtf8(bytes) || /[^\P{Cc}\s]/u.test(bytes.toString())) return [];
  const decoded = bytes.toString().trim();
  return [decoded, ...(LOGIN.exec(decoded)?.slice(1) ?? [])];
}

/** A credential as it is written, and as it is once quoting, escaping or base64 has been undone. */
export function formsOfCredential(bytes: Buffer): Buffer[] {
  if (!isUtf8(bytes)) return [bytes];
  const written = bytes.toString().trim();
  const inner = unquoted(written);
  const isQuoted = inner !== written && inner !== '';
  const bare = isQuoted ? Buffer.from(inner) : bytes;
  const spellings = spellingsOf(bare.toString('latin1')).map((text) => Buffer.from(text, 'latin1'));
  return [...(isQuoted ? [bytes] : []), ...spellings, ...behindBase64(inner.trim()).map((text) => Buffer.from(text))];
}

/** The same for each credential inside a value: the password of a URL is to be found outside that URL too. */
export function formsInside(key: string, bytes: Buffer): Buffer[][] {
  const inside = isCredential(key, bytes) ? credentialsOfKey(key, bytes).filter(({ isInside }) => isInside) : [];
  return inside.map(({ text }) => formsOfCredential(Buffer.from(text)));
}

export const formsOfValue = (key: string, bytes: Buffer): Buffer[] => [
  ...formsOfCredential(bytes),
  ...formsInside(key, bytes).flat(),
];
