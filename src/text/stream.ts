import type { Problem } from './problem.ts';

/** All that a stream holds. It stops reading once that is more than `maxBytes`. */
export async function readUpTo(
  stream: AsyncIterable<Buffer>,
  maxBytes: number,
  tooLarge: () => Problem,
): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
