import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CoreV1Event } from '@kubernetes/client-node';
import { LRUCache } from 'lru-cache';
import type { Cluster } from '../cluster/client.ts';
import type { Plain } from '../cluster/model.ts';
import { pathTo } from '../cluster/paths.ts';
import { isObjectName } from '../kinds/metadata.ts';
import { NAMESPACE } from '../kinds/namespace.ts';
import { type Finding, identityOf, type Outcome, outcomeOf } from '../policy/finding.ts';
import { fullMessageOf } from '../policy/wording.ts';
import { MINUTE, SECOND } from '../text/time.ts';
import { clip } from '../text/words.ts';

const REPEAT_AFTER = 10 * MINUTE;
/** Past `shared`, only a namespace with fewer than `assured` gets in, so that one cannot silence the others. */
const MAX_QUEUED = { shared: 200, assured: 10, total: 1000 };
/** At most twenty a second, however many writes are refused. */
const EVENT_INTERVAL = 50;

const REASONS: Record<Outcome, string> = {
  deny: 'SecretDenied',
  'would-deny': 'SecretWouldBeDenied',
  warn: 'SecretWarning',
  record: 'SecretRecorded',
  allowlisted: 'SecretAllowlisted',
};

export type EventResult = 'sent' | 'duplicate' | 'dropped' | 'failed';

function eventFor(finding: Finding, uid: string): Plain<CoreV1Event> {
  const { kind, name } = finding;
  const now = new Date();
  return {
    metadata: { generateName: 'secretgate-' },
    involvedObject: { apiVersion: 'v1', kind, namespace: kind === NAMESPACE.name ? '' : finding.namespace, name, uid },
    type: finding.action === 'record' ? 'Normal' : 'Warning',
    reason: REASONS[outcomeOf(finding)],
    message: clip(fullMessageOf(finding), 1024),
    source: { component: 'secretgate' },
    reportingComponent: 'secretgate',
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
}

/** Sends findings as Events, one at a time and off the request's path. */
export class EventQueue {
  readonly #cluster: Cluster;
  readonly #report: (result: EventResult, error?: unknown) => void;
  readonly #recent = new LRUCache<string, true>({ max: 5000, ttl: REPEAT_AFTER });
  /** The namespace of each queued Event. */
  readonly #queued: string[] = [];
  #tail: Promise<void> = Promise.resolve();

  constructor(cluster: Cluster, report: (result: EventResult, error?: unknown) => void) {
    this.#cluster = cluster;
    this.#report = report;
  }

  add(finding: Finding, uid: string): void {
    const { namespace, name, source, app } = finding;
    if (!isObjectName(namespace) || !isObjectName(name)) return;
    // A digest, since a finding can name thousands of keys.
    const key = createHash('sha256')
      .update(JSON.stringify([identityOf(finding), outcomeOf(finding), source, app]))
      .digest('base64');
    if (this.#recent.has(key)) this.#report('duplicate');
    else if (!this.#hasRoomFor(namespace)) this.#report('dropped');
    else {
      this.#recent.set(key, true);
      this.#queued.push(namespace);
      const event = eventFor(finding, clip(uid));
      // Events about a cluster-scoped object have to be in the namespace "default".
      const home = finding.kind === NAMESPACE.name ? 'default' : namespace;
      this.#tail = this.#tail.then(() => this.#send(key, home, event));
    }
  }

  drained(): Promise<void> {
    return this.#tail;
  }

  #hasRoomFor(namespace: string): boolean {
    const { length } = this.#queued;
    if (length < MAX_QUEUED.shared) return true;
    return length < MAX_QUEUED.total && this.#queued.filter((other) => other === namespace).length < MAX_QUEUED.assured;
  }

  async #send(key: string, namespace: string, body: Plain<CoreV1Event>): Promise<void> {
    await sleep(EVENT_INTERVAL);
    try {
      const path = pathTo({ apiVersion: 'v1', plural: 'events' }, namespace);
      await this.#cluster.call(path, { method: 'POST', body, deadline: 5 * SECOND });
      this.#report('sent');
    } catch (error) {
      this.#recent.set(key, true, { ttl: 30 * SECOND });
      this.#report('failed', error);
    }
    this.#queued.shift();
  }
}
