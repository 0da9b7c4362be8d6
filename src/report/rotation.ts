import type { Reading, Freshness } from '../inventory/freshness.ts';
import { titleOfObject } from '../inventory/origin-title.ts';
import { NEW_NAME_ADVICE } from '../inventory/restart-command.ts';
import type { User } from '../inventory/users.ts';
import { type ValuePlace, titleOfPlace } from '../inventory/value-place.ts';
import type { How } from '../kinds/kind.ts';
import type { KindAndName, ObjectName } from '../kinds/metadata.ts';
import type { Answered } from '../survey/clusters.ts';
import { qualifiedName } from '../text/words.ts';
import { type Rendered, indented, columns, listed, MAX_NAMED, titled } from './layout.ts';
import { ONLY_WHOLE, titleOfScope } from './locate.ts';
import { describeStep, type QualifiedObject, type RotationVerdict, type Step } from './rotation-steps.ts';
import { titleOfUser } from './users.ts';

export interface ContainerRow {
  readonly namespace: string;
  /** What it reads, which may be a copy. */
  readonly secret?: string;
  readonly configMap?: string;
  readonly workload: KindAndName;
  readonly pod: string;
  readonly container: string;
  readonly how: How;
  readonly startedAt: string | null;
  readonly state: Freshness;
  readonly doubt?: Reading['doubt'];
  /** The command that restarts it, if it is or may be behind. */
  readonly restart?: string;
}

/** What the verdict leaves open. */
export interface Unproved {
  /** The value comes from a provider, and nothing says when it changed there. */
  readonly providerUnseen: boolean;
  /** `--since` was given for a Secret with several keys, and `--key` was not. */
  readonly keyUnnamed: boolean;
  /** Present if that was sought. */
  readonly oldValue?: { readonly matchesOnlyWhole: boolean; readonly remnants: readonly ValuePlace[] };
  readonly mayBeMadeAgain: boolean;
  /** The Node of a Pod could not be read. */
  readonly hasUnreadNode: boolean;
  readonly hasKeepers: boolean;
  readonly hasMountedProvider: boolean;
  /** The field manager that writes it, if that is no known tool's. */
  readonly unknownWriter?: string;
  /** Those that are no containers. */
  readonly users: readonly User[];
  readonly senders: readonly QualifiedObject[];
  /** They read the same entry, or a version of it, from a store of another name. */
  readonly namesakes: readonly QualifiedObject[];
}

export interface Rotation {
  readonly secret: ObjectName;
  readonly verdict: RotationVerdict;
  /** The one namespace in which copies could be sought, if not in all. */
  readonly scope?: string;
  readonly changedAt: string | null;
  /** What tells whether the change of `--since` has arrived: the webhook's record, or the time of a write. */
  readonly arrival: 'recorded' | 'inferred' | null;
  readonly steps: readonly Step[];
  readonly containers: readonly ContainerRow[];
  readonly unproved: Unproved;
  readonly notes: readonly string[];
}

export interface Rotations {
  readonly secret: ObjectName;
  readonly verdict: RotationVerdict;
  readonly answers: readonly Answered<Rotation>[];
}

const ANSWERS: Record<RotationVerdict, string> = {
  complete: 'Yes, as far as the cluster shows: nothing in it is behind.',
  behind: 'Not yet.',
  unknown: 'Cannot tell.',
};
const INFERRED = 'That the new value has arrived is inferred from the time of a write, since no change is recorded.';
const STEP_MARKS: Record<RotationVerdict, string> = { complete: 'ok', behind: 'behind', unknown: 'unknown' };

/** The lines whose conditions hold. */
const where = (...lines: readonly (readonly [unknown, string])[]): string[] =>
  lines.flatMap(([holds, line]) => (holds ? [line] : []));

function oldValueLines({ oldValue }: Unproved): string[] {
  if (!oldValue)
    return [
      'Copies that nothing marks cannot be seen, nor whether a change was undone and the value is the old one again. --old-value shows both.',
    ];
  return [
    'A mistyped old value would be found nowhere. A copy that was deleted, or given a third value, cannot be seen.',
    ...where([oldValue.matchesOnlyWhole, `The old value ${ONLY_WHOLE}`]),
    ...where([
      oldValue.remnants.length > 0,
      `Remnants of the old value, which no container reads, stand in ${listed(oldValue.remnants.map(titleOfPlace), '; ')}.`,
    ]),
  ];
}

