import type { ObjectName } from '../kinds/metadata.ts';
import type { SecretException } from '../kinds/secret-exception.ts';

const MIB = 1024 * 1024;

/** About 1,400 ordinary exceptions in a namespace, and 22,000 in all. */
export const EXCEPTION_LIMITS = { namespace: MIB, total: 16 * MIB };

/** What it takes to hold an exception, and each of its texts, besides the characters. */
const OVERHEAD = { exception: 512, text: 32 };

export function sizeOfException({ name, reason, rules, names, keys = [] }: SecretException): number {
  const texts = [name, reason, ...rules, ...names, ...keys];
  return texts.reduce((sum, text) => sum + OVERHEAD.text + text.length, OVERHEAD.exception);
}

type Age = Pick<SecretException, 'creationTimestamp' | 'name'>;

function isNewer(one: Age, other: Age): boolean {
  if (one.creationTimestamp === other.creationTimestamp) return one.name > other.name;
  return one.creationTimestamp > other.creationTimestamp;
}

/** One namespace's exceptions. */
interface Share<Item> {
  readonly byName: Map<string, Item>;
  bytes: number;
  /** The oldest that did not fit. No newer one is taken. */
  firstLeftOut?: Age;
}

/**
 * Exceptions, within limits on their size. In each namespace the oldest are kept, so a flood of new ones takes nothing
 * away. If all namespaces together are over the total, the limit for each is halved until they fit, so the largest
 * give way first. What is kept does not depend on the order of arrival, and so all replicas and `audit` agree.
 */
export class ExceptionStore<Item extends SecretException = SecretException> {
  readonly #shares = new Map<string, Share<Item>>();
  readonly #onLeftOut: (item: Item) => void;
  #limit = EXCEPTION_LIMITS.namespace;
  /** The sum of `#claimOf` over all shares. */
  #claimed = 0;
  #hasFreedRoom = false;

  constructor(onLeftOut: (item: Item) => void = () => undefined) {
    this.#onLeftOut = onLeftOut;
  }

  /** Whether one that was left out might fit now. To find out, call `reopen` and add all again. */
  get hasFreedRoom(): boolean {
    return this.#hasFreedRoom;
  }

  in(namespace: string): Iterable<Item> {
    return this.#shares.get(namespace)?.byName.values() ?? [];
  }

  *all(): Generator<Item> {
    for (const { byName } of this.#shares.values()) yield* byName.values();
  }

  /** The namespaces in which an exception was left out. */
  fullNamespaces(): string[] {
    return [...this.#shares.keys()].filter((namespace) => this.isFull(namespace));
  }

  isFull(namespace: string): boolean {
    return this.#shares.get(namespace)?.firstLeftOut !== undefined;
  }

  /** Adds an exception, or replaces the one of its name. */
  add(item: Item): void {
    const share = this.#shares.get(item.namespace) ?? { byName: new Map<string, Item>(), bytes: 0 };
    if (share.firstLeftOut && isNewer(item, share.firstLeftOut)) {
      this.#onLeftOut(item);
      return;
    }
    this.#shares.set(item.namespace, share);
    this.#claimed -= this.#claimOf(share);
    const earlier = share.byName.get(item.name);
    const growth = sizeOfException(item) - (earlier ? sizeOfException(earlier) : 0);
    share.byName.set(item.name, item);
    share.bytes += growth;
    // The first that was left out has been edited, and is now small enough.
    const fitsAtLast = share.firstLeftOut?.name === item.name && share.bytes <= this.#limit;
    if (growth < 0 || fitsAtLast) this.#noteFreedRoom(share);
    this.#trim(share);
    this.#claimed += this.#claimOf(share);
    while (this.#claimed > EXCEPTION_LIMITS.total) this.#setLimit(this.#limit / 2);
  }

  remove({ namespace, name }: ObjectName): void {
    const share = this.#shares.get(namespace);
    const item = share?.byName.get(name);
    if (!share || (!item && share.firstLeftOut?.name !== name)) return;
    this.#noteFreedRoom(share);
    if (!item) return;
    this.#claimed -= this.#claimOf(share);
    share.byName.delete(name);
    share.bytes -= sizeOfException(item);
    this.#claimed += this.#claimOf(share);
    if (this.#claimOf(share) === 0) this.#shares.delete(namespace);
  }

  /** Forgets what was left out, and keeps what it holds. */
  reopen(): void {
    for (const [namespace, share] of this.#shares) {
      share.firstLeftOut = undefined;
      if (share.byName.size === 0) this.#shares.delete(namespace);
    }
    this.#setLimit(EXCEPTION_LIMITS.namespace);
    this.#hasFreedRoom = false;
  }

  /** What a namespace counts for in the total: its exceptions' size, up to the limit. */
  #claimOf({ firstLeftOut, bytes }: Share<Item>): number {
    return firstLeftOut ? this.#limit : bytes;
  }

  #noteFreedRoom({ firstLeftOut }: Share<Item>): void {
    if (firstLeftOut || this.#limit < EXCEPTION_LIMITS.namespace) this.#hasFreedRoom = true;
  }

  #setLimit(limit: number): void {
    this.#limit = limit;
    this.#claimed = 0;
    for (const share of this.#shares.values()) {
      this.#trim(share);
      this.#claimed += this.#claimOf(share);
    }
  }

  #trim(share: Share<Item>): void {
    while (share.bytes > this.#limit) {
      const newest = [...share.byName.values()].reduce((one, other) => (isNewer(other, one) ? other : one));
      share.byName.delete(newest.name);
      share.bytes -= sizeOfException(newest);
      share.firstLeftOut = { creationTimestamp: newest.creationTimestamp, name: newest.name };
      this.#onLeftOut(newest);
    }
  }
}
