// Whether the old value of a Secret may be revoked: each link from the provider to the containers has to be seen.

import { changedAt } from '../inventory/changes.ts';
import type { InventoriedSecret } from '../inventory/inventoried-secret.ts';
import { isYoungerThanUsers } from '../inventory/read-secret.ts';
import type { Referrer } from '../inventory/referrer.ts';
import { timeOrNull } from '../inventory/rows.ts';
import { type User, type UserUse, usersOf } from '../inventory/users.ts';
import type { ValuePlace } from '../inventory/value-place.ts';
import { POD } from '../kinds/pod.ts';
import { SECRET } from '../kinds/secret.ts';
import type { Step, QualifiedObject, RotationVerdict } from '../report/rotation-steps.ts';
import type { Unproved, Rotation, Rotations } from '../report/rotation.ts';
import { askEach, failuresOf, type NamedCluster } from '../survey/clusters.ts';
import { type CopySurvey, surveyCopies } from '../survey/copies.ts';
import { NoSuchSecret } from '../survey/secrets.ts';
import { type SecretSurvey, surveyContainers } from '../survey/survey.ts';
import type { SurveyTarget } from '../survey/sweep.ts';
import { Problem } from '../text/problem.ts';
import { qualifiedName } from '../text/words.ts';
import { showName } from '../values/names.ts';
import { namedKeys } from '../values/naming.ts';
import { matchesOnlyWhole } from '../values/value-finder.ts';
import { appliedEvidence } from './applied-evidence.ts';
import { containersOf, containerSteps } from './containers.ts';
import { EarlierVersions } from './earlier-versions.ts';
import { keepersOf, followCopies } from './holders.ts';
import { type Holder, isAssumed, type RotationQuestion } from './question.ts';
import { unfollowedSteps, syncSteps, keeperStep, whyUnread, producerSteps, arrivalStep } from './rotation-steps.ts';
import { valueEvidence, NO_VALUE_EVIDENCE, presentValuesOf } from './value-evidence.ts';

