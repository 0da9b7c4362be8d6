// A file's name is bytes, and need not be UTF-8. In one that is not, each byte past ASCII is kept as a lone surrogate,
// so that a path can be a string everywhere else.
import { isUtf8 } from 'node:buffer';
import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';

const SURROGATE_OF_ZERO = 0xdc00;
const KEPT_BYTE = /([\udc80-\udcff])/u;

function nameOf(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return String.fromCharCode(...Array.from(bytes, (byte) => (byte < 0x80 ? byte : SURROGATE_OF_ZERO + byte)));
}

/** The path of some bytes that were read as Latin-1. */
export function pathOf(latin1: string): string {
  if (!/[^ -~]/.test(latin1)) return latin1;
  return latin1
    .split('/')
    .map((name) => nameOf(Buffer.from(name, 'latin1')))
    .join('/');
}

/** A path as `node:fs` has to be given it. */
export function onDisk(path: string): string | Buffer {
  if (!KEPT_BYTE.test(path)) return path;
  const parts = path.split(KEPT_BYTE);
  return Buffer.concat(
    parts.map((part) => (KEPT_BYTE.test(part) ? Buffer.of(part.charCodeAt(0) - SURROGATE_OF_ZERO) : Buffer.from(part))),
  );
}

export const exists = (path: string): boolean => existsSync(onDisk(path));

export function isFile(path: string): boolean {
  return exists(path) && statSync(onDisk(path)).isFile();
}

/** A folder's entries, in the order of their names. */
export function entriesOf(folder: string): (readonly [name: string, entry: Dirent<Buffer>])[] {
  return readdirSync(onDisk(folder), { encoding: 'buffer', withFileTypes: true })
    .map((entry) => [nameOf(entry.name), entry] as const)
    .sort(([one], [other]) => (one < other ? -1 : 1));
}

/** An absolute path with no link in it. Its end need not exist. */
export function realPathOf(path: string): string {
  const absolute = resolve(path);
  if (exists(absolute)) return pathOf(realpathSync.native(onDisk(absolute), 'latin1'));
  return join(realPathOf(dirname(absolute)), basename(absolute));
}

/** Whether an absolute path is another, or is inside it. */
export const isWithin = (path: string, folder: string): boolean => `${path}${sep}`.startsWith(join(folder, sep));
