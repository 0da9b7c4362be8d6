import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { KubernetesObject } from '@kubernetes/client-node';
import { LRUCache } from 'lru-cache';
import { type Cluster, hasStatus } from '../cluster/client.ts';
import type { Plain } from '../cluster/model.ts';
import { pathTo, resourceOf } from '../cluster/paths.ts';
import { type StoredIdentity, storedIdentityOf, type ObjectName } from '../kinds/metadata.ts';
import { SECRET_EXCEPTION } from '../kinds/secret-exception.ts';
import { redactError } from '../logging/redact.ts';
import type { Standing } from '../policy/exceptions.ts';
import { describeStanding } from '../policy/wording.ts';
import { type Fields, fieldsAt } from '../text/fields.ts';
import { MINUTE, SECOND } from '../text/time.ts';
import type { Telemetry } from './record.ts';

export interface Status {
  readonly state: Standing['state'] | 'Invalid' | 'Disputed';
  readonly message: string;
}

export const statusOf = (standing: Standing): Status => ({
  state: standing.state,
  message: describeStanding(standing),
});

export const INVALID: Status = { state: 'Invalid', message: 'its spec is malformed; "secretgate check" says where' };

const DISPUTED: Status = {
  state: 'Disputed',
  message: 'two releases of secretgate disagree about it; "secretgate doctor --name" gives the view of each',
};

/** All that is needed of an exception to write its status. */
export interface StatusTarget extends StoredIdentity {
  /** The digest of the status that it has. Undefined if it has none. */
  readonly shown?: string;
}

const digestOf = ({ state, message }: Fields | Status): string =>
  createHash('sha256')
    .update(JSON.stringify([state, message]))
    .digest('base64');

export function statusTargetOf(object: unknown): StatusTarget {
  const status = fieldsAt(object, 'status');
  return { ...storedIdentityOf(object), shown: status.state === undefined ? undefined : digestOf(status) };
}

/** What this replica has written into one exception. */
interface Written {
  /** Stands for the exception's spec and the status that it should have. */
  readonly claim: string;
  readonly times: number;
}

interface Write {
  readonly target: StatusTarget;
  readonly status: Status;
  readonly written: Written;
}

/** Past `total`, a namespace can still have a few writes waiting. The rest are found again by the next list. */
const MAX_WAITING = { total: 5000, assured: 20 };
/** Its own status once, and then `Disputed` in answer to a few other replicas. */
const MAX_WRITES_OF_CLAIM = 5;
const WRITES_REMEMBERED = { max: 20_000, ttl: 30 * MINUTE };
const WRITE_INTERVAL = 20;
const WRITE_DEADLINE = 5 * SECOND;
const PAUSE_AFTER_FAILURE = 5 * SECOND;

/** Writes exceptions' statuses, one at a time. Namespaces take turns, and a failure holds up only its own. */
export class ExceptionStatuses {
  readonly #cluster: Cluster;
  readonly #telemetry: Telemetry;
  /** By namespace and then by name, each in the order of their turns. */
  readonly #waiting = new Map<string, Map<string, Write>>();
  readonly #resting = new Set<string>();
  /** By uid. */
  readonly #written = new LRUCache<string, Written>(WRITES_REMEMBERED);
  #count = 0;
  #hasDropped = false;
  #isHeld = false;
  #isWriting = false;

  constructor(cluster: Cluster, telemetry: Telemetry) {
    this.#cluster = cluster;
    this.#telemetry = telemetry;
  }

  /** Whether writes were dropped for want of room, and there is room for many now. */
  get wantsList(): boolean {
    return this.#hasDropped && this.#count < MAX_WAITING.total / 10;
  }

  /** Until a list has ended, it is not known which exceptions are over the limit. It brings every due write anew. */
  holdForList(): void {
    this.#isHeld = true;
    this.#hasDropped = false;
    this.#waiting.clear();
    this.#count = 0;
  }

  release(): void {
    this.#isHeld = false;
    void this.#writeAll();
  }

  /**
   * Sees to it that an exception gets a status. Say that this replica writes Active, and one of another release writes
   * NotDelegated over it. To write Active again would go on for ever. So this one writes Disputed, which both leave alone
   * until the spec or a policy changes, or they have forgotten.
   */
  want(target: StatusTarget, status: Status): void {
    this.forget(target);
    const claim = `${target.generation} ${digestOf(status)}`;
    if (this.#written.peek(target.uid)?.claim !== claim || target.shown === undefined) this.#written.delete(target.uid);
    if (target.shown === digestOf(status)) return;
    const times = this.#written.peek(target.uid)?.times ?? 0;
    if (times > 0 && (target.shown === digestOf(DISPUTED) || times >= MAX_WRITES_OF_CLAIM)) return;
    this.#enqueue({ target, status: times > 0 ? DISPUTED : status, written: { claim, times: times + 1 } });
  }

  forget({ namespace, name }: ObjectName): void {
    const writes = this.#waiting.get(namespace);
    if (writes?.delete(name)) this.#count--;
    if (writes?.size === 0) this.#waiting.delete(namespace);
  }

  #enqueue(write: Write): void {
    const { namespace, name } = write.target;
    const writes = this.#waiting.get(namespace) ?? new Map<string, Write>();
    if (this.#count >= MAX_WAITING.total && writes.size >= MAX_WAITING.assured) {
      this.#hasDropped = true;
      return;
    }
    this.#waiting.set(namespace, writes.set(name, write));
    this.#count++;
    void this.#writeAll();
  }

  /** The first write of the namespace whose turn it is. Both go to the back, in case that it has to be tried again. */
  #next(): Write | undefined {
    for (const [namespace, writes] of this.#waiting) {
      const [write] = writes.values();
      if (!write || this.#resting.has(namespace)) continue;
      writes.delete(write.target.name);
      this.#waiting.delete(namespace);
      this.#waiting.set(namespace, writes.set(write.target.name, write));
      return write;
    }
    return undefined;
  }

  async #writeAll(): Promise<void> {
    if (this.#isWriting) return;
    this.#isWriting = true;
    for (;;) {
      await sleep(WRITE_INTERVAL, undefined, { ref: false });
      const write = this.#isHeld ? undefined : this.#next();
      if (!write) break;
      await this.#send(write);
    }
    this.#isWriting = false;
  }

  async #send(write: Write): Promise<void> {
    const { namespace, name, uid, resourceVersion } = write.target;
    const body: Plain<KubernetesObject> & { status: Status } = { metadata: { resourceVersion }, status: write.status };
    try {
      await this.#cluster.call(`${pathTo(resourceOf(SECRET_EXCEPTION), namespace, name)}/status`, {
        method: 'PATCH',
        contentType: 'application/merge-patch+json',
        body,
        deadline: WRITE_DEADLINE,
      });
      this.#written.set(uid, write.written);
    } catch (error) {
      // After these two it has changed or gone, and the watch will say so.
      if (!hasStatus(error, 404, 409)) {
        this.#rest(namespace, error);
        return;
      }
    }
    if (this.#waiting.get(namespace)?.get(name) === write) this.forget(write.target);
  }

  #rest(namespace: string, error: unknown): void {
    const { log, metrics } = this.#telemetry;
    metrics.errors.inc({ stage: 'lookup' });
    log.warn({ namespace, error: redactError(error) }, "cannot write a SecretException's status");
    this.#resting.add(namespace);
    setTimeout(() => {
      this.#resting.delete(namespace);
      void this.#writeAll();
    }, PAUSE_AFTER_FAILURE).unref();
  }
}
