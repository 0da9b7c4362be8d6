// Whether the old value of a Secret may be revoked: each link from the provider to the containers has to be seen.

import { changedAt } from '../inventory/changes.ts';
import { type Reading, asRead, readingsOf } from '../inventory/freshness.ts';
import type { InventoriedSecret } from '../inventory/inventoried-secret.ts';
import type { Referrer } from '../inventory/referrer.ts';
import { restartCommandOf } from '../inventory/restart-command.ts';
import { timeOrNull } from '../inventory/rows.ts';
import { type User, type UserUse, usersOf } from '../inventory/users.ts';
import { POD } from '../kinds/pod.ts';
import type { Step, QualifiedObject } from '../report/rotation-steps.ts';
import type { ContainerRow, Unproved, Rotation } from '../report/rotation.ts';
import { type CopySurvey, surveyCopies } from '../survey/copies.ts';
import { type SecretSurvey, surveyContainers } from '../survey/survey.ts';
import type { SurveyTarget } from '../survey/sweep.ts';
import { Problem } from '../text/problem.ts';
import { qualifiedName } from '../text/words.ts';
import { showName, showKey } from '../values/names.ts';
import { namedKeys } from '../values/naming.ts';
import { keepersOf, followCopies } from './holders.ts';
import type { Holder, RotationQuestion } from './question.ts';
import { unfollowedSteps, syncSteps, keeperStep, whyUnread, producerSteps, arrivalStep } from './rotation-steps.ts';

function containerRow(
  { inventory, secret }: SecretSurvey,
  { pod, container, how, startedAt, freshness, doubt }: Reading,
): ContainerRow {
  const top = inventory.topOf(pod);
  const needsRestart = (freshness === 'behind' || freshness === 'unknown') && doubt !== 'made again';
  return {
    namespace: secret.namespace,
    secret: showName(secret.name),
    workload: { kind: showKey(top.kind), name: showName(top.name) },
    pod: pod.metadata.name,
    container,
    how,
    startedAt: timeOrNull(startedAt),
    state: freshness,
    doubt,
    restart: needsRestart ? restartCommandOf(inventory, pod) : undefined,
  };
}

function containersOf({ survey, keys }: Holder, now: number): ContainerRow[] {
  const read = asRead(survey.inventory, survey.secret, now, keys);
  return survey.inventory.pods.flatMap((pod) => readingsOf(pod, read)).map((reading) => containerRow(survey, reading));
}

function containerStep(rows: readonly ContainerRow[]): Step {
  const running = rows.filter(({ state }) => state !== 'passed on').length;
  for (const verdict of ['behind', 'unknown'] as const) {
    const affected = rows.filter(({ state }) => state === verdict).length;
    if (affected > 0) return { type: 'containers', verdict, running, affected };
  }
  return { type: 'containers', verdict: 'complete', running, affected: 0 };
}

/** The steps that stand between a Secret and its containers. */
function stepsBelow(holder: Holder, question: RotationQuestion, copySurvey: CopySurvey, now: number): Step[] {
  const { survey, keys } = holder;
  const after = { time: changedAt(survey.secret, keys), event: 'Secret' } as const;
  const failure = survey.unread.find(({ judgedKind }) => judgedKind === POD);
  return [
    ...unfollowedSteps(question, holder, copySurvey),
    ...copySurvey.copies.sendersOf(survey.secret, keys).flatMap((sender) => syncSteps(sender, question, now, after)),
    ...keepersOf(holder).map((keeper) => keeperStep(keeper, question, holder)),
    ...(failure ? [{ type: 'pods unreadable', verdict: 'unknown', cause: whyUnread(failure) } as const] : []),
  ];
}

/** What refers to a Secret, and of which nothing says when it reads it. */
function otherUsersOf(holder: Holder): User[] {
  const { inventory, secret } = holder.survey;
  const followed = new Set(keepersOf(holder).map(({ kind, metadata }) => `${kind.name}/${metadata.name}`));
  const isContainers = ({ how }: UserUse): boolean => ['env', 'subPath', 'volume'].includes(how);
  return usersOf(inventory, secret).filter(
    ({ kind, name, uses }) =>
      !uses.every(isContainers) && kind !== 'ControllerRevision' && !followed.has(`${kind}/${name}`),
  );
}

