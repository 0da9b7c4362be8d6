// The links of the chain that belong to one Secret. Each is complete only on something that was seen.

import { recordedAt, changedAt, writtenAt } from '../inventory/changes.ts';
import type { InventoriedSecret } from '../inventory/inventoried-secret.ts';
import type { Marked } from '../inventory/marked-copies.ts';
import { producerKindOf } from '../inventory/origin.ts';
import type { Referrer } from '../inventory/referrer.ts';
import type { KindAndName, ObjectName } from '../kinds/metadata.ts';
import { SECRET } from '../kinds/secret.ts';
import type { Step, SyncedAfter } from '../report/rotation-steps.ts';
import type { CopySurvey } from '../survey/copies.ts';
import { healthOfUnknownOwners } from '../survey/owner-health.ts';
import type { UnreadList, SurveyTarget } from '../survey/sweep.ts';
import { causeOf } from '../text/problem.ts';
import { orderOf } from '../text/time.ts';
import { isMarkedCopy } from '../tools/index.ts';
import { troubleOf } from '../tools/sync.ts';
import { showName, showKey } from '../values/names.ts';
import { showObjectName } from '../values/naming.ts';
import { type RotationQuestion, isAssumed, type Holder } from './question.ts';

const BY_ORDER = { after: 'complete', before: 'behind', unknown: 'unknown' } as const;

export const whyUnread = ({ object, error }: UnreadList): string =>
  object ? `${showObjectName(object)} is ${causeOf(error)}` : causeOf(error);

const titleOf = ({ kind, metadata }: Referrer): KindAndName => ({ kind: kind.name, name: showName(metadata.name) });

function assumedStep(question: RotationQuestion, kind: string, object: ObjectName): Step | undefined {
  const { namespace, name } = object;
  return isAssumed(question, kind, object)
    ? { type: 'assumed', verdict: 'complete', object: { kind, namespace, name } }
    : undefined;
}

/** `after`: the moment that the sync has to follow, and what that is. */
export function syncSteps(
  syncer: Referrer,
  question: RotationQuestion,
  now: number,
  after?: { time: number | undefined; event: SyncedAfter },
): Step[] {
  const { sync, kind, metadata } = syncer;
  if (!sync) return [];
  const producer = titleOf(syncer);
  const trouble = troubleOf(sync, now);
  if (trouble !== undefined) return [{ type: 'sync failing', verdict: 'behind', producer, trouble }];
  if (sync.state === 'none')
    return [assumedStep(question, kind.name, metadata) ?? { type: 'sync unseen', verdict: 'unknown', producer }];
  const { syncedAt } = sync;
  // Without a time of its own, what it was given shows in the Secret's time.
  const compared =
    after && (syncedAt !== undefined || sync.expectsStatus)
      ? { order: orderOf(syncedAt, after.time), event: after.event }
      : undefined;
  return [{ type: 'synced', verdict: BY_ORDER[compared?.order ?? 'after'], producer, syncedAt, compared }];
}

const OWNER_VERDICTS = { ready: 'complete', failing: 'behind', silent: 'unknown', unreadable: 'unknown' } as const;

/** The steps of whatever makes a Secret. */
export async function producerSteps(
  { cluster, now }: SurveyTarget,
  question: RotationQuestion,
  { survey }: Holder,
): Promise<Step[]> {
  const { inventory, secret, stored, unread } = survey;
  const { since } = question;
  const producers = inventory.producersOf(secret);
  const steps = producers.flatMap((producer) =>
    syncSteps(
      producer,
      question,
      now,
      since !== undefined && producer.hasProvider ? { time: since, event: 'provider' } : undefined,
    ),
  );
  const kind = producerKindOf(secret.origin);
  if (kind && producers.length === 0) {
    const failure = unread.find(({ judgedKind }) => judgedKind === kind);
    steps.push({
      type: 'producer missing',
      verdict: 'unknown',
      origin: secret.origin,
      unreadable: failure && whyUnread(failure),
    });
  }
  // Beside a maker that is understood, another owner is likely only the parent of that.
  const isExplained = producers.length > 0 || secret.origin.type === 'copy';
  for (const { state, ...owner } of await healthOfUnknownOwners(cluster, stored.metadata)) {
    if (isExplained && state !== 'failing') continue;
    const assumed =
      state === 'failing' ? undefined : assumedStep(question, owner.kind, { ...secret, name: owner.name });
    steps.push(
      assumed ?? {
        type: 'owner',
        verdict: OWNER_VERDICTS[state],
        owner: { kind: showKey(owner.kind), name: showName(owner.name) },
        state,
      },
    );
  }
  return steps;
}

