import { whoCan } from '../access/readers.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { troubleOf } from '../kinds/sync.ts';
import { type Finding, objectIdOf } from '../policy/finding.ts';
import type { Explanation } from '../report/explain.ts';
import { secretRowOf, surveySecret } from '../survey/survey.ts';
import type { SurveyTarget } from '../survey/sweep.ts';
import { showName } from '../values/names.ts';
import { deletionVerdict } from './deletion-verdict.ts';

export async function explain(target: SurveyTarget, name: ObjectName): Promise<Explanation> {
  const survey = await surveySecret(target, name);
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
    syncTrouble: producers.map(({ sync }) => sync && troubleOf(sync, target.now)).find(Boolean),
    readers: await whoCan(target.cluster, name),
    findings: report.findings.filter(concernsIt),
    deletion: {
      verdict: await deletionVerdict(target, survey.metadata),
      breaks: row.users.filter(({ required }) => required),
      takes: inventory.dependentsOf(secret).map((dependent) => ({ ...dependent, name: showName(dependent.name) })),
      restoredBy: producers.length > 0 || row.origin.type === 'gitops' ? row.origin : undefined,
    },
    notChecked: report.notChecked,
    notes: report.notes,
  };
}
