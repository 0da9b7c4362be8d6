// The last link of a rotation: what each container has of the value.

import { readNodes } from '../cluster/nodes.ts';
import type { Cluster } from '../cluster/client.ts';
import { readSourceState, type SourceState } from '../cluster/projected-sources.ts';
import { changedAt } from '../inventory/changes.ts';
import { type Freshness, type Reading, readingsOf } from '../inventory/freshness.ts';
import { asRead } from '../inventory/read-secret.ts';
import type { Referrer } from '../inventory/referrer.ts';
import { restartCommandOf } from '../inventory/restart-command.ts';
import { timeOrNull } from '../inventory/rows.ts';
import type { ProjectedSource } from '../kinds/projection.ts';
import { REPLICA_SET } from '../kinds/replica-set.ts';
import type { Step } from '../report/rotation-steps.ts';
import type { ContainerRow } from '../report/rotation.ts';
import type { SecretSurvey } from '../survey/survey.ts';
import { remembered } from '../text/groups.ts';
import { orderOf } from '../text/time.ts';
import { showKey, showName } from '../values/names.ts';
import type { Holder, RotationQuestion } from './question.ts';

/** A Secret or ConfigMap that has the value, and the keys that have it. */
interface Source extends Pick<SecretSurvey, 'inventory' | 'secret'>, Pick<Holder, 'keys'> {
  readonly isConfigMap?: boolean;
}

/** A restart would not help, or the new Pod might not start. */
const BEYOND_RESTART = new Set<Reading['doubt']>(['made again', 'unattended', 'source missing', 'source unread']);

function containerRow(
  { inventory, secret, isConfigMap }: Source,
  { pod, container, how, startedAt, freshness, doubt }: Reading,
  contextFlag: string | undefined,
): ContainerRow {
  const top = inventory.topOf(pod);
  // The CSI driver makes each new ReplicaSet an owner, which is one more write after the containers have started.
  const onePod = secret.owners.some(({ kind }) => kind === REPLICA_SET.name);
  const needsRestart = (freshness === 'behind' || freshness === 'unknown') && !BEYOND_RESTART.has(doubt);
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

const podsOf = ({ inventory, secret }: Source): Referrer[] =>
  inventory.usesOf(secret).flatMap(({ referrer }) => (referrer.node && !referrer.idle ? referrer : []));

/** A Pod that came after the change has had its volume filled since. */
async function sourceStatesOf(cluster: Cluster, source: Source): Promise<Map<Referrer, SourceState[]>> {
  const { secret, keys } = source;
  const older = podsOf(source).filter(({ createdAt }) => orderOf(createdAt, changedAt(secret, keys)) !== 'after');
  const read = new Map<string, Promise<SourceState>>();
  const stateOf = (needed: ProjectedSource): Promise<SourceState> =>
    remembered(read, JSON.stringify(needed), () => readSourceState(cluster, secret.namespace, needed));
  const isOwn = ({ kind, name }: ProjectedSource): boolean =>
    name === secret.name && kind === (source.isConfigMap ? 'ConfigMap' : 'Secret');
  const states = new Map<Referrer, SourceState[]>();
  for (const pod of older) {
    const shared = pod.projections?.filter((all) => all.some(isOwn)) ?? [];
    states.set(
      pod,
      await Promise.all(
        shared
          .flat()
          .filter(({ isOptional }) => !isOptional)
          .map(stateOf),
      ),
    );
  }
  return states;
}

export async function containersOf(
  cluster: Cluster,
  sources: readonly Source[],
  now: number,
  { contextFlag, volumeDelay, since }: RotationQuestion,
): Promise<{ containers: ContainerRow[]; hasUnreadNode: boolean }> {
  const nodes = await readNodes(
    cluster,
    sources.flatMap(podsOf).flatMap(({ node }) => node ?? []),
  );
  const containers: ContainerRow[] = [];
  for (const source of sources) {
    const { inventory, secret, keys } = source;
    const sourceStates = await sourceStatesOf(cluster, source);
    const read = asRead(inventory, secret, now, { volumeDelay, nodes, sourceStates, since, keys });
    for (const pod of inventory.pods)
      containers.push(...readingsOf(pod, read).map((reading) => containerRow(source, reading, contextFlag)));
  }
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
