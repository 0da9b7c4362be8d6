import { Problem } from '../../text/problem.ts';

/** How a file starts as git-crypt stores it, and as it stands in a checkout that was not unlocked. */
const HEADER = Buffer.from('\0GITCRYPT\0');

/** How the key starts that unlocks them all. */
const KEY_HEADER = '\0GITCRYPTKEY';

export const isGitCryptKey = (text: string): boolean => text.startsWith(KEY_HEADER);

export class LockedFile extends Problem {}

/** The same bytes. Throws if they are ciphertext, which would pass for a binary key. */
export function unlessLocked(bytes: Buffer): Buffer {
  if (HEADER.equals(bytes.subarray(0, HEADER.length))) throw new LockedFile('encrypted by git-crypt');
  return bytes;
}
