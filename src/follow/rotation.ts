import { changedAt } from '../inventory/changes.ts';
import { type Freshness, readingsOf, restartCommandOf } from '../inventory/freshness.ts';
import type { InventoriedSecret, Referrer } from '../inventory/inventory.ts';
import { originFrom, PRODUCER_KINDS, titleOfOrigin } from '../inventory/origin.ts';
import { timeOrNull } from '../inventory/rows.ts';
import { CERTIFICATE } from '../kinds/certificate.ts';
import { CRON_JOB } from '../kinds/cron-job.ts';
import { EXTERNAL_SECRET } from '../kinds/external-secret.ts';
import { SECRET_OWNERS, WORKLOAD_KINDS } from '../kinds/index.ts';
import type { How } from '../kinds/kind.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { POD } from '../kinds/pod.ts';
import { REPLICATION_CONTROLLER } from '../kinds/replication-controller.ts';
import { troubleOf } from '../kinds/sync.ts';
import { Survey, type Surveyed } from '../survey/survey.ts';
import { causeOf } from '../text/problem.ts';
import { orderOf, timeOf } from '../text/time.ts';
import { count } from '../text/words.ts';
import { showKey, showName } from '../values/names.ts';

export type RotationVerdict = 'complete' | 'behind' | 'unknown';

/** One link of the chain from the provider to the containers. */
export interface Step {
  readonly verdict: RotationVerdict;
  readonly message: string;
}

export interface ContainerRow {
  readonly workload: string;
  readonly pod: string;
  readonly container: string;
  readonly how: How;
  readonly startedAt: string | null;
  readonly state: Freshness;
  /** For one that is, or may be, behind. */
  readonly restart?: string;
}

export interface Rotation {
  readonly secret: ObjectName;
  readonly verdict: RotationVerdict;
  readonly changedAt: string | null;
  readonly steps: readonly Step[];
  readonly containers: readonly ContainerRow[];
  /** What no verdict covers. */
  readonly notProved: readonly string[];
  readonly notes: readonly string[];
}

const BY_ORDER = { after: 'complete', before: 'behind', unknown: 'unknown' } as const;

function syncStep(
  { kind, metadata, sync = { state: 'none' } }: Referrer,
  now: number,
  since: number | undefined,
): Step {
  const title = `${kind.name} ${showName(metadata.name)}`;
  const trouble = troubleOf(sync, now);
  if (trouble !== undefined) return { verdict: 'behind', message: `${title}: ${trouble}` };
  if (sync.state === 'none')
    return { verdict: 'unknown', message: `${title} has no status, so its last sync cannot be seen.` };
  const synced = `${title} ${sync.syncedAt === undefined ? 'is in sync' : `last synced at ${timeOf(sync.syncedAt)}`}`;
  // The others have no provider. What they were given shows in the Secret's own time.
  if (since === undefined || kind !== EXTERNAL_SECRET) return { verdict: 'complete', message: `${synced}.` };
  const order = orderOf(sync.syncedAt, since);
  return { verdict: BY_ORDER[order], message: `${synced}, ${ORDER_WORDS[order]} the change at the provider.` };
}

const ORDER_WORDS = { after: 'after', before: 'before', unknown: 'too close to tell from' } as const;

function secretStep(secret: InventoriedSecret, since: number | undefined): Step {
  const changed = changedAt(secret);
  if (changed === undefined)
    return {
      verdict: since === undefined || orderOf(secret.createdAt, since) === 'after' ? 'complete' : 'unknown',
      message: 'The Secret does not say when its values changed: its managedFields do not cover them.',
    };
  const message = `The Secret's values changed no later than ${timeOf(changed)}`;
  const order = orderOf(changed, since);
  return since === undefined
    ? { verdict: 'complete', message: `${message}.` }
    : { verdict: BY_ORDER[order], message: `${message}, ${ORDER_WORDS[order]} ${timeOf(since)}.` };
}

