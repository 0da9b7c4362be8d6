// A Secret that is rotated under a new name leaves its old value with the containers that read the earlier one.

import { readSecret } from '../cluster/secrets.ts';
import type { Referrer } from '../inventory/referrer.ts';
import { POD } from '../kinds/pod.ts';
import { SECRET } from '../kinds/secret.ts';
import type { Step } from '../report/rotation-steps.ts';
import type { SecretSurvey } from '../survey/survey.ts';
import type { SurveyTarget } from '../survey/sweep.ts';
import { groupBy } from '../text/groups.ts';
import { instantOf, orderOf } from '../text/time.ts';
import { stemOf } from '../values/versioned-name.ts';
import { isAssumed, type RotationQuestion } from './question.ts';

/** The Pods that have not ended, and the workloads that will start others, such as a CronJob. */
const mayRun = ({ kind, idle, starts }: Referrer): boolean => (kind === POD ? !idle : starts === true);

/** A step for each Secret that is still read, that differs from this one only in its version, and that may be older. */
export async function earlierVersionSteps(
  { cluster }: SurveyTarget,
  question: RotationQuestion,
  { inventory, secret }: SecretSurvey,
): Promise<Step[]> {
  const stem = stemOf(secret.name);
  const readers = inventory
    .referrers()
    .filter((referrer) => referrer.metadata.namespace === secret.namespace && mayRun(referrer))
    .flatMap((referrer) =>
      referrer.references
        .filter(({ name, container }) => container !== undefined && name !== secret.name && stemOf(name) === stem)
        .map(({ name }) => ({ name, user: inventory.topOf(referrer) })),
    );
  const steps: Step[] = [];
  for (const [name, reading] of groupBy(readers, (reader) => reader.name)) {
    const object = { kind: SECRET.name, namespace: secret.namespace, name };
    const stored = await readSecret(cluster, object).catch(() => undefined);
    const isNewer = orderOf(instantOf(stored?.metadata.creationTimestamp ?? ''), secret.createdAt) === 'after';
    // The search for the old value covers every Secret that still exists.
    if (isNewer || (stored && question.oldValue)) continue;
    steps.push(
      isAssumed(question, SECRET.name, object)
        ? { type: 'assumed', verdict: 'complete', object }
        : { type: 'earlier version', verdict: 'unknown', name, users: reading.map(({ user }) => user) },
    );
  }
  return steps;
}
