import { readFileSync, statSync } from 'node:fs';
import { Problem } from '../text/problem.ts';
import { readUpTo } from '../text/stream.ts';
import { onDisk } from './disk.ts';

/** Several times the largest charts, rendered with their CRDs. */
export const MAX_FILE_BYTES = 32 * 1024 * 1024;

export class FileTooLarge extends Problem {}

export const fileTooLarge = (): Problem =>
  new FileTooLarge('larger than the limit of 32 MiB; split it, or leave it out with --exclude');

export const readStream = (stream: AsyncIterable<Buffer>): Promise<Buffer> =>
  readUpTo(stream, MAX_FILE_BYTES, fileTooLarge);

export function readRegularFile(file: string): Buffer {
  const stats = statSync(onDisk(file));
  if (!stats.isFile()) throw new Problem('not a regular file');
  if (stats.size > MAX_FILE_BYTES) throw fileTooLarge();
  return readFileSync(onDisk(file));
}
