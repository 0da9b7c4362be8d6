import { setTimeout as sleep } from 'node:timers/promises';
import { storedIdentityOf } from '../kinds/metadata.ts';
import { fieldsAt } from '../text/fields.ts';
import { MINUTE, SECOND } from '../text/time.ts';
import { parseJson } from '../yaml/json.ts';
import { type Call, type Cluster, hasStatus } from './client.ts';
import { pagesOf } from './list.ts';

export interface Watcher {
  /** All that there is, at the start and after each gap. */
  readonly replace: (pages: AsyncIterable<unknown[]>) => Promise<void>;
  /** The API server has accepted the watch, so changes will be delivered. */
  readonly following: () => void;
  readonly changed: (object: unknown, isDeleted: boolean) => void;
  /** Nothing is delivered until the next `replace`. */
  readonly failed: (error: unknown) => void;
}

/** The API server is asked to end each watch after this, so that a connection that has died in silence is noticed. */
const WATCH_SECONDS = 50;
const WATCH_DEADLINE = (WATCH_SECONDS + 10) * SECOND;
/** As long as the API server itself gives a request. */
const PAGE_DEADLINE = MINUTE;
const RETRY_PAUSE = SECOND;
/** A missing CRD or right does not come back in a second. */
const REFUSAL_PAUSE = 5 * SECOND;

/** Follows a list, from `start` until `stop`. */
export class Watch {
  readonly #cluster: Cluster;
  readonly #path: string;
  readonly #query: Call['query'];
  readonly #watcher: Watcher;
  /** Where the next watch request starts. Empty if the list has to be read again. */
  #version = '';
  #request?: AbortController;
  #wantsList = false;
  #isStopped = false;

  constructor(cluster: Cluster, path: string, query: Call['query'], watcher: Watcher) {
    this.#cluster = cluster;
    this.#path = path;
    this.#query = query;
    this.#watcher = watcher;
  }

  start(): void {
    void this.#run();
  }

  stop(): void {
    this.#isStopped = true;
    this.listAgain();
  }

  listAgain(): void {
    this.#wantsList = true;
    this.#request?.abort();
  }

  async #run(): Promise<void> {
    while (!this.#isStopped) {
      let pause = RETRY_PAUSE;
      try {
        await this.#list();
        await this.#follow();
      } catch (error) {
        this.#watcher.failed(error);
        if (hasStatus(error, 403, 404)) pause = REFUSAL_PAUSE;
      }
      if (!this.#wantsList) await sleep(pause, undefined, { ref: false });
    }
  }

  async #list(): Promise<void> {
    this.#wantsList = false;
    this.#version = '';
    const call = { query: this.#query, deadline: PAGE_DEADLINE };
    // The first page's version. A list that outlasted it goes on at a later one, and would hide the changes in between.
    await this.#watcher.replace(pagesOf(this.#cluster, this.#path, call, (version) => (this.#version ||= version)));
  }

  /** Delivers changes until the list has to be read again. */
  async #follow(): Promise<void> {
    while (this.#version !== '' && !this.#wantsList) {
      const started = Date.now();
      await this.#watchOnce();
      // A watch that ends at once must not be repeated at once.
      if (Date.now() - started <= RETRY_PAUSE) return;
    }
  }

  async #watchOnce(): Promise<void> {
    const query = {
      ...this.#query,
      watch: 'true',
      allowWatchBookmarks: 'true',
      resourceVersion: this.#version,
      timeoutSeconds: String(WATCH_SECONDS),
    };
    const request = new AbortController();
    this.#request = request;
    const deadline = setTimeout(() => request.abort(), WATCH_DEADLINE).unref();
    const lines = { opened: this.#watcher.following, take: (line: string) => this.#deliver(line) };
    try {
      await this.#cluster.call(this.#path, { query, lines, signal: request.signal });
    } catch (error) {
      if (!this.#wantsList) throw error;
    } finally {
      clearTimeout(deadline);
    }
  }

  #deliver(line: string): void {
    const { type, object } = fieldsAt(parseJson(line));
    if (type === 'ADDED' || type === 'MODIFIED' || type === 'DELETED')
      this.#watcher.changed(object, type === 'DELETED');
    // An ERROR event has no version.
    this.#version = storedIdentityOf(object).resourceVersion;
  }
}
