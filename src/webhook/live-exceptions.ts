import type { WatchState } from '../admission/canary.ts';
import { type Cluster, hasStatus } from '../cluster/client.ts';
import { pathTo, resourceOf } from '../cluster/paths.ts';
import { Watch } from '../cluster/watch.ts';
import { storedIdentityOf, type ObjectName } from '../kinds/metadata.ts';
import { type SecretException, SECRET_EXCEPTION, wellFormedException } from '../kinds/secret-exception.ts';
import { redactError } from '../logging/redact.ts';
import { ExceptionStore } from '../policy/exception-store.ts';
import { standingOf, canCount, STALE_VIEW_TRUSTED_FOR } from '../policy/exceptions.ts';
import type { Policy } from '../policy/policy.ts';
import { causeOf } from '../text/problem.ts';
import { HOUR, MINUTE, SECOND } from '../text/time.ts';
import { type StatusTarget, ExceptionStatuses, statusOf, statusTargetOf, INVALID } from './exception-statuses.ts';
import type { Telemetry } from './record.ts';

/** A replica waits for the first list at most this long. To have none ready would refuse far more than a missing exception. */
const MAX_WAIT_FOR_FIRST_LIST = MINUTE;

/** A team can cause lists, by deleting from a full namespace. So they take at most a tenth of the time. */
const REST_AFTER_LIST = { atLeast: 5 * SECOND, timesItsDuration: 10 };

interface Kept extends SecretException {
  readonly target: StatusTarget;
  /** The number of the last list in or after which it was seen. */
  readonly list: number;
}

/**
 * The cluster's SecretExceptions, kept current. Only those that can count stay in memory. The others get their status
 * as they pass by, so whatever could change that, a new policy or a new day, calls for a new list.
 */
export class LiveExceptions {
  readonly #policy: () => Policy;
  readonly #telemetry: Telemetry;
  readonly #clock: () => number;
  readonly #statuses: ExceptionStatuses;
  readonly #store: ExceptionStore<Kept>;
  readonly #watch: Watch;
  readonly #startedAt: number;
  #state: WatchState = 'starting';
  /** While it is not following: when the view was last known to be right. */
  #currentAt: number;
  #hasAnswer = false;
  #lastFailure = '';
  #list = { number: 0, startedAt: 0, restsUntil: Infinity };
  #timer?: NodeJS.Timeout;

  constructor(cluster: Cluster, policy: () => Policy, telemetry: Telemetry, clock: () => number) {
    this.#policy = policy;
    this.#telemetry = telemetry;
    this.#clock = clock;
    this.#startedAt = clock();
    this.#currentAt = clock();
    this.#statuses = new ExceptionStatuses(cluster, telemetry);
    this.#store = new ExceptionStore(({ target }) => {
      // Another replica may have found room for it already, and the list that is due will tell.
      if (this.#store.hasFreedRoom) this.#statuses.forget(target);
      else this.#statuses.want(target, statusOf({ state: 'OverLimit' }));
    });
    this.#watch = new Watch(cluster, pathTo(resourceOf(SECRET_EXCEPTION)), undefined, {
      replace: (pages) => this.#replace(pages),
      following: () => this.#following(),
      changed: (object, isDeleted) => (isDeleted ? this.#remove(storedIdentityOf(object)) : this.#note(object)),
      failed: (error) => this.#failed(error),
    });
  }

  start(): void {
    this.#watch.start();
    this.#timer = setInterval(() => this.#listIfDue(), SECOND).unref();
  }

  stop(): void {
    this.#watch.stop();
    clearInterval(this.#timer);
  }

  policyChanged(): void {
    this.#watch.listAgain();
  }

  get state(): WatchState {
    return this.#state;
  }

  /** Whether a replica that answered now could refuse what is exempt, and should wait. */
  get isAwaited(): boolean {
    if (this.#hasAnswer || !this.#policy().delegation) return false;
    return this.#clock() - this.#startedAt < MAX_WAIT_FOR_FIRST_LIST;
  }

  in(namespace: string): Iterable<SecretException> {
    return this.#isTrusted() ? this.#store.in(namespace) : [];
  }

  all(): Iterable<SecretException> {
    return this.#isTrusted() ? this.#store.all() : [];
  }

  /** Whether a new exception in a namespace is known to be over the limit. */
  isFull(namespace: string): boolean {
    return this.#state === 'following' && this.#store.isFull(namespace);
  }

  #isTrusted(): boolean {
    return this.#state === 'following' || this.#clock() - this.#currentAt < STALE_VIEW_TRUSTED_FOR;
  }

  /** Each is replaced in place, so there is never a second copy, and all count meanwhile. */
  async #replace(pages: AsyncIterable<unknown[]>): Promise<void> {
    const startedAt = this.#clock();
    const number = this.#list.number + 1;
    this.#list = { number, startedAt, restsUntil: Infinity };
    this.#store.reopen();
    this.#statuses.holdForList();
    for await (const page of pages) for (const object of page) this.#note(object);
    for (const kept of this.#store.all()) if (kept.list !== number) this.#store.remove(kept);
    this.#statuses.release();
    this.#hasAnswer = true;
    this.#currentAt = startedAt;
    const { atLeast, timesItsDuration } = REST_AFTER_LIST;
    this.#list.restsUntil = this.#clock() + Math.max(atLeast, timesItsDuration * (this.#clock() - startedAt));
  }

  #note(object: unknown): void {
    const target = statusTargetOf(object);
    const exception = wellFormedException(object);
    const standing = exception && standingOf(exception, this.#policy().delegation, this.#clock());
    this.#statuses.want(target, standing ? statusOf(standing) : INVALID);
    if (standing && canCount(standing)) this.#store.add({ ...exception, target, list: this.#list.number });
    else this.#store.remove(target);
  }

  #remove(name: ObjectName): void {
    this.#store.remove(name);
    this.#statuses.forget(name);
  }

  #following(): void {
    if (this.#state === 'broken') this.#telemetry.log.info({}, 'watching SecretExceptions again');
    this.#state = 'following';
    this.#lastFailure = '';
  }

  #failed(error: unknown): void {
    const isNotServed = hasStatus(error, 404);
    if (this.#state === 'following') this.#currentAt = this.#clock();
    this.#state = isNotServed ? 'not served' : 'broken';
    if (hasStatus(error, 403, 404)) this.#hasAnswer = true;
    // Without the CRD there are none.
    if (isNotServed) for (const kept of this.#store.all()) this.#remove(kept);
    if (causeOf(error) !== this.#lastFailure && this.#policy().delegation)
      this.#telemetry.log.warn({ error: redactError(error) }, 'cannot watch SecretExceptions');
    this.#lastFailure = causeOf(error);
  }

  /** On the hour, since exceptions lapse at midnight and a dispute may have ended. Sooner for what had found no room. */
  #listIfDue(): void {
    const now = this.#clock();
    const { startedAt, restsUntil } = this.#list;
    const isNewHour = Math.floor(now / HOUR) !== Math.floor(startedAt / HOUR);
    if (now >= restsUntil && (isNewHour || this.#store.hasFreedRoom || this.#statuses.wantsList))
      this.#watch.listAgain();
  }
}
