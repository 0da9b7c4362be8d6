import { EventEmitter, once } from 'node:events';
import type { WatchState } from '../admission/canary.ts';
import { type Cluster, hasStatus } from '../cluster/client.ts';
import { NAMESPACES } from '../cluster/namespaces.ts';
import { pathTo } from '../cluster/paths.ts';
import { Watch, type Watcher } from '../cluster/watch.ts';
import { isObjectName, labelsIn, storedIdentityOf } from '../kinds/metadata.ts';
import { redactError } from '../logging/redact.ts';
import { choiceOf, type LabelChoice, type LabelFinder } from '../policy/enforcement.ts';
import type { Policy } from '../policy/policy.ts';
import { MINUTE, SECOND } from '../text/time.ts';
import type { Telemetry } from './record.ts';

/** A replica waits for the first list at most this long. */
const MAX_WAIT_FOR_FIRST_LIST = MINUTE;

/** A sync can create a Namespace and its first Secret before the watch has delivered the first. */
const MAX_WAIT_FOR_NAMESPACE = 0.5 * SECOND;

/** A review that waits is held whole. */
const MAX_WAITING_REVIEWS = 8;

/** What the labels of each Namespace choose, kept current. While the watch is broken, the last view counts. */
export class LiveNamespaces {
  readonly #cluster: Cluster;
  readonly #telemetry: Telemetry;
  readonly #arrivals = new EventEmitter<Record<string, []>>();
  #choices = new Map<string, LabelChoice | undefined>();
  #watch?: Watch;
  #state: WatchState = 'starting';
  #awaitedUntil = 0;
  #waiting = 0;

  constructor(cluster: Cluster, telemetry: Telemetry) {
    this.#cluster = cluster;
    this.#telemetry = telemetry;
  }

  /** The chart grants the right to watch only if the policy follows labels, so nothing is asked before that. */
  follow({ followsLabels }: Policy): void {
    if (followsLabels === (this.#watch !== undefined)) return;
    this.#watch?.stop();
    this.#choices = new Map();
    this.#state = 'starting';
    this.#watch = followsLabels ? new Watch(this.#cluster, pathTo(NAMESPACES), undefined, this.#watcher()) : undefined;
    this.#watch?.start();
  }

  /** Has a replica that is just starting wait for the first list. One that already answers must stay ready. */
  awaitFirstList(): void {
    if (this.#watch) this.#awaitedUntil = Date.now() + MAX_WAIT_FOR_FIRST_LIST;
  }

  get isAwaited(): boolean {
    return Date.now() < this.#awaitedUntil;
  }

  /** Undefined if the policy follows no labels. */
  get state(): WatchState | undefined {
    return this.#watch && this.#state;
  }

  readonly choiceIn: LabelFinder = (namespace) => this.#choices.get(namespace);

  /** Resolves once a namespace is known, or after a short while. Undefined if there is no point in waiting. */
  arrivalOf(namespace: string): Promise<unknown> | undefined {
    const isPending = this.state === 'following' && isObjectName(namespace) && !this.#choices.has(namespace);
    if (!isPending || this.#waiting >= MAX_WAITING_REVIEWS) return undefined;
    this.#waiting++;
    return once(this.#arrivals, `/${namespace}`, { signal: AbortSignal.timeout(MAX_WAIT_FOR_NAMESPACE) })
      .catch(() => undefined)
      .finally(() => this.#waiting--);
  }

  #watcher(): Watcher {
    return {
      replace: async (pages) => {
        const choices = new Map<string, LabelChoice | undefined>();
        for await (const page of pages)
          for (const object of page) choices.set(storedIdentityOf(object).name, choiceOf(labelsIn(object)));
        this.#choices = choices;
        this.#awaitedUntil = 0;
      },
      changed: (object, isDeleted) => {
        const { name } = storedIdentityOf(object);
        if (isDeleted) this.#choices.delete(name);
        else this.#choices.set(name, choiceOf(labelsIn(object)));
        // With the slash, a namespace may be called "error".
        this.#arrivals.emit(`/${name}`);
      },
      following: () => {
        if (this.#state === 'broken') this.#telemetry.log.info({}, 'watching Namespaces again');
        this.#state = 'following';
      },
      failed: (error) => {
        if (this.#state !== 'broken')
          this.#telemetry.log.warn({ error: redactError(error) }, 'cannot watch Namespaces');
        this.#state = 'broken';
        if (hasStatus(error, 403)) this.#awaitedUntil = 0;
      },
    };
  }
}
