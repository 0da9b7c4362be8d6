import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { SECOND } from '../text/time.ts';

/** An answer can be as large as the object that a team has made. These bound the memory that answers take. */
const AT_ONCE = { namespace: 4, total: 16 };
const MAX_WAIT = SECOND;

/** Reads on behalf of namespaces, a few at a time, so that one namespace's reviews cannot crowd out another's. */
export class LookupTurns {
  readonly #all = pLimit(AT_ONCE.total);
  readonly #byNamespace = new Map<string, { readonly limit: LimitFunction; reads: number }>();

  /** Undefined if its turn does not come in time. */
  async take<Result>(namespace: string, read: () => Promise<Result>): Promise<Result | undefined> {
    const lane = this.#byNamespace.get(namespace) ?? { limit: pLimit(AT_ONCE.namespace), reads: 0 };
    this.#byNamespace.set(namespace, lane);
    lane.reads++;
    let state: 'waiting' | 'started' | 'given up' = 'waiting';
    const result = lane
      .limit(() =>
        this.#all(() => {
          if (state === 'given up') return undefined;
          state = 'started';
          return read();
        }),
      )
      .finally(() => {
        if (--lane.reads === 0) this.#byNamespace.delete(namespace);
      });
    const giveUp = sleep(MAX_WAIT, undefined, { ref: false }).then(() => {
      if (state === 'started') return result;
      state = 'given up';
      return undefined;
    });
    return Promise.race([result, giveUp]);
  }
}
