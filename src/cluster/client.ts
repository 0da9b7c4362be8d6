import { STATUS_CODES } from 'node:http';
import type { RequestOptions } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Fields, fieldsAt } from '../text/fields.ts';
import { causeOf, errorCode, Problem } from '../text/problem.ts';
import { MINUTE, SECOND } from '../text/time.ts';
import { clip } from '../text/words.ts';
import { agentPool } from './agent-pool.ts';
import { type Answer, exchange, isSuccess, type Reading } from './exchange.ts';
import type { Credentials } from './kubeconfig.ts';
import { isUntrusted } from './trust.ts';

/** Throttling, or an API server that is restarting. */
const PASSING_STATUSES = [429, 502, 503, 504];
const MAX_RETRIES = { passingStatus: 8, connectionReset: 3 };
const BACKOFF = { first: 100, longest: 5 * SECOND };
const LONGEST_RETRY_AFTER = 30 * SECOND;
/** The Date header has whole seconds, so a smaller difference between the clocks means nothing. */
const CLOCK_TOLERANCE = 5 * SECOND;

export interface Call extends Reading {
  readonly method?: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly body?: object;
  readonly contentType?: string;
  readonly accept?: string;
  /** Ends the connection afterwards, so that a load balancer may send the next call to another API server. */
  readonly reconnect?: boolean;
  /**
   * The milliseconds that a try may take. With it, a second try follows only a renewed credential or CA. Without it,
   * throttling and dropped connections are waited out too.
   */
  readonly deadline?: number;
  /** Stands in for the deadline, where one end is set for several calls or is not known beforehand. */
  readonly signal?: AbortSignal;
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
  /** The context's name, with the host. */
  readonly title: string;
  /** The time by the API server's clock, which is the one that judges a certificate. Ours, until it has answered. */
  readonly now: () => number;
  /** Rejects with a Problem, and with an ApiError for any status but 2xx. */
  readonly call: (path: string, call?: Call) => Promise<Answer>;
}

/** How long to wait before another try. Undefined if there is to be none. */
function pauseAfter(error: unknown, attempt: number): number | undefined {
  const backoff = Math.min(BACKOFF.first * 2 ** attempt, BACKOFF.longest);
  if (errorCode(error) === 'ECONNRESET') return attempt < MAX_RETRIES.connectionReset ? backoff : undefined;
  if (!hasStatus(error, ...PASSING_STATUSES) || attempt >= MAX_RETRIES.passingStatus) return undefined;
  const asked = Number(error.unsafe.answer.headers['retry-after']) * SECOND;
  return asked > 0 ? Math.min(asked, LONGEST_RETRY_AFTER) : backoff;
}

function unreachable(error: unknown): Problem {
  const cause = isUntrusted(error)
    ? `its certificate is not trusted (${causeOf(error)}); check the CA in the kubeconfig or the Pod's account`
    : causeOf(error);
  return new Problem(`cannot reach the API server: ${cause}`);
}

function searchOf(query: Call['query'] = {}): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value) search.set(name, value);
  return search.size > 0 ? `?${search.toString()}` : '';
}

function clockOffsetIn({ headers }: Answer): number {
  const offset = Date.parse(headers.date ?? '') - Date.now();
  return Math.abs(offset) > CLOCK_TOLERANCE ? offset : 0;
}

export function clusterAt({ server, context, requestOptions, renewIdentity, renewAuthority }: Credentials): Cluster {
  const agentFor = agentPool();
  let clockOffset = 0;

  async function send(path: string, call: Call, options: RequestOptions): Promise<Answer> {
    const { method = 'GET', query, body, contentType, accept, deadline = MINUTE, lines, reconnect } = call;
    const signal = call.signal ?? AbortSignal.timeout(deadline);
    const headers = {
      ...fieldsAt(options.headers),
      accept: accept ?? 'application/json',
      'content-type': contentType ?? 'application/json',
      'user-agent': 'secretgate',
      ...(reconnect && { connection: 'close' }),
    };
    const answer = await exchange(
      `${server}${path}${searchOf(query)}`,
      { ...options, method, headers, agent: agentFor(options), signal },
      body && JSON.stringify(body),
      call,
    );
    // A stream can end long after its Date header was written.
    if (!lines) clockOffset = clockOffsetIn(answer);
    if (!isSuccess(answer.status)) throw new ApiError(answer);
    return answer;
  }

  /** After either of these failures the API server has done nothing, so even a write can be sent again. */
  function renewAfter(error: unknown, refused: RequestOptions): boolean {
    if (hasStatus(error, 401)) return renewIdentity(refused);
    return isUntrusted(error) && renewAuthority(refused);
  }

  async function sendAuthenticated(path: string, call: Call): Promise<Answer> {
    const options = await requestOptions();
    try {
      return await send(path, call, options);
    } catch (error) {
      if (!renewAfter(error, options)) throw error;
      return send(path, call, await requestOptions());
    }
  }

  const { host } = new URL(server);
  return {
    host,
    title: context === undefined ? host : `${clip(context)} (${host})`,
    now: () => Date.now() + clockOffset,
    async call(path, call = {}) {
      for (let attempt = 0; ; attempt++) {
        try {
          return await sendAuthenticated(path, call);
        } catch (error) {
          const pause = call.deadline === undefined && !call.signal ? pauseAfter(error, attempt) : undefined;
          if (pause === undefined) throw error instanceof Problem ? error : unreachable(error);
          await sleep(pause);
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
