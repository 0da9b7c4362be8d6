import { changedAt } from '../inventory/changes.ts';
import { type Reading, restartCommandOf } from '../inventory/freshness.ts';
import { type InventoriedSecret, Inventory, type Referrer } from '../inventory/inventory.ts';
import { producerKindOf } from '../inventory/origin.ts';
import { timeOrNull } from '../inventory/rows.ts';
import { EXTERNAL_SECRET } from '../kinds/external-secret.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { POD } from '../kinds/pod.ts';
import { troubleOf } from '../kinds/sync.ts';
import type { ContainerRow, Rotation, Step } from '../report/rotation.ts';
import { type SecretSurvey, surveyContainers } from '../survey/survey.ts';
import type { SurveyTarget, UnreadList } from '../survey/sweep.ts';
import { causeOf } from '../text/problem.ts';
import { orderOf } from '../text/time.ts';
import { showKey, showName } from '../values/names.ts';
import { showObjectName } from '../values/naming.ts';

const BY_ORDER = { after: 'complete', before: 'behind', unknown: 'unknown' } as const;

const whyUnread = ({ object, error }: UnreadList): string =>
  object ? `${showObjectName(object)} is ${causeOf(error)}` : causeOf(error);

function syncStep(
  { kind, metadata, sync = { state: 'none' } }: Referrer,
  now: number,
  since: number | undefined,
): Step {
  const producer = { kind: kind.name, name: showName(metadata.name) };
  const trouble = troubleOf(sync, now);
  if (trouble !== undefined) return { type: 'sync failing', verdict: 'behind', producer, trouble };
  if (sync.state === 'none') return { type: 'sync unseen', verdict: 'unknown', producer };
  const { syncedAt } = sync;
  // Only an ExternalSecret has a provider. What the others were given shows in the Secret's own time.
  const order = since === undefined || kind !== EXTERNAL_SECRET ? undefined : orderOf(syncedAt, since);
  return { type: 'synced', verdict: BY_ORDER[order ?? 'after'], producer, syncedAt, order };
}

/** A step for what makes the Secret, where its origin names that and it was not found. */
function missingProducerSteps({ secret: { origin }, unread }: SecretSurvey): Step[] {
  const kind = producerKindOf(origin);
  if (!kind) return [];
  const failure = unread.find(({ judgedKind }) => judgedKind === kind);
  return [{ type: 'producer missing', verdict: 'unknown', origin, unreadable: failure && whyUnread(failure) }];
}

function secretStep(secret: InventoriedSecret, since: number | undefined): Step {
  const changed = changedAt(secret);
  if (changed === undefined) {
    const isNewEnough = since === undefined || orderOf(secret.createdAt, since) === 'after';
    return { type: 'change unrecorded', verdict: isNewEnough ? 'complete' : 'unknown' };
  }
  if (since === undefined) return { type: 'changed', verdict: 'complete', changedAt: changed };
  const order = orderOf(changed, since);
  return { type: 'changed', verdict: BY_ORDER[order], changedAt: changed, comparedWith: { since, order } };
}

function containerStep({ unread }: SecretSurvey, rows: readonly ContainerRow[]): Step {
  const failure = unread.find(({ judgedKind }) => judgedKind === POD);
  if (failure) return { type: 'pods unreadable', verdict: 'unknown', cause: whyUnread(failure) };
  const running = rows.filter(({ state }) => state !== 'passed on').length;
  for (const verdict of ['behind', 'unknown'] as const) {
    const affected = rows.filter(({ state }) => state === verdict).length;
    if (affected > 0) return { type: 'containers', verdict, running, affected };
  }
  return { type: 'containers', verdict: 'complete', running, affected: 0 };
}

function containerRow(inventory: Inventory, { pod, container, how, startedAt, freshness }: Reading): ContainerRow {
  const top = inventory.topOf(pod);
  return {
    workload: { kind: showKey(top.kind), name: showName(top.name) },
    pod: pod.metadata.name,
    container,
    how,
    startedAt: timeOrNull(startedAt),
    state: freshness,
    restart: freshness === 'behind' || freshness === 'unknown' ? restartCommandOf(inventory, pod) : undefined,
  };
}

/** `since` is the moment of the change at the provider. */
export async function rotation(target: SurveyTarget, name: ObjectName, since?: number): Promise<Rotation> {
  const survey = await surveyContainers(target, name);
  const { inventory, secret } = survey;
  const containers = survey.readings.map((reading) => containerRow(inventory, reading));
  const producers = inventory.producersOf(name);
  const steps = [
    ...(producers.length > 0
      ? producers.map((producer) => syncStep(producer, target.now, since))
      : missingProducerSteps(survey)),
    secretStep(secret, since),
    containerStep(survey, containers),
  ];
  const worst = (['behind', 'unknown'] as const).find((verdict) => steps.some((step) => step.verdict === verdict));
  return {
    secret: name,
    verdict: worst ?? 'complete',
    changedAt: timeOrNull(changedAt(secret)),
    steps,
    containers,
    providerUnseen: since === undefined && producers.some(({ kind }) => kind === EXTERNAL_SECRET),
    notes: survey.report.notes,
  };
}
