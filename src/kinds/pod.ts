import * as z from 'zod';
import { fieldsAt } from '../text/fields.ts';
import { instantOf } from '../text/time.ts';
import type { Kind } from './kind.ts';
import { type ContainerState, parseWorkload, type Workload } from './pod-template.ts';
import { listOf, parseAs, text } from './shape.ts';

const started = z.object({ startedAt: text }).nullish();
const statuses = listOf(z.object({ name: text, state: z.object({ running: started, terminated: started }).nullish() }));
const podStatus = z.object({
  phase: text,
  containerStatuses: statuses,
  initContainerStatuses: statuses,
  ephemeralContainerStatuses: statuses,
});

function statesOf(list: z.output<typeof statuses>, isInit = false): ContainerState[] {
  return list.flatMap(({ name, state }): ContainerState[] => {
    if (state?.running) return [{ name, state: 'running', startedAt: instantOf(state.running.startedAt) }];
    if (isInit && state?.terminated)
      return [{ name, state: 'prepared', startedAt: instantOf(state.terminated.startedAt) }];
    return [];
  });
}

function containersOf(status: z.output<typeof podStatus>, { references }: Workload): ContainerState[] {
  const mayRun = status.phase === 'Running' || status.phase === 'Unknown';
  if (mayRun && status.containerStatuses.length === 0) {
    // The node has not said when the containers started, so each counts as running since an unknown time.
    const names = new Set(references.flatMap(({ container }) => container ?? []));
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
    return { ...workload, idle, containers: idle ? [] : containersOf(status, workload) };
  },
};
