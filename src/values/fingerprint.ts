import { createHmac, randomBytes } from 'node:crypto';

/** New in each run, so that a fingerprint would tell nobody anything even if it were shown. */
const KEY = randomBytes(32);

/** White space, and line breaks as they are written inside quotes: ` `, `\\n` */
const LAYOUT = /\s|\\n/g;

/** Stands for a value where values are compared. A private key has one, however it is indented or quoted. */
export function fingerprintOf(value: string): string {
  const text = value.startsWith('-----BEGIN') ? value.replace(LAYOUT, '') : value.trim();
  return createHmac('sha256', KEY).update(text).digest('base64');
}