function refuseUnknownKeys(
  { keys: own, record, namespace, name }: InventoriedSecret,
  keys: readonly string[] = [],
): void {
  const unknown = keys.filter((key) => !own.includes(key) && !record?.changes.has(key));
  if (unknown.length > 0)
    throw new Problem(`Secret ${qualifiedName({ namespace, name })} has no ${namedKeys(unknown)}`);
}

function unprovedOf(holders: readonly Holder[], { copies }: CopySurvey, { since, keys }: RotationQuestion): Unproved {
  const secrets = holders.map(({ survey }) => survey.secret);
  const producers = holders.flatMap(({ survey }) => survey.inventory.producersOf(survey.secret));
  const [own] = secrets;
  const titled = ({ kind, metadata }: Referrer): QualifiedObject => ({
    kind: kind.name,
    namespace: metadata.namespace,
    name: showName(metadata.name),
  });
  const held = new Set(secrets.map(qualifiedName));
  const makesHeld = ({ metadata, references }: Referrer): boolean =>
    references.some(({ name }) => held.has(`${metadata.namespace}/${name}`));
  return {
    providerUnseen: since === undefined && producers.some(({ hasProvider }) => hasProvider),
    keyUnnamed: since !== undefined && !keys && (own?.keys.length ?? 0) > 1,
    isImmutable: secrets.some(({ immutable }) => immutable),
    hasKeepers: holders.some((holder) => keepersOf(holder).length > 0),
    hasMountedProvider: producers.some(({ remakes }) => remakes === 'at next mount'),
    unknownWriter: own?.origin.type === 'controller' ? own.origin.manager : undefined,
    users: holders.flatMap(otherUsersOf),
    senders: holders.flatMap(({ survey, keys: sent }) => copies.sendersOf(survey.secret, sent)).map(titled),
    namesakes: own
      ? copies
          .readersOfNamesakes(own)
          .filter((reader) => !makesHeld(reader))
          .map(titled)
      : [],
  };
}

export async function rotation(target: SurveyTarget, question: RotationQuestion): Promise<Rotation> {
  const survey = await surveyContainers(target, question.secret, true);
  refuseUnknownKeys(survey.secret, question.keys);
  const copySurvey = await surveyCopies(target, survey.stored);
  const { holders, steps: linkSteps } = await followCopies(target, question, copySurvey.copies, survey);
  // Only now, so that no container that started meanwhile seems to start in the future.
  const now = target.cluster.now();

  const [above, below]: [Step[], Step[]] = [[], []];
  for (const holder of holders) {
    const of = holder.survey === survey ? undefined : holder.survey.secret;
    const made = holder.isProved ? [] : await producerSteps({ ...target, now }, question, holder);
    above.push(...made.map((step) => ({ ...step, of })));
    below.push(...stepsBelow(holder, question, copySurvey, now).map((step) => ({ ...step, of })));
  }
  const containers = holders.flatMap((holder) => containersOf(holder, now));
  const hasAllPods = !below.some(({ type }) => type === 'pods unreadable');
  const steps = [
    ...above,
    arrivalStep(survey.secret, question),
    ...linkSteps,
    ...below,
    ...(hasAllPods || containers.length > 0 ? [containerStep(containers)] : []),
  ];
  const worst = (['behind', 'unknown'] as const).find((verdict) => steps.some((step) => step.verdict === verdict));
  return {
    secret: question.secret,
    verdict: worst ?? 'complete',
    changedAt: timeOrNull(changedAt(survey.secret, question.keys)),
    arrival: arrivalOf(steps, question),
    steps,
    containers,
    unproved: unprovedOf(holders, copySurvey, question),
    notes: [...new Set([...holders.flatMap((holder) => holder.survey.report.notes), ...copySurvey.notes])],
  };
}

function arrivalOf(steps: readonly Step[], { since }: RotationQuestion): Rotation['arrival'] {
  if (since === undefined) return null;
  return steps.some(({ type }) => type === 'recorded' || type === 'record older') ? 'recorded' : 'inferred';
}
