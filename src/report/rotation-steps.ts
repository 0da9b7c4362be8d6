import { titleOfObject, titleOfOrigin } from '../inventory/origin-title.ts';
import type { Origin } from '../inventory/origin.ts';
import { type ValuePlace, titleOfPlace, usedBy } from '../inventory/value-place.ts';
import type { KindAndName, ObjectName } from '../kinds/metadata.ts';
import type { OwnerHealth } from '../survey/owner-health.ts';
import { timeOf, type orderOf } from '../text/time.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { count } from '../text/words.ts';
import { showKey, showName } from '../values/names.ts';
import { showObjectName, namedKeys, named } from '../values/naming.ts';
import { describeUnchecked } from './wording.ts';
import { listed } from './layout.ts';

export type RotationVerdict = 'complete' | 'behind' | 'unknown';

type Order = ReturnType<typeof orderOf>;

/** What a sync has to follow: the change at the provider, or that of the Secret which it sends on. */
export type SyncedAfter = 'provider' | 'Secret';

/** `same`, `different`: by the values. The others: by the times, where values do not pass unchanged. */
export type CopyState = 'same' | 'different' | 'synced' | 'not synced' | 'pinned' | 'undated';

export type QualifiedObject = KindAndName & ObjectName;

/** A Secret that was reached from another. */
export interface Linked {
  readonly secret: ObjectName;
  readonly role: 'source' | 'reader';
  readonly of: ObjectName;
  readonly via?: KindAndName;
}

/** One link of the chain from the provider to the containers. `of` is its Secret, if that is not the one in question. */
export type Step = { readonly verdict: RotationVerdict; readonly of?: ObjectName } & (
  | { readonly type: 'sync failing'; readonly producer: KindAndName; readonly trouble: string }
  | { readonly type: 'sync unseen'; readonly producer: KindAndName }
  | {
      readonly type: 'synced';
      readonly producer: KindAndName;
      readonly syncedAt?: number;
      readonly compared?: { order: Order; event: SyncedAfter };
    }
  /** `unreadable`: why its kind could not be listed. Without that, it is gone. */
  | { readonly type: 'producer missing'; readonly origin: Origin; readonly unreadable?: string }
  | { readonly type: 'owner'; readonly owner: KindAndName; readonly state: OwnerHealth['state'] }
  | { readonly type: 'change unrecorded' }
  | { readonly type: 'changed'; readonly changedAt: number; readonly comparedWith?: { since: number; order: Order } }
  | {
      readonly type: 'recorded';
      readonly recordedAt: number;
      readonly since: number;
      readonly order: Order;
      readonly keys: readonly string[];
    }
  | { readonly type: 'record older'; readonly since: number; readonly wasWritten: boolean }
  | { readonly type: 'copy'; readonly linked: Linked; readonly state: CopyState }
  | { readonly type: 'copy unread'; readonly linked: Linked; readonly cause: string }
  | { readonly type: 'copies unseen'; readonly resource: string; readonly cause: string }
  | { readonly type: 'source gone' }
  /** `holder` has the value in its own spec. `pods` run without it. */
  | { readonly type: 'not applied'; readonly holder: QualifiedObject; readonly pods?: readonly string[] }
  /** With `copy`, the users are those of that copy of it. */
  | {
      readonly type: 'earlier version';
      /** Undefined if it is an entry of a store, which `copy` takes its values from. */
      readonly name?: string;
      readonly copy?: ObjectName;
      readonly users: readonly KindAndName[];
    }
  | { readonly type: 'absent'; readonly object: QualifiedObject }
  | { readonly type: 'unmarked copy'; readonly secret: ObjectName; readonly keys: readonly string[] }
  | { readonly type: 'old value'; readonly place: ValuePlace }
  | { readonly type: 'old value gone' }
  | { readonly type: 'not searched'; readonly unchecked: Unchecked }
  | { readonly type: 'copier unknown'; readonly tool: string }
  | { readonly type: 'keeper'; readonly keeper: KindAndName; readonly readAt?: number; readonly command: string }
  | { readonly type: 'assumed'; readonly object: QualifiedObject }
  | { readonly type: 'pods unreadable'; readonly cause: string }
  /** `affected`: how many of the running containers have the step's verdict. */
  | { readonly type: 'containers'; readonly running: number; readonly affected: number }
  | { readonly type: 'files pending'; readonly running: number; readonly affected: number }
);

