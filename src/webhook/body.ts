import type { IncomingMessage } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { parseJson } from '../text/fields.ts';
import { jsonExcess } from '../text/json-limits.ts';
import { Problem } from '../text/problem.ts';

/** An update of a 1 MiB Secret is a review of 2.8 MB, and annotations add to that. */
const MAX_BYTES = 7 * 1024 * 1024;
/** Below this, a body can do no harm however it is nested and however many arrive at once. */
const SMALL_BYTES = 64 * 1024;
const LARGE_AT_ONCE = 4;

export class BadRequest extends Problem {
  readonly status: number;

  constructor(status: number, cause: string) {
    super(cause);
    this.status = status;
  }
}

const tooLarge = (): BadRequest => new BadRequest(413, 'the body is larger than the limit of 7 MiB');
const cutOff = (): BadRequest => new BadRequest(400, 'the connection ended before the body did');

// Not express.json(): it puts the raw body on its errors, and cannot bound nesting before it parses.
function bytesOf(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    if (request.destroyed) reject(cutOff());
    let chunks: Buffer[] = [];
    let bytes = 0;
    request.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= MAX_BYTES) chunks.push(chunk);
      else {
        chunks = [];
        reject(tooLarge());
      }
    });
    request.on('end', () => resolve(Buffer.concat(chunks.splice(0))));
    request.on('error', () => reject(cutOff()));
  });
}

function parse(bytes: Buffer): unknown {
  const excess = bytes.length > SMALL_BYTES ? jsonExcess(bytes) : undefined;
  if (excess !== undefined) throw new BadRequest(413, `the body ${excess}`);
  const body = parseJson(bytes.toString());
  if (body === undefined) throw new BadRequest(400, 'the body is not valid JSON');
  return body;
}

let turnEnd: Promise<void> | undefined;

/**
 * Resolves once all that has arrived in this turn of the event loop has been read. Reviews that wait for it are judged
 * back to back, while the code is in the CPU's caches, and not each between two system calls.
 */
function endOfTurn(): Promise<void> {
  return (turnEnd ??= setImmediate().then(() => (turnEnd = undefined)));
}

export type BodyReader = <T>(request: IncomingMessage, use: (body: unknown) => Promise<T>) => Promise<T>;

/** Large bodies take turns, and wait unread in the kernel's buffers meanwhile. That is what bounds the memory. */
export function bodyReader(): BodyReader {
  const inTurn = pLimit(LARGE_AT_ONCE);
  return <T>(request: IncomingMessage, use: (body: unknown) => Promise<T>) => {
    if (!/^application\/json\s*(?:;|$)/i.test(request.headers['content-type'] ?? '')) {
      throw new BadRequest(415, 'Content-Type must be application/json');
    }
    const length = Number(request.headers['content-length'] ?? MAX_BYTES);
    if (length > MAX_BYTES) throw tooLarge();
    const read = async (): Promise<T> => {
      const bytes = await bytesOf(request);
      await endOfTurn();
      return use(parse(bytes));
    };
    return length <= SMALL_BYTES ? read() : inTurn(read);
  };
}
