import { setTimeout as sleep } from 'node:timers/promises';
import type { KubernetesObject } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import { type Cluster, hasStatus } from '../cluster/client.ts';
import type { Plain } from '../cluster/model.ts';
import { pathTo, resourceOf } from '../cluster/paths.ts';
import { watchList } from '../cluster/watch.ts';
import { metadataSchema, type ObjectName } from '../kinds/metadata.ts';
import { SECRET_EXCEPTION, type SecretException, wellFormedException } from '../kinds/secret-exception.ts';
import { redactError } from '../logging/redact.ts';
import { type Standing, standingOf } from '../policy/exceptions.ts';
import type { Policy } from '../policy/policy.ts';
import { describeStanding } from '../policy/wording.ts';
import { type Fields, fieldsAt } from '../text/fields.ts';
import { causeOf } from '../text/problem.ts';
import { SECOND } from '../text/time.ts';
import type { Telemetry } from './record.ts';

interface Known {
  /** Undefined if it is malformed. */
  readonly exception?: SecretException;
  readonly version: number;
  /** What its status says. */
  shown: string;
}

const RESOURCE = resourceOf(SECRET_EXCEPTION);
const READ_DEADLINE = SECOND;
const STATUS_INTERVAL = 30 * SECOND;
interface Status {
  readonly state: Standing['state'] | 'Invalid';
  readonly message: string;
}

const statusOf = (standing: Standing): Status => ({ state: standing.state, message: describeStanding(standing) });

const INVALID: Status = { state: 'Invalid', message: 'its spec is malformed; "secretgate check" says where' };

const shownOf = ({ state, message }: Fields | Status): string => JSON.stringify([state, message]);

/** The cluster's SecretExceptions, kept current. Each replica also writes into their status whether they have an effect. */
export class LiveExceptions {
  #byNamespace = new Map<string, Map<string, Known>>();
  readonly #reading = new Map<string, Promise<void>>();
  readonly #inTurn = pLimit(1);
  readonly #cluster: Cluster;
  readonly #telemetry: Telemetry;
  #policy?: () => Policy;
  #lastFailure = '';
  #deletions = 0;

  constructor(cluster: Cluster, telemetry: Telemetry) {
    this.#cluster = cluster;
    this.#telemetry = telemetry;
  }

  start(policy: () => Policy): void {
    this.#policy = policy;
    setInterval(() => this.updateStatuses(), STATUS_INTERVAL).unref();
    void watchList(
      this.#cluster,
      pathTo(RESOURCE),
      {},
      {
        replace: async (pages) => {
          const fresh = new Map<string, Map<string, Known>>();
          for await (const page of pages) for (const object of page) note(fresh, object);
          [this.#byNamespace, this.#lastFailure] = [fresh, ''];
          this.updateStatuses();
        },
        changed: (object, isDeleted) => {
          if (isDeleted) this.#deletions++;
          note(this.#byNamespace, object, isDeleted);
          this.updateStatuses();
        },
        failed: (error) => {
          // Without the CRD there are none. Through any other failure, those that are known keep counting.
          if (hasStatus(error, 404)) this.#byNamespace.clear();
          if (causeOf(error) !== this.#lastFailure && policy().delegation)
            this.#telemetry.log.warn({ error: redactError(error) }, 'cannot watch SecretExceptions');
          this.#lastFailure = causeOf(error);
        },
      },
    );
  }

  *in(namespace: string): Generator<SecretException> {
    for (const { exception } of this.#byNamespace.get(namespace)?.values() ?? []) if (exception) yield exception;
  }

  *all(): Generator<SecretException> {
    for (const namespace of this.#byNamespace.keys()) yield* this.in(namespace);
  }

  /** Reads one namespace anew. Reviews that ask at the same time share the answer. */
  refresh(namespace: string): Promise<void> {
    const read = async (): Promise<void> => {
      const deletions = this.#deletions;
      const { items } = fieldsAt(
        (await this.#cluster.call(pathTo(RESOURCE, namespace), { deadline: READ_DEADLINE })).body,
      );
      // A list that a deletion overtook would bring the exception back.
      if (deletions !== this.#deletions) return;
      for (const object of Array.isArray(items) ? items : []) note(this.#byNamespace, object);
    };
    const reading =
      this.#reading.get(namespace) ??
      read()
        .catch(() => undefined)
        .finally(() => this.#reading.delete(namespace));
    this.#reading.set(namespace, reading);
    return reading;
  }

  updateStatuses(): void {
    if (this.#inTurn.pendingCount === 0) void this.#inTurn(() => this.#writeStatuses());
  }

  async #writeStatuses(): Promise<void> {
    const [policy, now] = [this.#policy?.(), Date.now()];
    try {
      for (const [namespace, all] of policy ? this.#byNamespace : [])
        for (const [name, known] of all)
          await this.#writeStatus(
            { namespace, name },
            known,
            known.exception ? statusOf(standingOf(known.exception, policy?.delegation, now)) : INVALID,
          );
    } catch {
      this.#telemetry.metrics.errors.inc({ stage: 'lookup' });
    }
  }

  async #writeStatus({ namespace, name }: ObjectName, known: Known, status: Status): Promise<void> {
    if (known.shown === shownOf(status)) return;
    const body: Plain<KubernetesObject> & { status: Status } = {
      metadata: { resourceVersion: String(known.version) },
      status,
    };
    await this.#cluster
      .call(`${pathTo(RESOURCE, namespace, name)}/status`, {
        method: 'PATCH',
        contentType: 'application/merge-patch+json',
        body,
        deadline: 5 * SECOND,
      })
      .catch((error: unknown) => {
        // It has changed or gone, and the watch will say so.
        if (!hasStatus(error, 404, 409)) throw error;
      });
    known.shown = shownOf(status);
    // Replicas that disagree, as they do for a moment after an upgrade, must not flood the API server.
    await sleep(20);
  }
}

/** The watch and a fresh read overtake each other, so the later version wins. */
function note(byNamespace: Map<string, Map<string, Known>>, object: unknown, isDeleted = false): void {
  const { namespace, name, resourceVersion } = metadataSchema.parse(fieldsAt(object).metadata);
  const all = byNamespace.get(namespace) ?? new Map<string, Known>();
  const version = Number(resourceVersion);
  if (version < (all.get(name)?.version ?? 0)) return;
  if (isDeleted) all.delete(name);
  else all.set(name, { exception: wellFormedException(object), version, shown: shownOf(fieldsAt(object, 'status')) });
  if (all.size > 0) byNamespace.set(namespace, all);
  else byNamespace.delete(namespace);
}
