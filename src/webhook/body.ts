import type { IncomingMessage } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Eventually } from '../admission/pending.ts';
import { jsonExcess, parseJson } from '../yaml/json.ts';
import { BadRequest, MAX_BODY_BYTES, SMALL_BODY_BYTES, tooLarge, Uploads } from './uploads.ts';

/** Below this, a body can do no harm however it is nested. */
const UNCHECKED_BYTES = 64 * 1024;

/** Nobody is waiting for the answer. */
export class CallerGone extends Error {}

function parse(bytes: Buffer): unknown {
  const excess = bytes.length > UNCHECKED_BYTES ? jsonExcess(bytes) : undefined;
  if (excess !== undefined) throw new BadRequest(413, `the body ${excess}`);
  const body = parseJson(bytes.toString());
  if (body === undefined) throw new BadRequest(400, 'the body is not valid JSON');
  return body;
}

/** `use` must be done with the body when it returns, so that only one is ever on the heap. */
export type BodyReader = <Result>(
  request: IncomingMessage,
  use: (body: unknown) => Eventually<Result>,
) => Promise<Result>;

export function bodyReader(): BodyReader {
  const uploads = new Uploads();
  const inTurn = pLimit(1);

  /** Slow ones go one to a turn. In between, quick ones are answered and callers that have hung up are noticed. */
  const turnFor = (bytes: Buffer): Promise<void> =>
    bytes.length <= SMALL_BODY_BYTES ? endOfTurn() : inTurn(() => nextTurn().then(() => nextTurn()));

  return async (request, use) => {
    if (!/^application\/json\s*(?:;|$)/i.test(request.headers['content-type'] ?? ''))
      throw new BadRequest(415, 'Content-Type must be application/json');
    const length = Number(request.headers['content-length'] ?? MAX_BODY_BYTES);
    if (length > MAX_BODY_BYTES) throw tooLarge();
    const bytes = await uploads.read(request, length);
    await turnFor(bytes);
    uploads.release(bytes.length);
    if (!request.socket.readable) throw new CallerGone();
    return use(parse(bytes));
  };
}

let turnEnd: Promise<void> | undefined;

/**
 * Resolves once all that has arrived in this turn of the event loop has been read. Reviews that wait for it are judged
 * back to back, while the code is in the CPU's caches, and not each between two system calls.
 */
function endOfTurn(): Promise<void> {
  return (turnEnd ??= nextTurn().then(() => (turnEnd = undefined)));
}
