// Who has written a Secret's values, as far as `managedFields` tell.

import { lists, ownedFields } from '../gitops/trace.ts';
import { type Secret, writtenKeys } from '../kinds/secret.ts';
import { groupBy } from '../text/groups.ts';
import { anyOf } from '../text/pattern.ts';
import { instantOf, latestOf } from '../text/time.ts';
import { clip } from '../text/words.ts';
import { marksOf, TOOLS } from '../tools/index.ts';
import { valueWriters } from './changes.ts';
import { isProduct, type Origin, originOf, productTypeOf, typeOfManager } from './origin.ts';
import type { Referrer } from './referrer.ts';

/** A person, a script or a GitOps source that gives a Secret values. */
export interface Author {
  /** The origin that the Secret then has. */
  readonly type: 'manual' | 'helm' | 'gitops';
  readonly keys: readonly string[];
}

/** An entry of `managedFields` that owns values. */
export interface KeyWriter {
  readonly manager: string;
  readonly time?: number;
  readonly keys: readonly string[];
  /** Those that it applied as `stringData`, which changes a value and leaves it with its earlier owner. */
  readonly stringDataKeys: readonly string[];
}

/** The latest comes last. */
export function keyWritersOf(secret: Secret): KeyWriter[] {
  const filled = writtenKeys(secret);
  return valueWriters(secret.metadata).map((entry) => {
    const owned = ownedFields(entry);
    return {
      manager: clip(entry.manager),
      time: instantOf(entry.time),
      keys: filled.filter((key) => lists(owned, key)),
      stringDataKeys: filled.filter((key) => owned.has('stringData', key)),
    };
  });
}

/** Who would write a stored Secret again, unless that is a controller. `gitopsKeys` are those that a source gave it. */
export function storedAuthorOf(secret: Secret, gitopsKeys: readonly string[] | undefined): Author | undefined {
  if (gitopsKeys) return { type: 'gitops', keys: gitopsKeys };
  const { type } = originOf(secret, marksOf(secret.metadata), {});
  if (type !== 'manual' && type !== 'helm') return undefined;
  // A chart's empty stub, which a controller has filled, still says that it is the chart's.
  const isTheirs = ({ manager }: KeyWriter): boolean => typeOfManager(manager) !== 'controller';
  const keys = new Set(keyWritersOf(secret).flatMap((writer) => (isTheirs(writer) ? writer.keys : [])));
  return { type, keys: [...keys] };
}

/** The keys that one writer other than its tool has set in a Secret. */
export interface ForeignWrite {
  readonly manager: string;
  readonly keys: readonly string[];
  /**
   * - `edit`: they are written over what the tool made, or added to it.
   * - `hand-over`: they were there before the tool's object, which may hold the same values.
   * - `beside`: the tool shares the Secret, and is not known to write these keys.
   * - `unknown`: the tool has no entry, so this may be the tool under another name.
   */
  readonly how: 'edit' | 'hand-over' | 'beside' | 'unknown';
}

/** What others have written into a Secret that is made by `producers`, or that only says which tool made it. */
export function foreignWritesIn(
  { writers, origin }: { readonly writers: readonly KeyWriter[]; readonly origin: Origin },
  producers: readonly Referrer[],
): ForeignWrite[] {
  const types = [...producers.map(({ kind }) => productTypeOf(kind)), ...(isProduct(origin) ? [origin.type] : [])];
  if (types.length === 0) return [];
  const tools = TOOLS.filter((tool) => tool.origin && types.includes(tool.origin));
  const isOwn = ({ manager }: KeyWriter): boolean => tools.some(({ fieldManagers }) => anyOf(fieldManagers)(manager));
  const own = writers.filter(isOwn);
  const ownKeys = new Set(own.flatMap(({ keys }) => keys));
  const ownTime = latestOf(own.map(({ time }) => time)) ?? -Infinity;
  const mayBeUnseen = own.length === 0 && tools.some(({ mayHaveOtherManager }) => mayHaveOtherManager);
  const named = new Set(producers.flatMap(({ flows = [] }) => flows.map(({ key }) => key)));
  const isShared = producers.some(({ merges }) => merges);
  const madeAt = latestOf(producers.map(({ createdAt }) => createdAt)) ?? -Infinity;

  function howOf({ manager, time = Infinity }: KeyWriter, key: string): ForeignWrite['how'] {
    if (mayBeUnseen && typeOfManager(manager) === 'controller') return 'unknown';
    if (isShared && !named.has(key) && !ownKeys.has(key)) return 'beside';
    return time <= madeAt ? 'hand-over' : 'edit';
  }

  return writers
    .filter((writer) => !isOwn(writer))
    .flatMap((writer) => {
      const overwritten = new Set((writer.time ?? Infinity) >= ownTime ? writer.stringDataKeys : []);
      const foreign = writer.keys.filter((key) => !ownKeys.has(key) || overwritten.has(key));
      return [...groupBy(foreign, (key) => howOf(writer, key))].map(([how, keys]) => ({
        manager: writer.manager,
        keys,
        how,
      }));
    });
}
