import type { Freshness } from '../inventory/freshness.ts';
import type { Origin } from '../inventory/origin.ts';
import { titleOfObject, titleOfOrigin } from '../inventory/origin-title.ts';
import type { How } from '../kinds/kind.ts';
import type { KindAndName, ObjectName } from '../kinds/metadata.ts';
import { orderOf, timeOf } from '../text/time.ts';
import { count, qualifiedName } from '../text/words.ts';
import { columns, indented, type Rendered, titled } from './layout.ts';

export type RotationVerdict = 'complete' | 'behind' | 'unknown';

type Order = ReturnType<typeof orderOf>;

/** One link of the chain from the provider to the containers. */
export type Step = { readonly verdict: RotationVerdict } & (
  | { readonly type: 'sync failing'; readonly producer: KindAndName; readonly trouble: string }
  | { readonly type: 'sync unseen'; readonly producer: KindAndName }
  /** `order`: how the sync stands to the change at the provider, if the time of that was given. */
  | { readonly type: 'synced'; readonly producer: KindAndName; readonly syncedAt?: number; readonly order?: Order }
  /** `unreadable`: why its kind could not be listed. Without that, it is gone. */
  | { readonly type: 'producer missing'; readonly origin: Origin; readonly unreadable?: string }
  | { readonly type: 'change unrecorded' }
  | { readonly type: 'changed'; readonly changedAt: number; readonly comparedWith?: { since: number; order: Order } }
  | { readonly type: 'pods unreadable'; readonly cause: string }
  /** `affected`: how many of the running containers have the step's verdict. */
  | { readonly type: 'containers'; readonly running: number; readonly affected: number }
);

export interface ContainerRow {
  readonly workload: KindAndName;
  readonly pod: string;
  readonly container: string;
  readonly how: How;
  readonly startedAt: string | null;
  readonly state: Freshness;
  /** The command that restarts it, if it is or may be behind. */
  readonly restart?: string;
}

export interface Rotation {
  readonly secret: ObjectName;
  readonly verdict: RotationVerdict;
  readonly changedAt: string | null;
  readonly steps: readonly Step[];
  readonly containers: readonly ContainerRow[];
  /** The value comes from a provider, and nothing says when it changed there. */
  readonly providerUnseen: boolean;
  readonly notes: readonly string[];
}

const ANSWERS: Record<RotationVerdict, string> = {
  complete: 'Yes, as far as the cluster shows: nothing in it is behind.',
  behind: 'Not yet.',
  unknown: 'Cannot tell.',
};
const STEP_MARKS: Record<RotationVerdict, string> = { complete: 'ok', behind: 'behind', unknown: 'unknown' };

const ORDER_WORDS: Record<Order, string> = { after: 'after', before: 'before', unknown: 'too close to tell from' };

function describeContainers({ verdict, running, affected }: Extract<Step, { type: 'containers' }>): string {
  const all = count(running, 'container');
  if (verdict === 'behind') return `${affected} of ${all} started before that, and read it only at the start.`;
  if (verdict === 'unknown') return `For ${affected} of ${all}, the order of start and change cannot be told.`;
  return running === 0 ? 'No running container reads it.' : `None of ${all} is behind.`;
}

export function describeStep(step: Step): string {
  switch (step.type) {
    case 'sync failing':
      return `${titleOfObject(step.producer)}: ${step.trouble}`;
    case 'sync unseen':
      return `${titleOfObject(step.producer)} has no status, so its last sync cannot be seen.`;
    case 'synced': {
      const when = step.syncedAt === undefined ? 'is in sync' : `last synced at ${timeOf(step.syncedAt)}`;
      const order = step.order ? `, ${ORDER_WORDS[step.order]} the change at the provider` : '';
      return `${titleOfObject(step.producer)} ${when}${order}.`;
    }
    case 'producer missing':
      return step.unreadable === undefined
        ? `${titleOfOrigin(step.origin)} is gone, so nothing syncs the Secret.`
        : `${titleOfOrigin(step.origin)} could not be read: ${step.unreadable}.`;
    case 'change unrecorded':
      return 'The Secret does not say when its values changed: its managedFields do not cover them.';
    case 'changed': {
      const { comparedWith } = step;
      const order = comparedWith ? `, ${ORDER_WORDS[comparedWith.order]} ${timeOf(comparedWith.since)}` : '';
      return `The Secret's values changed no later than ${timeOf(step.changedAt)}${order}.`;
    }
    case 'pods unreadable':
      return `The Pods could not be read: ${step.cause}.`;
    case 'containers':
      return describeContainers(step);
  }
}

/** What no verdict covers. */
function notProvedOf({ containers, providerUnseen }: Rotation): string[] {
  const has = (wanted: Freshness): boolean => containers.some(({ state }) => state === wanted);
  const kubelet = has('file updated')
    ? ' The kubelet puts the new file there at its next sync, within two minutes by default.'
    : '';
  return [
    `Whether a program read a plain volume again cannot be seen.${kubelet}`,
    'Users outside the cluster, and programs that read the Secret through the API, cannot be seen.',
    ...(has('passed on') ? ['An init container read an older value, and may have left a copy for the others.'] : []),
    ...(providerUnseen
      ? ['Whether the provider changed after the last sync cannot be seen. --since says when it did.']
      : []),
  ];
}

export function renderRotation(rotation: Rotation): Rendered {
  const { secret, verdict, changedAt, notes } = rotation;
  const steps = rotation.steps.map((step) => ({ verdict: step.verdict, message: describeStep(step) }));
  const containers = rotation.containers.map((row) => ({ ...row, workload: titleOfObject(row.workload) }));
  const notProved = notProvedOf(rotation);
  const rows = containers
    .filter(({ state }) => state !== 'current')
    .map(({ state, workload, pod, container, how, startedAt }) => [
      state,
      workload,
      `${pod}/${container}`,
      how,
      `started ${startedAt ?? 'at an unknown time'}`,
    ]);
  return {
    json: { secret, verdict, changedAt, steps, containers, notProved, notes },
    lines: [
      `May the old value of ${qualifiedName(secret)} be revoked? ${ANSWERS[verdict]}`,
      ...indented(columns(steps.map((step) => [STEP_MARKS[step.verdict], step.message]))),
      ...titled('Containers', columns(rows)),
      ...titled('To restart them', [...new Set(containers.flatMap(({ restart }) => restart ?? []))]),
      ...titled('Not proved', [...notProved, ...notes]),
    ],
  };
}