/** The record decides wherever it reaches back to `since`. Undefined where it does not. */
function recordStep(secret: InventoriedSecret, since: number, keys: readonly string[] | undefined): Step | undefined {
  const { record } = secret;
  if (!record) return undefined;
  const byKey = keys?.map((key) => record.changes.get(key));
  // Each key that was named has to have changed; without names, any one.
  const recorded = byKey
    ? byKey.reduce((one, other) => (one === undefined || other === undefined ? undefined : Math.min(one, other)))
    : recordedAt(secret);
  const order = orderOf(recorded ?? record.othersBy, since);
  if (recorded === undefined && order === 'after') return undefined;
  if (order !== 'before') {
    const changedKeys = [...record.changes]
      .filter(([key, time]) => time >= since && (keys?.includes(key) ?? true))
      .map(([key]) => key);
    return {
      type: 'recorded',
      verdict: BY_ORDER[order],
      recordedAt: recorded ?? record.othersBy,
      since,
      order,
      keys: changedKeys,
    };
  }
  // The webhook may have missed a change, and then the write still shows.
  const wasWritten = orderOf(changedAt(secret, keys), since) !== 'before';
  return { type: 'record older', verdict: wasWritten ? 'unknown' : 'behind', since, wasWritten };
}

/** Whether the new value has reached the Secret in question. */
export function arrivalStep(secret: InventoriedSecret, { since, keys }: RotationQuestion): Step {
  const recorded = since === undefined ? undefined : recordStep(secret, since, keys);
  if (recorded) return recorded;
  const changed = changedAt(secret, keys);
  if (changed === undefined) {
    const isNewEnough = since === undefined || orderOf(secret.createdAt, since) === 'after';
    return { type: 'change unrecorded', verdict: isNewEnough ? 'complete' : 'unknown' };
  }
  if (since === undefined) return { type: 'changed', verdict: 'complete', changedAt: changed };
  const writes = keys ? keys.map((key) => writtenAt(secret, [key])) : [writtenAt(secret)];
  const isWritten = writes.every((time) => orderOf(time, since) === 'after');
  const isUntouched = (keys?.map((key) => changedAt(secret, [key])) ?? [changed]).some(
    (time) => orderOf(time, since) === 'before',
  );
  const order = isWritten ? 'after' : isUntouched ? 'before' : 'unknown';
  return { type: 'changed', verdict: BY_ORDER[order], changedAt: changed, comparedWith: { since, order } };
}

export function keeperStep(keeper: Referrer, question: RotationQuestion, { survey: { secret }, keys }: Holder): Step {
  const { kind, metadata, keeps, references } = keeper;
  const assumed = assumedStep(question, kind.name, metadata);
  if (assumed) return assumed;
  const lists = references.filter(({ name }) => name === secret.name).map((reference) => reference.keys);
  const read = keys ?? (lists.includes(undefined) ? undefined : lists.flatMap((list) => list ?? []));
  const isLater = orderOf(keeps?.readAt, changedAt(secret, read)) === 'after';
  const isEarlier = orderOf(keeps?.readAt, writtenAt(secret, read)) === 'before';
  return {
    type: 'keeper',
    verdict: isLater ? 'complete' : isEarlier ? 'behind' : 'unknown',
    keeper: titleOf(keeper),
    readAt: keeps?.readAt,
    command: `${keeps?.command ?? ''} ${metadata.name} -n ${metadata.namespace}${question.contextFlag ?? ''}`,
  };
}

/** Steps for the copies that a Secret's marks announce, and that could not be followed. */
export function unfollowedSteps(
  question: RotationQuestion,
  secret: Marked,
  keys: Holder['keys'],
  { copies, unread }: CopySurvey,
): Step[] {
  const { allowsCopyIn, isPushedCopy, unfollowedCopier: tool } = secret.marks;
  const isSent = copies.sendersOf(secret, keys).length > 0;
  const isMarked = allowsCopyIn !== undefined || isMarkedCopy(secret.marks);
  const failure = unread.find(({ judgedKind }) => (judgedKind === SECRET ? isMarked : isSent));
  const steps: Step[] = [];
  if (failure)
    steps.push({ type: 'copies unseen', verdict: 'unknown', resource: failure.resource, cause: whyUnread(failure) });
  else if (isPushedCopy && !copies.linksOf(secret).some(({ there }) => there.role === 'source'))
    steps.push({ type: 'source gone', verdict: 'unknown' });
  if (tool !== undefined)
    steps.push(assumedStep(question, SECRET.name, secret) ?? { type: 'copier unknown', verdict: 'unknown', tool });
  return steps;
}