type StepOf<Type extends Step['type']> = Extract<Step, { type: Type }>;

const ORDER_WORDS: Record<Order, string> = { after: 'after', before: 'before', unknown: 'too close to tell from' };
const EVENTS: Record<SyncedAfter, string> = { provider: 'the change at the provider', Secret: "the Secret's change" };

const vouching = ({ kind, name }: KindAndName): string => `To vouch for it, pass --assume ${kind}/${name}.`;
const vouchingForCopy = ({ secret }: Linked): string => vouching({ kind: 'Secret', name: showObjectName(secret) });

const OWNER_WORDS: Record<OwnerHealth['state'], string> = {
  ready: 'says that it is ready',
  failing: 'says that it is not ready, so the Secret may be stale',
  silent: 'is of a kind that is not understood, and has no condition that says it is ready',
  unreadable: 'could not be read',
};

const COPY_WORDS: Record<CopyState, string> = {
  same: 'has the same value',
  different: 'has a different value',
  synced: 'and the sync between them came after the change',
  'not synced': 'and there has been no sync between them since the change',
  pinned: 'and no sync proves anything, since the reader is pinned to another version of the entry',
  undated: 'and the order of sync and change cannot be told',
};

function titleOfLinked({ secret, role, of, via }: Linked): string {
  const relation = role === 'source' ? 'a source of' : 'a copy of';
  return `Secret ${showObjectName(secret)}, ${relation} ${showObjectName(of)}${via ? ` through ${titleOfObject(via)}` : ''},`;
}

function describeCopy({ linked, state, verdict }: StepOf<'copy'>): string {
  const byTimes = state === 'same' || state === 'different' ? '' : 'cannot be compared with it, ';
  return `${titleOfLinked(linked)} ${byTimes}${COPY_WORDS[state]}.${verdict === 'complete' ? '' : ` ${vouchingForCopy(linked)}`}`;
}

function describeKeeper({ keeper, readAt, verdict }: StepOf<'keeper'>): string {
  const keeps = `${titleOfObject(keeper)} keeps a copy`;
  if (readAt === undefined)
    return `${keeps}, and its status does not show that it has applied a new one. ${vouching(keeper)}`;
  const order = ({ complete: 'after', behind: 'before', unknown: 'unknown' } as const)[verdict];
  return `${keeps}, which it took at ${timeOf(readAt)}, ${ORDER_WORDS[order]} the last write.${verdict === 'complete' ? '' : ` ${vouching(keeper)}`}`;
}

function describeEarlierVersion({ verdict, name, copy, users }: StepOf<'earlier version'>): string {
  const readers = listed(users.map((user) => `${showKey(user.kind)} ${showName(user.name)}`));
  const copied = copy ? showObjectName(copy) : '';
  const shown = name === undefined ? copied : showName(name);
  const next = verdict === 'complete' ? '' : ` ${vouching({ kind: 'Secret', name: shown })}`;
  if (name === undefined)
    return `Secret ${shown} comes from what may be an earlier version of its entry in the store, and is still read by ${readers}.${next}`;
  const through = copy ? `, through its copy ${copied}` : '';
  return `Secret ${shown}, which may be an earlier version of it, is still read by ${readers}${through}.${next}`;
}

function describeContainers({ verdict, running, affected }: StepOf<'containers'>): string {
  const all = count(running, 'container');
  if (verdict === 'behind')
    return `${affected} of ${all} started before the last write, and read it only at the start.`;
  if (verdict === 'unknown') return `For ${affected} of ${all}, it cannot be told which value was read.`;
  return running === 0 ? 'No running container reads it.' : `None of ${all} is behind.`;
}