/** What reads an earlier version and is no container holds nothing up. */
const isOnlyNoted = ({ type, verdict }: Step): boolean => type === 'earlier version' && verdict === 'complete';

function notProvedOf({ secret, containers, arrival, unproved, steps }: Rotation): string[] {
  const has = (wanted: Freshness): boolean => containers.some(({ state }) => state === wanted);
  const titles = (objects: readonly QualifiedObject[]): string =>
    listed(objects.map((one) => titleOfUser(one, secret.namespace)));
  const [sure, possible] = [unproved.users.filter((user) => user.sure), unproved.users.filter((user) => !user.sure)];
  const kubelet = has('file updated')
    ? ' That the file is new is inferred from the time that has passed: --volume-delay says how long a kubelet takes.'
    : '';
  return [
    `Whether a program read a plain volume again cannot be seen.${kubelet}`,
    'Users outside the cluster, and programs that read the Secret through the API, cannot be seen.',
    ...oldValueLines(unproved),
    ...steps.filter(isOnlyNoted).map(describeStep),
    'A change that leaves no trace in the Secret cannot be seen, unless recordChanges caught it: a key was removed, or its writer has since given up all of its fields.',
    ...where(
      [sure.length > 0, `When these read it again cannot be seen: ${titles(sure)}.`],
      [possible.length > 0, `These may use it too: ${titles(possible)}.`],
      [
        unproved.senders.length > 0,
        `What reads the value outside the cluster, after it is sent by ${titles(unproved.senders)}, cannot be seen.`,
      ],
      [
        unproved.namesakes.length > 0,
        `These may read the same entry, or a version of it, from what seems to be another store, and were not followed: ${titles(unproved.namesakes)}.`,
      ],
      [
        !unproved.oldValue && steps.some((step) => step.type === 'copy' && step.state === 'synced'),
        'A copy that cannot be compared may have been given the old value again, as in a URL that was not updated in the store. --old-value finds that.',
      ],
      [
        unproved.hasUnreadNode,
        'Nodes could not be listed. One that is or was cut off may have started a container with the old value.',
      ],
      [unproved.hasKeepers, 'What Flux applies is followed where it has the value as it is. A hash of it is not.'],
      [unproved.hasMountedProvider, 'The CSI driver updates mounted files only if its rotation is turned on.'],
      [
        unproved.mayBeMadeAgain,
        'If it took the place of an immutable Secret, a node may still hand out the old value.',
      ],
      [unproved.unknownWriter, `It is written by ${unproved.unknownWriter ?? ''}, whose health cannot be seen.`],
      [
        has('passed on'),
        'An init container read an older value, and may have passed it on, though it shares no volume.',
      ],
      [
        unproved.providerUnseen,
        'Whether the provider changed after the last sync cannot be seen. --since says when it did.',
      ],
      [
        arrival === 'inferred',
        'Where no change is recorded, a write of another key or of a label, or making the Secret again, looks like the change.',
      ],
      [unproved.keyUnnamed, 'A change of any key counts as the one in question. --key says which it is.'],
    ),
  ];
}

function doubtAdviceOf({ containers }: Rotation): string[] {
  const has = (wanted: Reading['doubt']): boolean => containers.some(({ doubt }) => doubt === wanted);
  return where(
    [
      has('made again'),
      `The immutable Secret is younger than what uses it, so it may have been made again. A node then keeps the old value, even for new Pods. ${NEW_NAME_ADVICE} If this name is new, replace the Pods that waited for it.`,
    ],
    [
      has('clock'),
      "A container's start lies in the future, so its node's clock is wrong. Set that right before you restart it.",
    ],
    [
      has('old file'),
      'A container started soon after the change, in a Pod whose volume may have been filled before it. Replace the Pod.',
    ],
    [
      has('unattended'),
      'A Pod is being deleted, or its node does not answer, so nothing brings it the new value. Wait until it is gone or its node is ready.',
    ],
    [
      has('node unread'),
      'A Pod is not ready, and its Node could not be listed, so nothing shows that a kubelet updates its volume. Replace the Pod, or ask with that right.',
    ],
    [
      has('cut off'),
      'A container started before its node was back and had caught up, perhaps with the value that the node remembered. Replace the Pod, once the node has been ready for two minutes.',
    ],
    [
      has('source missing'),
      'A projected volume needs another Secret, ConfigMap, key or service account that is missing, which keeps the kubelet from updating any of its files. "kubectl describe pod" lists them. Bring it back, or take it out of the volume: a new Pod would not start either.',
    ],
    [
      has('source unread'),
      'A projected volume is updated only while all its sources exist, and one could not be read. Replace the Pod, or, if that is a Secret, a ConfigMap or a service account, ask with the right to get it.',
    ],
  );
}

