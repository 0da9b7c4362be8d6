import * as z from 'zod';
import { type Fields, fieldsAt, listAt, textAt } from '../text/fields.ts';
import { instantOf, latestOf } from '../text/time.ts';
import { type Condition, conditionOf, conditionsOf } from './conditions.ts';
import type { Kind } from './kind.ts';
import { type ContainerState, parseWorkload, type Workload } from './pod-template.ts';
import { projectionsOf } from './projection.ts';
import { readinessOf } from './readiness.ts';
import { listOf, parseAs, text } from './shape.ts';

const started = z.object({ startedAt: text }).nullish();
const statuses = listOf(
  z.object({
    name: text,
    restartCount: z.number().nullish(),
    state: z.object({ running: started, terminated: started }).nullish(),
    lastState: z.object({ terminated: z.object({ reason: text, finishedAt: text }).nullish() }).nullish(),
  }),
);
const podStatus = z.object({
  phase: text,
  containerStatuses: statuses,
  initContainerStatuses: statuses,
  ephemeralContainerStatuses: statuses,
});

/** containerd gives this reason for a container that it found gone as it started, and that moment as its end. */
const LOST_RUN = 'Unknown';

function lastRebootOf({ containerStatuses, initContainerStatuses }: z.output<typeof podStatus>): number | undefined {
  const ends = [...containerStatuses, ...initContainerStatuses].flatMap(({ lastState }) => lastState?.terminated ?? []);
  return latestOf(ends.filter(({ reason }) => reason === LOST_RUN).map(({ finishedAt }) => instantOf(finishedAt)));
}

function statesOf(list: z.output<typeof statuses>, isInit = false): ContainerState[] {
  return list.flatMap(({ name, state, restartCount }): ContainerState[] => {
    const run = state?.running ?? (isInit ? state?.terminated : undefined);
    const hasRestarted = Boolean(restartCount);
    if (!run) return hasRestarted ? [{ name, state: 'waiting', hasRestarted }] : [];
    const startedAt = instantOf(run.startedAt);
    return [{ name, state: state?.running ? 'running' : 'prepared', startedAt, hasRestarted }];
  });
}

/** The kubelet fills these, and no container can write into them. */
const FILLED_VOLUMES = ['secret', 'configMap', 'projected', 'downwardAPI'];

/** Whether a container is an init container that can leave files for the others, as one that renders their configuration does. */
function sharesVolume(spec: Fields, { name, state }: ContainerState): boolean {
  const mountsOf = (container: unknown): readonly unknown[] => listAt(container, 'volumeMounts');
  const nameOf = (named: unknown): string => textAt(named, 'name');
  const all = [...listAt(spec, 'initContainers'), ...listAt(spec, 'containers')];
  const own = listAt(spec, 'initContainers').find((container) => nameOf(container) === name);
  if (!own || (state === 'running' && textAt(own, 'restartPolicy') === 'Always')) return false;
  const written = mountsOf(own)
    .filter((mount) => fieldsAt(mount).readOnly !== true)
    .map(nameOf);
  const read = all
    .filter((container) => container !== own)
    .flatMap(mountsOf)
    .map(nameOf);
  return listAt(spec, 'volumes')
    .filter((volume) => !FILLED_VOLUMES.some((type) => type in fieldsAt(volume)))
    .some((volume) => written.includes(nameOf(volume)) && read.includes(nameOf(volume)));
}

function lastStatusWrite(pod: unknown): number | undefined {
  const entries = listAt(pod, 'metadata', 'managedFields').filter((entry) => textAt(entry, 'subresource') === 'status');
  return instantOf(
    entries
      .map((entry) => textAt(entry, 'time'))
      .sort()
      .at(-1) ?? '',
  );
}

function attendanceOf(pod: unknown, conditions: readonly Condition[]): ContainerState['attendance'] {
  const statusOf = (type: string): string => conditionOf(conditions, type).status;
  if (textAt(pod, 'metadata', 'deletionTimestamp') !== '') return 'none';
  if (statusOf('Ready') !== 'False') return undefined;
  // Of a lost node's Pods the control plane sets only the condition Ready, which is otherwise ContainersReady and the gates.
  const gates = listAt(pod, 'spec', 'readinessGates').map((gate) => textAt(gate, 'conditionType'));
  return ['ContainersReady', ...gates].every((type) => statusOf(type) === 'True') ? 'none' : 'not shown';
}

function containersOf(status: z.output<typeof podStatus>, { references, driverMounts }: Workload): ContainerState[] {
  const mayRun = status.phase === 'Running' || status.phase === 'Unknown';
  if (mayRun && status.containerStatuses.length === 0) {
    // The node has not said when the containers started, so each counts as running since an unknown time.
    const names = new Set([...references, ...driverMounts].flatMap(({ container }) => container ?? []));
    return [...names].map((name) => ({ name, state: 'running' }));
  }
  return [
    ...statesOf(status.initContainerStatuses, true),
    ...statesOf(status.containerStatuses),
    ...statesOf(status.ephemeralContainerStatuses),
  ];
}

export const POD: Kind<Workload> = {
  name: 'Pod',
  plural: 'pods',
  scope: 'Namespaced',
  apiVersions: ['v1'],
  parse(object) {
    const workload = parseWorkload(object, 'Pod', []);
    const status = parseAs(podStatus, fieldsAt(object, 'status'), 'Pod', ['status']);
    const idle = status.phase === 'Succeeded' || status.phase === 'Failed';
    const reportedAt = lastStatusWrite(object);
    const [spec, conditions] = [fieldsAt(object, 'spec'), conditionsOf(object)];
    const [attendance, podReadyAt] = [attendanceOf(object, conditions), readinessOf(object, conditions).since];
    const states = idle ? [] : containersOf(status, workload);
    const rebootedAt = lastRebootOf(status);
    const containers = states.map((container) => ({
      ...container,
      rebootedAt,
      reportedAt,
      attendance,
      podReadyAt,
      sharesVolume: sharesVolume(spec, container),
    }));
    return { ...workload, idle, containers, node: textAt(spec, 'nodeName'), projections: projectionsOf(spec) };
  },
};
