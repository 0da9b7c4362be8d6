import { Agent, STATUS_CODES } from 'node:http';
import type { RequestOptions } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Fields, fieldsAt } from '../text/fields.ts';
import { causeOf, errorCode, Problem } from '../text/problem.ts';
import { MINUTE, SECOND } from '../text/time.ts';
import { type Answer, exchange } from './exchange.ts';
import type { Credentials } from './kubeconfig.ts';

const PASSING_STATUSES = [429, 502, 503, 504];
const RETRIES = 8;
/** This bounds the memory that answers take. Further calls wait, within their deadlines. */
const MAX_SOCKETS = 32;

export interface Call {
  readonly method?: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly body?: object;
  readonly contentType?: string;
  readonly accept?: string;
  /** For a text answer: the lines to keep, or a function that takes each as it comes. */
  readonly lines?: RegExp | ((line: string) => void);
  /** Ends the connection afterwards, so that a load balancer may send the next call to another API server. */
  readonly reconnect?: boolean;
  /** One try, of at most this many milliseconds. Without it, throttling and dropped connections are waited out. */
  readonly deadline?: number;
}

/** The API server's own message can quote a value, so it is kept where nothing prints it. */
export class ApiError extends Problem {
  readonly status: number;
  readonly #answer: Answer;

  constructor(answer: Answer) {
    super(`the API server answered ${answer.status} ${STATUS_CODES[answer.status] ?? ''}`.trim());
    this.status = answer.status;
    this.#answer = answer;
  }

  /** To branch on, never to show. */
  get unsafe(): { readonly body: Fields; readonly answer: Answer } {
    return { body: fieldsAt(this.#answer.body), answer: this.#answer };
  }

  /** A 404 for a named object of this resource, as opposed to one for an API that is not served. */
  isMissing(resource: string): boolean {
    const { name, kind } = fieldsAt(this.#answer.body, 'details');
    return this.status === 404 && name !== undefined && kind === resource;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

export interface Cluster {
  /** Fit to show: without any credentials that the URL holds. */
  readonly host: string;
  /** The time by the API server's clock, which is the one that judges a certificate. Ours, until it has answered. */
  readonly now: () => number;
  /** Rejects with a Problem, and with an ApiError for any status but 2xx. */
  readonly call: (path: string, call?: Call) => Promise<Answer>;
}

function pauseAfter(error: unknown, attempt: number): number | undefined {
  if (attempt >= RETRIES) return undefined;
  const backoff = Math.min(100 * 2 ** attempt, 5 * SECOND);
  if (errorCode(error) === 'ECONNRESET') return attempt < 3 ? backoff : undefined;
  if (!hasStatus(error, ...PASSING_STATUSES)) return undefined;
  return Math.min(Number(error.unsafe.answer.headers['retry-after']) * SECOND || backoff, 30 * SECOND);
}

export function clusterAt({ server, requestOptions }: Credentials): Cluster {
  let pool: { agent: Agent; identity: string } | undefined;

  let clockOffset = 0;

  /** Each call comes with a new agent. Keeping one while the certificate lasts saves the handshakes. */
  function agentFor({ agent, cert }: RequestOptions): RequestOptions['agent'] {
    const identity = String(cert);
    if (pool?.identity !== identity && agent instanceof Agent)
      pool = { agent: Object.assign(agent, { keepAlive: true, maxSockets: MAX_SOCKETS }), identity };
    return pool?.agent ?? agent;
  }

  async function once(
    path: string,
    { method = 'GET', query = {}, body, contentType, accept, deadline, lines, reconnect }: Call,
  ): Promise<Answer> {
    const options = await requestOptions();
    const search = new URLSearchParams();
    for (const [name, value] of Object.entries(query)) if (value) search.set(name, value);
    const headers = {
      ...fieldsAt(options.headers),
      accept: accept ?? 'application/json',
      'content-type': contentType ?? 'application/json',
      'user-agent': 'secretgate',
      ...(reconnect && { connection: 'close' }),
    };
    const answer = await exchange(
      `${server}${path}${search.size > 0 ? '?' : ''}${search.toString()}`,
      {
        ...options,
        method,
        headers,
        agent: agentFor(options),
        signal: AbortSignal.timeout(deadline ?? MINUTE),
      },
      body && JSON.stringify(body),
      lines,
    );
    // The header has whole seconds, so a difference of one or two means nothing.
    const offset = Date.parse(answer.headers.date ?? '') - Date.now();
    if (!lines) clockOffset = Math.abs(offset) > 5 * SECOND ? offset : 0;
    if (answer.status < 200 || answer.status > 299) throw new ApiError(answer);
    return answer;
  }

  return {
    host: new URL(server).host,
    now: () => Date.now() + clockOffset,
    async call(path, call = {}) {
      for (let attempt = 0; ; attempt++) {
        try {
          return await once(path, call);
        } catch (error) {
          const pause = call.deadline === undefined ? pauseAfter(error, attempt) : undefined;
          if (pause !== undefined) await sleep(pause);
          else throw error instanceof Problem ? error : new Problem(`cannot reach the API server: ${causeOf(error)}`);
        }
      }
    },
  };
}

/** The object at a path, or undefined if there is none. */
export async function readIfPresent(cluster: Cluster, path: string, deadline?: number): Promise<unknown> {
  try {
    return (await cluster.call(path, { deadline })).body;
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}
