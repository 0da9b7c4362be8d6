import type { IncomingMessage } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { RequestHandler } from 'express';
import pLimit from 'p-limit';
import { jsonExcess, parseJson } from '../yaml/json.ts';
import { BadRequest, MAX_BODY_BYTES, SMALL_BODY_BYTES, tooLarge, Uploads } from './uploads.ts';

/** Below this, a body can do no harm however it is nested. */
const UNCHECKED_BYTES = 64 * 1024;

/** `application/json`, `application/json; charset=utf-8` */
const JSON_CONTENT_TYPE = /^application\/json\s*(?:;|$)/i;

/** Nobody is waiting for the answer. */
export class CallerGone extends Error {}

/** The most that a request may go on to send. Throws if its headers alone are reason to refuse it. */
function expectedLength({ headers }: IncomingMessage): number {
  if (!JSON_CONTENT_TYPE.test(headers['content-type'] ?? ''))
    throw new BadRequest(415, 'Content-Type must be application/json');
  const length = Number(headers['content-length'] ?? MAX_BODY_BYTES);
  if (length > MAX_BODY_BYTES) throw tooLarge();
  return length;
}

function parse(bytes: Buffer): unknown {
  const excess = bytes.length > UNCHECKED_BYTES ? jsonExcess(bytes) : undefined;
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
  turnEnd ??= nextTurn().then(() => {
    turnEnd = undefined;
  });
  return turnEnd;
}

/** Lets one whole turn of the event loop pass, in which small reviews are answered and hang-ups are noticed. */
async function skipTurn(): Promise<void> {
  await nextTurn();
  await nextTurn();
}

/**
 * Middleware that sets `request.body`. It stands in for express.json(), which bounds each body but not their sum, and
 * puts the raw body on its errors.
 *
 * The body is there only until the next handler returns or first waits, so that only one is ever on the heap.
 */
export function boundedJsonBody(): RequestHandler {
  const uploads = new Uploads();
  const oneAtATime = pLimit(1);

  return async (request, _response, next) => {
    const bytes = await uploads.read(request, expectedLength(request));
    await (bytes.length <= SMALL_BODY_BYTES ? endOfTurn() : oneAtATime(skipTurn));
    uploads.release(bytes.length);
    if (!request.socket.readable) throw new CallerGone();
    request.body = parse(bytes);
    next();
    request.body = undefined;
  };
}
