import { createReadStream, readFileSync, statSync } from 'node:fs';
import { Problem } from '../text/problem.ts';

/** Several times the largest charts, rendered with their CRDs. */
const MAX_BYTES = 32 * 1024 * 1024;

const tooLarge = (): Problem =>
  new Problem('larger than the limit of 32 MiB; split it, or leave it out with --exclude');

export async function readStream(stream: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    if (bytes > MAX_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function readRegularFile(file: string): Buffer {
  const stats = statSync(file);
  if (!stats.isFile()) throw new Problem('not a regular file');
  if (stats.size > MAX_BYTES) throw tooLarge();
  return readFileSync(file);
}

/** A path on the command line may be a pipe, as in `<(helm template ...)`. */
export async function readNamed(file: string): Promise<Buffer> {
  return statSync(file).isFile() ? readRegularFile(file) : readStream(createReadStream(file));
}
