import http from 'node:http';
import https from 'node:https';
import { createInterface } from 'node:readline';
import { Problem } from '../text/problem.ts';
import { parseJson } from '../yaml/json.ts';

/** Above any single object, and low enough that a page of large Secrets cannot fill the memory. */
const MAX_ANSWER_BYTES = 8 * 1024 * 1024;

const SMALL_ANSWER_BYTES = 32 * 1024;

export class AnswerTooLarge extends Problem {}

export interface Answer {
  readonly status: number;
  readonly headers: http.IncomingHttpHeaders;
  readonly bytes: number;
  /** Undefined if it is not JSON. */
  readonly body: unknown;
}

export function isSuccess(status: number): boolean {
  return status >= 200 && status <= 299;
}

/** For a text answer: the lines to keep, or a reader that takes each as it comes. */
export type Lines = RegExp | { readonly opened: () => void; readonly take: (line: string) => void };

async function linesOf(response: http.IncomingMessage, wanted: Lines): Promise<string[]> {
  const lines: string[] = [];
  if ('opened' in wanted) wanted.opened();
  for await (const line of createInterface({ input: response })) {
    if ('take' in wanted) wanted.take(line);
    else if (wanted.test(line)) lines.push(line);
  }
  return lines;
}

export interface Reading {
  readonly lines?: Lines;
  /** Decides when the rest of an answer is read, once it has turned out to be large. */
  readonly whenLarge?: (readRest: () => Promise<void>) => Promise<void>;
}

/** One request and its JSON answer. With `lines`, a successful answer is text of any size, and its body the lines that match. */
export async function exchange(
  url: string,
  options: https.RequestOptions,
  body?: string,
  { lines, whenLarge = (readRest) => readRest() }: Reading = {},
): Promise<Answer> {
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    (url.startsWith('https:') ? https : http).request(url, options, resolve).on('error', reject).end(body);
  });
  const { statusCode: status = 0, headers } = response;
  if (lines && isSuccess(status)) return { status, headers, bytes: 0, body: await linesOf(response, lines) };
  const chunks: Buffer[] = [];
  let bytes = 0;
  const stream: AsyncIterator<Buffer, undefined> = response[Symbol.asyncIterator]();
  async function readPast(limit: number): Promise<void> {
    while (bytes <= limit) {
      const { value: chunk } = await stream.next();
      if (!chunk) return;
      bytes += chunk.length;
      chunks.push(chunk);
    }
  }
  await readPast(SMALL_ANSWER_BYTES);
  if (bytes > SMALL_ANSWER_BYTES) await whenLarge(() => readPast(MAX_ANSWER_BYTES));
  if (bytes > MAX_ANSWER_BYTES) {
    response.destroy();
    throw new AnswerTooLarge('the answer is larger than the limit of 8 MiB');
  }
  return { status, headers, bytes, body: parseJson(Buffer.concat(chunks).toString()) };
}