/** The steps that stand between a Secret and its containers. */
function stepsBelow(holder: Holder, question: RotationQuestion, copySurvey: CopySurvey, now: number): Step[] {
  const { survey, keys } = holder;
  const after = { time: changedAt(survey.secret, keys), event: 'Secret' } as const;
  const failure = survey.unread.find(({ judgedKind }) => judgedKind === POD);
  return [
    ...unfollowedSteps(question, survey.secret, keys, copySurvey),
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

function unprovedOf(
  holders: readonly Holder[],
  { copies }: CopySurvey,
  { since, keys, oldValue }: RotationQuestion,
  remnants: readonly ValuePlace[],
): Omit<Unproved, 'hasUnreadNode'> {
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
    oldValue: oldValue && { matchesOnlyWhole: matchesOnlyWhole(oldValue), remnants },
    keyUnnamed: since !== undefined && !keys && (own?.keys.length ?? 0) > 1,
    mayBeMadeAgain: holders.some(
      ({ survey: { inventory, secret } }) => secret.immutable || isYoungerThanUsers(inventory, secret),
    ),
    hasKeepers: holders.some((holder) => keepersOf(holder).length > 0),
    hasMountedProvider: holders.some(({ survey }) => survey.inventory.pods.some(({ mounts }) => mounts?.length)),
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

/** In one of several clusters the Secret may be absent, and the value still be there under another name. */
function absenceStep(question: RotationQuestion): Step {
  const object = { kind: SECRET.name, ...question.secret };
  return isAssumed(question, SECRET.name, object)
    ? { type: 'assumed', verdict: 'complete', object }
    : { type: 'absent', verdict: 'unknown', object };
}

/** `present`: the values that the Secret has, in any of the clusters. */
async function rotationIn(
  target: SurveyTarget,
  question: RotationQuestion,
  survey: SecretSurvey | undefined,
  present: readonly Buffer[],
): Promise<Rotation> {
  const { secret, oldValue, keys } = question;
  const copySurvey = await surveyCopies(target, secret.namespace, survey?.stored.metadata);
  const evidence = oldValue ? await valueEvidence(target, question, oldValue, present) : NO_VALUE_EVIDENCE;
  const follower = await followCopies(target, question, copySurvey.copies, survey, evidence.holders);
  const scope = copySurvey.unread.some(({ judgedKind }) => judgedKind === SECRET) ? secret.namespace : undefined;
  const applied = await appliedEvidence({ ...target, namespace: scope }, question, follower.holders);
  await follower.addUnmarked(applied.holders);
  const { holders, steps: linkSteps } = follower;
  // Only now, so that no container that started meanwhile seems to start in the future.
  const now = target.cluster.now();

  const earlierVersions = new EarlierVersions(target, question, copySurvey);
  const [above, below]: [Step[], Step[]] = [[], []];
  for (const holder of holders) {
    const of = holder.survey === survey ? undefined : holder.survey.secret;
    const made = holder.isProved ? [] : await producerSteps({ ...target, now }, question, holder);
    above.push(...made.map((step) => ({ ...step, of })));
    const earlier = await earlierVersions.stepsOf(holder);
    below.push(...[...earlier, ...stepsBelow(holder, question, copySurvey, now)].map((step) => ({ of, ...step })));
  }
  const sources = [
    ...holders.map((holder) => ({ ...holder.survey, keys: holder.keys })),
    ...[...evidence.configMaps, ...applied.configMaps].map((one) => ({ ...one, isConfigMap: true })),
  ];
  const { containers, hasUnreadNode } = await containersOf(target.cluster, sources, now, question);
  const hasAllPods = !below.some(({ type }) => type === 'pods unreadable');
  const steps = [
    ...above,
    survey ? arrivalStep(survey.secret, question) : absenceStep(question),
    ...evidence.steps,
    ...linkSteps,
    ...below,
    ...applied.steps,
    ...(hasAllPods || containers.length > 0 ? containerSteps(containers) : []),
  ];
  return {
    secret,
    verdict: worstOf(steps),
    scope,
    changedAt: timeOrNull(survey && changedAt(survey.secret, keys)),
    arrival: survey ? arrivalOf(steps, question) : null,
    steps,
    containers,
    unproved: { ...unprovedOf(holders, copySurvey, question, evidence.remnants), hasUnreadNode },
    notes: [
      ...new Set([
        ...holders.flatMap((holder) => holder.survey.report.notes),
        ...copySurvey.notes,
        ...evidence.notes,
        ...applied.notes,
      ]),
    ],
  };
}

function worstOf(parts: readonly { readonly verdict: RotationVerdict }[]): RotationVerdict {
  return (
    (['behind', 'unknown'] as const).find((verdict) => parts.some((part) => part.verdict === verdict)) ?? 'complete'
  );
}

/** Throws if no cluster has the Secret, or none can be reached. */
export async function rotation(clusters: readonly NamedCluster[], question: RotationQuestion): Promise<Rotations> {
  const surveys = await askEach(clusters, async (target) => {
    const survey = await surveyContainers(target, question.secret, true).catch((error: unknown) => {
      if (error instanceof NoSuchSecret && clusters.length > 1) return undefined;
      throw error;
    });
    if (survey) refuseUnknownKeys(survey.secret, question.keys);
    return survey;
  });
  const found = surveys.flatMap(({ result }) => result ?? []);
  if (found.length === 0) {
    const failures = failuresOf(surveys);
    throw failures.length > 0
      ? new Problem(failures.join('; '))
      : new NoSuchSecret(question.secret, ' in any of the clusters');
  }
  const present = found.flatMap(({ stored }) => presentValuesOf(stored, question.keys));
  const answers = await askEach(clusters, (target, name) => {
    const { result, failure } = surveys.find(({ cluster }) => cluster === name) ?? {};
    if (failure !== undefined) throw new Problem(failure);
    const { contextFlag } = clusters.find((one) => one.name === name) ?? {};
    return rotationIn(target, { ...question, contextFlag }, result, present);
  });
  return {
    secret: question.secret,
    verdict: worstOf(answers.map(({ result }) => result ?? { verdict: 'unknown' })),
    answers,
  };
}

function arrivalOf(steps: readonly Step[], { since }: RotationQuestion): Rotation['arrival'] {
  if (since === undefined) return null;
  return steps.some(({ type }) => type === 'recorded' || type === 'record older') ? 'recorded' : 'inferred';
}
