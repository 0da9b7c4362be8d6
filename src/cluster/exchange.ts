import http from 'node:http';
import https from 'node:https';
import { parseJson } from '../text/fields.ts';
import { Problem } from '../text/problem.ts';

/** Above any single object, and low enough that a page of large Secrets cannot fill the memory. */
const MAX_ANSWER_BYTES = 8 * 1024 * 1024;

export class AnswerTooLarge extends Problem {}

export interface Answer {
  readonly status: number;
  readonly headers: http.IncomingHttpHeaders;
  readonly bytes: number;
  /** Undefined if it is not JSON. */
  readonly body: unknown;
}

/** One request and its JSON answer. */
export async function exchange(url: string, options: https.RequestOptions, body?: string): Promise<Answer> {
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    (url.startsWith('https:') ? https : http).request(url, options, resolve).on('error', reject).end(body);
  });
  const chunks: Buffer[] = [];
  let bytes = 0;
  const stream: AsyncIterable<Buffer> = response;
  for await (const chunk of stream) {
    bytes += chunk.length;
    if (bytes > MAX_ANSWER_BYTES) throw new AnswerTooLarge('the answer is larger than the limit of 8 MiB');
    chunks.push(chunk);
  }
  const { statusCode = 0, headers } = response;
  return { status: statusCode, headers, bytes, body: parseJson(Buffer.concat(chunks).toString()) };
}
