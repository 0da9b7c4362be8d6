// A Secret that is rotated under a new name leaves its old value with the containers that read the earlier one.

import { readSecret } from '../cluster/secrets.ts';
import { writtenAt } from '../inventory/changes.ts';
import type { InventoriedSecret } from '../inventory/inventoried-secret.ts';
import type { Referrer } from '../inventory/referrer.ts';
import { WORKLOAD_KINDS } from '../kinds/index.ts';
import { POD } from '../kinds/pod.ts';
import { SECRET } from '../kinds/secret.ts';
import type { Step } from '../report/rotation-steps.ts';
import type { SecretSurvey } from '../survey/survey.ts';
import type { SurveyTarget } from '../survey/sweep.ts';
import { groupBy } from '../text/groups.ts';
import { instantOf, orderOf } from '../text/time.ts';
import { isVersionedName, stemOf } from '../values/versioned-name.ts';
import { isAssumed, type RotationQuestion } from './question.ts';

/** The Pods that have not ended, the workloads that will start others, and what keeps a copy. */
const holdsUp = ({ kind, idle, starts, keeps }: Referrer): boolean =>
  kind === POD ? !idle : starts === true || keeps !== undefined;

const isInUse = (referrer: Referrer): boolean =>
  holdsUp(referrer) || !WORKLOAD_KINDS.some((kind) => kind === referrer.kind);

const numberOf = (name: string): number => Number(name.slice(name.lastIndexOf('-') + 1)) || 0;

/** Bare numbers also tell the members of a set apart, as in `kafka-0`. Those are read together, and changed in place. */
function mayBeEarlier(name: string, { references }: Referrer, secret: InventoriedSecret): boolean {
  if (name === secret.name || stemOf(name) !== stemOf(secret.name)) return false;
  if (isVersionedName(name) || isVersionedName(secret.name)) return true;
  const isReadBeside = references.some((reference) => reference.name === secret.name);
  const wasChanged = orderOf(secret.createdAt, writtenAt(secret)) === 'before';
  return numberOf(name) < numberOf(secret.name) && !isReadBeside && !wasChanged;
}

/** A step for each Secret that is still named, that differs from this one only in its version, and that may be older. */
export async function earlierVersionSteps(
  { cluster }: SurveyTarget,
  question: RotationQuestion,
  { inventory, secret }: SecretSurvey,
): Promise<Step[]> {
  const readers = inventory
    .referrers()
    .filter((referrer) => referrer.metadata.namespace === secret.namespace && isInUse(referrer))
    .flatMap((referrer) =>
      referrer.references
        .filter(({ how, name }) => how !== 'produces' && how !== 'grant' && mayBeEarlier(name, referrer, secret))
        .map(({ name }) => ({ name, referrer })),
    );
  const steps: Step[] = [];
  for (const [name, reading] of groupBy(readers, (reader) => reader.name)) {
    const object = { kind: SECRET.name, namespace: secret.namespace, name };
    const stored = await readSecret(cluster, object).catch(() => undefined);
    const isNewer = orderOf(instantOf(stored?.metadata.creationTimestamp ?? ''), secret.createdAt) === 'after';
    // The search for the old value covers every Secret that still exists.
    if (isNewer || (stored && question.oldValue)) continue;
    const verdict = reading.some(({ referrer }) => holdsUp(referrer)) ? 'unknown' : 'complete';
    const users = reading.map(({ referrer }) => inventory.topOf(referrer));
    steps.push(
      isAssumed(question, SECRET.name, object)
        ? { type: 'assumed', verdict: 'complete', object }
        : { type: 'earlier version', verdict, name, users },
    );
  }
  return steps;
}