/** Where many copies are in step, they are counted. */
function stepRows(steps: readonly Step[]): string[][] {
  const isQuiet = ({ type, verdict }: Step): boolean =>
    (type === 'copy' || type === 'unmarked copy') && verdict === 'complete';
  const quiet = steps.filter(isQuiet);
  const [first] = quiet;
  return steps.flatMap((step) => {
    if (quiet.length <= MAX_NAMED || !isQuiet(step)) return [[STEP_MARKS[step.verdict], describeStep(step)]];
    return step === first
      ? [[STEP_MARKS.complete, `${quiet.length} linked Secrets are in step, which --format json lists.`]]
      : [];
  });
}

function renderOne(cluster: string, rotation: Rotation): Rendered {
  const scope = titleOfScope(rotation.scope);
  const { secret, verdict, changedAt, arrival, notes } = rotation;
  const steps = rotation.steps.map((step) => ({ verdict: step.verdict, message: describeStep(step) }));
  const containers = rotation.containers.map((row) => ({ ...row, workload: titleOfObject(row.workload) }));
  const [notProved, advice] = [notProvedOf(rotation), doubtAdviceOf(rotation)];
  const rows = rotation.containers
    .filter(({ state }) => state !== 'current')
    .map(({ state, namespace, workload, pod, container, how, startedAt }) => [
      state,
      titleOfUser({ ...workload, namespace }, secret.namespace),
      `${pod}/${container}`,
      how,
      startedAt === null && state === 'file pending' ? '' : `started ${startedAt ?? 'at an unknown time'}`,
    ]);
  const reconciling = rotation.steps.flatMap((step) =>
    step.type === 'keeper' && step.verdict !== 'complete' ? [step.command] : [],
  );
  return {
    json: { secret, cluster, scope, verdict, changedAt, arrival, steps, containers, advice, notProved, notes },
    lines: [
      ...where([verdict === 'complete' && arrival === 'inferred', INFERRED]),
      ...indented(columns(stepRows(rotation.steps.filter((step) => !isOnlyNoted(step))))),
      ...titled('Containers', columns(rows)),
      ...titled('What to do', advice),
      ...titled('To have Flux read it again', reconciling),
      ...titled('To restart them', [...new Set(containers.flatMap(({ restart }) => restart ?? []))]),
      ...titled('Not proved', [...notProved, ...notes]),
    ],
  };
}

function renderAnswer({ cluster, result, failure }: Answered<Rotation>): Rendered {
  if (result) return renderOne(cluster, result);
  return {
    json: { cluster, verdict: 'unknown', error: failure },
    lines: [`  ${STEP_MARKS.unknown}  It could not be asked: ${failure}.`],
  };
}

const titleOfAnswer = ({ cluster, result }: Answered<Rotation>): string =>
  `Cluster ${cluster}${result ? `, ${titleOfScope(result.scope)}` : ''}`;

/** `asList`: the JSON has a list of clusters, even if that has only one. */
export function renderRotation({ secret, verdict, answers }: Rotations, asList = false): Rendered {
  const question = `May the old value of ${qualifiedName(secret)} be revoked? ${ANSWERS[verdict]}`;
  const [only] = answers;
  if (only && !asList) {
    const { json, lines } = renderAnswer(only);
    return { json, lines: [question, ...lines, '', `${titleOfAnswer(only)}.`] };
  }
  const sections = answers.flatMap((answer) =>
    titled(`${titleOfAnswer(answer)}: ${ANSWERS[answer.result?.verdict ?? 'unknown']}`, renderAnswer(answer).lines),
  );
  return {
    json: { secret, verdict, clusters: answers.map((answer) => renderAnswer(answer).json) },
    lines: [question, ...sections.map((line) => line.trimEnd())],
  };
}

export function firstObstacleOf({ answers }: Rotations): string {
  const obstacles = answers.flatMap(({ cluster, result, failure }) => {
    const own = result?.steps.filter(({ verdict }) => verdict !== 'complete').map(describeStep) ?? [failure ?? ''];
    return own.map((obstacle) => (answers.length > 1 ? `${cluster}: ${obstacle}` : obstacle));
  });
  return obstacles[0] ?? '';
}
