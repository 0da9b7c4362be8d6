import { whoCan } from '../access/readers.ts';
import type { Copies } from '../inventory/copies.ts';
import { originOfProduct, usersOf, mainProducerOf } from '../inventory/users.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { type Finding, objectIdOf } from '../policy/finding.ts';
import { describeAbsence, type Explanation, type LinkedSecret } from '../report/explain.ts';
import { surveyCopies } from '../survey/copies.ts';
import { NoSuchSecret } from '../survey/secrets.ts';
import { secretRowOf, type SecretSurvey, surveyAbsent, surveySecret } from '../survey/survey.ts';
import type { SurveyTarget } from '../survey/sweep.ts';
import type { Problem } from '../text/problem.ts';
import { qualifiedName } from '../text/words.ts';
import { troubleOf } from '../tools/sync.ts';
import { showName } from '../values/names.ts';
import { deletionVerdict } from './deletion-verdict.ts';

/** The error for a Secret that does not exist, with what needs it and what should make it. */
async function absenceOf(target: SurveyTarget, name: ObjectName): Promise<Problem> {
  const { inventory, report } = await surveyAbsent(target, name);
  const producers = inventory.producersOf(name).map(originOfProduct);
  return new NoSuchSecret(name, describeAbsence(name, usersOf(inventory, name), producers, report.notes));
}

function remakingOf({ inventory, secret }: SecretSurvey, now: number): Explanation['deletion']['remaking'] {
  const producer = mainProducerOf(inventory, secret);
  if (!producer && secret.marks.isRemade) return { by: secret.origin, how: 'as a copy' };
  if (!producer) return secret.origin.type === 'gitops' ? { by: secret.origin, how: 'at next sync' } : undefined;
  const { remakes = 'never', sync } = producer;
  const isFailing = remakes !== 'never' && sync !== undefined && troubleOf(sync, now) !== undefined;
  return { by: originOfProduct(producer), how: isFailing ? 'not while failing' : remakes };
}

function linkedTo(copies: Copies, name: ObjectName): LinkedSecret[] {
  const sides = new Map(copies.linksOf(name).map(({ there }) => [qualifiedName(there.secret), there]));
  return [...sides.values()].map(({ secret, role }) => ({
    namespace: secret.namespace,
    name: showName(secret.name),
    role: role === 'source' ? role : 'copy',
  }));
}

export async function explain(target: SurveyTarget, name: ObjectName): Promise<Explanation> {
  const survey = await surveySecret(target, name).catch(async (error: unknown) => {
    throw error instanceof NoSuchSecret ? await absenceOf(target, name) : error;
  });
  const copySurvey = await surveyCopies(target, name.namespace, survey.stored.metadata);
  const { inventory, report, secret } = survey;
  const row = secretRowOf(survey, secret);
  const producers = inventory.producersOf(name);
  const producerIds = new Set(
    producers.map(({ kind, metadata }) =>
      objectIdOf({ kind: kind.name, namespace: metadata.namespace, name: showName(metadata.name) }),
    ),
  );
  const concernsIt = (finding: Finding): boolean =>
    finding.secrets.includes(name.name) || producerIds.has(objectIdOf(finding));
  return {
    secret: row,
    policy: report.policy,
    failing: producers.flatMap((producer) => {
      const trouble = producer.sync && troubleOf(producer.sync, target.now);
      return trouble === undefined ? [] : [{ producer: originOfProduct(producer), trouble }];
    }),
    linked: linkedTo(copySurvey.copies, name),
    readers: await whoCan(target.cluster, name),
    findings: report.findings.filter(concernsIt),
    deletion: {
      verdict: await deletionVerdict(target, survey.stored.metadata),
      breaks: row.users.filter(({ required }) => required),
      takes: inventory.dependentsOf(secret).map((dependent) => ({ ...dependent, name: showName(dependent.name) })),
      remaking: remakingOf(survey, target.now),
    },
    notChecked: report.notChecked,
    notes: [...report.notes, ...copySurvey.notes],
  };
}
