// A Secret that is rotated under a new name leaves its old value with the containers that read the earlier one.

import { readSecret } from '../cluster/secrets.ts';
import { SECRET } from '../kinds/secret.ts';
import type { Step } from '../report/rotation-steps.ts';
import type { SecretSurvey } from '../survey/survey.ts';
import type { SurveyTarget } from '../survey/sweep.ts';
import { groupBy } from '../text/groups.ts';
import { instantOf, orderOf } from '../text/time.ts';
import { withoutVersion } from '../values/versioned-name.ts';
import { isAssumed, type RotationQuestion } from './question.ts';

/** A step for each Secret that running Pods read, that differs from this one only in its version, and that may be older. */
export async function earlierVersionSteps(
  { cluster }: SurveyTarget,
  question: RotationQuestion,
  { inventory, secret }: SecretSurvey,
): Promise<Step[]> {
  const stem = withoutVersion(secret.name);
  const readers = inventory.pods.flatMap(({ metadata, references, containers = [] }) =>
    references
      .filter(({ name }) => name !== secret.name && withoutVersion(name) === stem)
      .filter(({ container }) => containers.some(({ name }) => name === container))
      .map(({ name }) => ({ name, pod: metadata.name })),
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
        : { type: 'earlier version', verdict: 'unknown', name, pods: [...new Set(reading.map(({ pod }) => pod))] },
    );
  }
  return steps;
}
