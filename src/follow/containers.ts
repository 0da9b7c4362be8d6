// The last link of a rotation: what each container has of the value.

import { readNodes } from '../cluster/nodes.ts';
import type { Cluster } from '../cluster/client.ts';
import { changedAt } from '../inventory/changes.ts';
import { type Freshness, type Reading, readingsOf } from '../inventory/freshness.ts';
import { asRead } from '../inventory/read-secret.ts';
import { restartCommandOf } from '../inventory/restart-command.ts';
import { timeOrNull } from '../inventory/rows.ts';
import { REPLICA_SET } from '../kinds/replica-set.ts';
import type { Step } from '../report/rotation-steps.ts';
import type { ContainerRow } from '../report/rotation.ts';
import type { SecretSurvey } from '../survey/survey.ts';
import { orderOf } from '../text/time.ts';
import { showKey, showName } from '../values/names.ts';
import type { Holder, RotationQuestion } from './question.ts';

/** A Secret or ConfigMap that has the value, and the keys that have it. */
interface Source extends Pick<SecretSurvey, 'inventory' | 'secret'>, Pick<Holder, 'keys'> {
  readonly isConfigMap?: boolean;
  readonly isAsked?: boolean;
}

function containerRow(
  { inventory, secret, isConfigMap }: Source,
  { pod, container, how, startedAt, freshness, doubt }: Reading,
  contextFlag: string | undefined,
): ContainerRow {
  const top = inventory.topOf(pod);
  // The CSI driver makes each new ReplicaSet an owner, which is one more write after the containers have started.
  const onePod = secret.owners.some(({ kind }) => kind === REPLICA_SET.name);
  const needsRestart =
    (freshness === 'behind' || freshness === 'unknown') && doubt !== 'made again' && doubt !== 'unattended';
  return {
    namespace: secret.namespace,
    [isConfigMap ? 'configMap' : 'secret']: showName(secret.name),
    workload: { kind: showKey(top.kind), name: showName(top.name) },
    pod: pod.metadata.name,
    container,
    how,
    startedAt: timeOrNull(startedAt),
    state: freshness,
    doubt,
    restart: needsRestart ? restartCommandOf(inventory, pod, { contextFlag, onePod }) : undefined,
  };
}

/** A Pod that came after the change shows that its node was in touch since. The nodes of the others have to be read. */
function nodesOfOlderPods({ inventory, secret, keys }: Source): string[] {
  return inventory
    .usesOf(secret)
    .filter(({ referrer }) => orderOf(referrer.createdAt, changedAt(secret, keys)) !== 'after')
    .flatMap(({ referrer: { node, idle } }) => (node && !idle ? node : []));
}

export async function containersOf(
  cluster: Cluster,
  sources: readonly Source[],
  now: number,
  { contextFlag, volumeDelay, since }: RotationQuestion,
): Promise<{ containers: ContainerRow[]; hasUnreadNode: boolean }> {
  const nodes = await readNodes(cluster, sources.flatMap(nodesOfOlderPods));
  const options = { volumeDelay, nodes, since };
  const containers = sources.flatMap((source) => {
    const read = asRead(source.inventory, source.secret, now, {
      ...options,
      keys: source.keys,
      isAsked: source.isAsked,
    });
    const readings = source.inventory.pods.flatMap((pod) => readingsOf(pod, read));
    return readings.map((reading) => containerRow(source, reading, contextFlag));
  });
  return { containers, hasUnreadNode: nodes === undefined };
}

export function containerSteps(rows: readonly ContainerRow[]): Step[] {
  const countOf = (wanted: Freshness): number => rows.filter(({ state }) => state === wanted).length;
  const [running, pending] = [rows.length - countOf('passed on'), countOf('file pending')];
  const verdict = (['behind', 'unknown'] as const).find((state) => countOf(state) > 0);
  const steps: Step[] = verdict ? [{ type: 'containers', verdict, running, affected: countOf(verdict) }] : [];
  if (pending > 0) steps.push({ type: 'files pending', verdict: 'behind', running, affected: pending });
  return steps.length > 0 ? steps : [{ type: 'containers', verdict: 'complete', running, affected: 0 }];
}