const DESCRIPTIONS: { readonly [Type in Step['type']]: (step: StepOf<Type>) => string } = {
  'sync failing': ({ producer, trouble }) => `${titleOfObject(producer)}: ${trouble}`,
  'sync unseen': ({ producer }) =>
    `${titleOfObject(producer)} has no status, so its last sync cannot be seen. ${vouching(producer)}`,
  synced({ producer, syncedAt, compared }) {
    const when = syncedAt === undefined ? 'is in sync' : `last synced at ${timeOf(syncedAt)}`;
    return `${titleOfObject(producer)} ${when}${compared ? `, ${ORDER_WORDS[compared.order]} ${EVENTS[compared.event]}` : ''}.`;
  },
  'producer missing': ({ origin, unreadable }) =>
    unreadable === undefined
      ? `${titleOfOrigin(origin)} is gone, so nothing syncs the Secret.`
      : `${titleOfOrigin(origin)} could not be read: ${unreadable}.`,
  owner: ({ owner, state, verdict }) =>
    `Its owner, ${titleOfObject(owner)}, ${OWNER_WORDS[state]}.${verdict === 'unknown' ? ` ${vouching(owner)}` : ''}`,
  'change unrecorded': () => 'The Secret does not say when its values changed: its managedFields do not cover them.',
  changed({ changedAt, comparedWith }) {
    const bound = `The Secret's values changed no later than ${timeOf(changedAt)}`;
    if (!comparedWith) return `${bound}.`;
    const since = timeOf(comparedWith.since);
    if (comparedWith.order === 'after') return `${bound}, by a write after ${since}.`;
    return comparedWith.order === 'before'
      ? `${bound}, and nothing has written the value since ${since}.`
      : `${bound}. Whether that was after ${since} cannot be told.`;
  },
  recorded: ({ recordedAt, since, order, keys }) =>
    `The webhook recorded ${keys.length > 0 ? `a change of ${namedKeys(keys)}` : 'the values'} at ${timeOf(recordedAt)}, ${ORDER_WORDS[order]} ${timeOf(since)}.`,
  'record older': ({ since, wasWritten }) =>
    `The webhook has recorded no change of the value since ${timeOf(since)}.${wasWritten ? ' The Secret was written since then; if the value did change unseen, ask without --since.' : ''}`,
  copy: describeCopy,
  'copy unread': ({ linked, cause }) => `${titleOfLinked(linked)} was not read: ${cause}. ${vouchingForCopy(linked)}`,
  'copies unseen': ({ resource, cause }) =>
    `It is marked for copying, and the ${resource} of other namespaces could not be listed: ${cause}.`,
  'source gone': () => 'It is marked as a copy, and no Secret that pushes it was found.',
  'copier unknown': ({ tool }) =>
    `It is marked for copying by ${tool}, whose copies are not followed. Ask about each, and then pass --assume Secret/NAME for this one.`,
  'earlier version': describeEarlierVersion,
  absent: ({ object }) =>
    `This cluster has no such Secret. If it never had, pass --assume Secret/${showObjectName(object)}.`,
  'unmarked copy': ({ secret, keys }) =>
    `Secret ${showObjectName(secret)} has one of the values in ${namedKeys(keys)}, so its containers count.`,
  'old value': ({ place }) => `The old value still stands in ${titleOfPlace(place)}${usedBy(place)}.`,
  'old value gone': () => 'The old value is in no place from which a container could get it.',
  'not searched': ({ unchecked }) => `Not searched for the value: ${describeUnchecked(unchecked)}.`,
  'not applied': ({ holder, pods }) =>
    `${holder.kind} ${showObjectName(holder)} has the present value, and ${pods ? `${named('Pod', pods, showName)} still ${pods.length === 1 ? 'runs' : 'run'} without it` : 'has not applied it'}.`,
  keeper: describeKeeper,
  assumed: ({ object }) =>
    `${showKey(object.kind)} ${showObjectName(object)} is taken to be up to date, as --assume says.`,
  'pods unreadable': ({ cause }) => `The Pods could not be read: ${cause}.`,
  containers: describeContainers,
  'files pending': ({ running, affected }) =>
    `For ${affected} of ${count(running, 'container')}, the kubelet may not have updated the volume yet. That needs no restart: wait, as --wait does.`,
};

function describeAs<Type extends Step['type']>(type: Type, step: StepOf<Type>): string {
  return DESCRIPTIONS[type](step);
}

export function describeStep(step: Step): string {
  return `${step.of ? `For ${showObjectName(step.of)}: ` : ''}${describeAs(step.type, step)}`;
}
