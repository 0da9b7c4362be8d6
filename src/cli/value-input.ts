// How a command is given a value. It never comes as an argument, which would land in the shell's history.
import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { decodeText } from '../text/lines.ts';
import { Problem, causeOf } from '../text/problem.ts';
import { readUpTo } from '../text/stream.ts';

/** No Secret is larger. */
const MAX_BYTES = 1024 * 1024;

const readAll = (stream: AsyncIterable<Buffer>): Promise<Buffer> =>
  readUpTo(stream, MAX_BYTES, () => new Problem('larger than the limit of 1 MiB'));

async function prompted(): Promise<Buffer> {
  const unseen = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: unseen, terminal: true, historySize: 0 });
  process.stderr.write('Value (one line; it is not shown): ');
  const lines: string[] = [];
  // A paste brings all its lines at once, and none of them must be left for the shell.
  terminal.on('line', (line) => {
    lines.push(line);
    setImmediate(() => terminal.close());
  });
  await new Promise((resolve) => terminal.once('close', resolve));
  process.stderr.write('\n');
  return Buffer.from(lines.join('\n'));
}

/** From a file, or for `-` from standard input, where a terminal gets a prompt. An error never repeats `source`, which may be a value. */
export async function readValue(source: string): Promise<Buffer> {
  const stream = source === '-' ? process.stdin : createReadStream(source);
  const bytes = await (source === '-' && process.stdin.isTTY ? prompted() : readAll(stream)).catch((error: unknown) => {
    throw new Problem(
      `cannot read the value from ${source === '-' ? 'standard input' : 'its file'}: ${causeOf(error)}`,
    );
  });
  // A text loses its byte order mark. A keystore stays as it is.
  const text = decodeText(bytes);
  const value = isUtf8(bytes) || !text.includes('\uFFFD') ? Buffer.from(text) : bytes;
  if (value.toString().trim() === '') throw new Problem('the value is empty');
  return value;
}