function containerStep(rows: readonly ContainerRow[]): Step {
  const running = rows.filter(({ state }) => state !== 'passed on');
  const having = (wanted: Freshness): number => rows.filter(({ state }) => state === wanted).length;
  const of = `of ${count(running.length, 'container')}`;
  if (having('behind') > 0)
    return {
      verdict: 'behind',
      message: `${having('behind')} ${of} started before that, and read it only at the start.`,
    };
  if (having('unknown') > 0)
    return {
      verdict: 'unknown',
      message: `For ${having('unknown')} ${of}, the order of start and change cannot be told.`,
    };
  return {
    verdict: 'complete',
    message: running.length === 0 ? 'No running container reads it.' : `None ${of} is behind.`,
  };
}

function notProvedOf(rows: readonly ContainerRow[], blindToProvider: boolean): string[] {
  const has = (wanted: Freshness): boolean => rows.some(({ state }) => state === wanted);
  return [
    `Whether a program read a plain volume again cannot be seen${has('file updated') ? '. The kubelet puts the new file there at its next sync, within two minutes by default' : ''}.`,
    'Users outside the cluster, and programs that read the Secret through the API, cannot be seen.',
    ...(has('passed on') ? ['An init container read an older value, and may have left a copy for the others.'] : []),
    ...(blindToProvider
      ? ['Whether the provider changed after the last sync cannot be seen. --since says when it did.']
      : []),
  ];
}

/** What makes the Secret, where that is known and could not be read. */
function unreadSource({ origin }: InventoriedSecret, { unread, scan }: Survey, producers: readonly Referrer[]): Step[] {
  const kind = PRODUCER_KINDS.find((one) => originFrom(one, '').type === origin.type);
  if (!kind || producers.length > 0) return [];
  const why = scan.inventory.isComplete(kind)
    ? 'is gone, so nothing syncs the Secret'
    : `could not be read: ${causeOf(unread.get(kind.plural))}`;
  return [{ verdict: 'unknown', message: `${titleOfOrigin(origin)} ${why}.` }];
}

/** `since` is the moment of the change at the provider. */
export async function rotation(of: Surveyed, name: ObjectName, since?: number): Promise<Rotation> {
  const survey = new Survey({ ...of, namespace: name.namespace });
  const { inventory, report } = survey.scan;
  const secret = await survey.secret(name);
  await survey.known([POD, ...SECRET_OWNERS, CERTIFICATE]);
  const pods = [...new Set(inventory.usesOf(name).map(({ referrer }) => referrer))];
  const readings = pods.flatMap((pod) => readingsOf(pod, secret));
  if (readings.length > 0)
    await survey.known(WORKLOAD_KINDS.filter((kind) => ![POD, CRON_JOB, REPLICATION_CONTROLLER].includes(kind)));
  survey.noteUnread(false);

  const containers = readings.map(({ pod, container, how, startedAt, freshness }): ContainerRow => {
    const top = inventory.topOf(pod);
    const restart = /^(?:behind|unknown)$/.test(freshness) ? restartCommandOf(inventory, pod) : undefined;
    return {
      workload: `${showKey(top.kind)} ${showName(top.name)}`,
      pod: pod.metadata.name,
      container,
      how,
      startedAt: timeOrNull(startedAt),
      state: freshness,
      restart,
    };
  });
  const producers = inventory.producersOf(name);
  const steps: Step[] = [
    ...producers.map((producer) => syncStep(producer, of.now, since)),
    ...unreadSource(secret, survey, producers),
    secretStep(secret, since),
    inventory.isComplete(POD)
      ? containerStep(containers)
      : { verdict: 'unknown', message: `The Pods could not be read: ${causeOf(survey.unread.get(POD.plural))}.` },
  ];
  const verdict =
    (['behind', 'unknown'] as const).find((bad) => steps.some((step) => step.verdict === bad)) ?? 'complete';
  const notProved = notProvedOf(
    containers,
    since === undefined && producers.some(({ kind }) => kind === EXTERNAL_SECRET),
  );
  return {
    secret: name,
    verdict,
    changedAt: timeOrNull(changedAt(secret)),
    steps,
    containers,
    notProved,
    notes: report.notes,
  };
}
