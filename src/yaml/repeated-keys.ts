// Kubernetes sees only the last value of a repeated key. The earlier ones are in the file all the same.
import { isFields } from '../text/fields.ts';
import { groupBy } from '../text/groups.ts';
import type { Entry, Layout } from './layout.ts';

export const MAX_REPEATS = 16;

/** A mapping's entries, cut into runs wherever a key comes again. */
function runsOf(list: readonly Entry[]): Entry[][] {
  const runs: Entry[][] = [[]];
  const keys = new Set<PropertyKey>();
  for (const entry of list) {
    if (keys.has(entry.key)) {
      runs.push([]);
      keys.clear();
    }
    keys.add(entry.key);
    runs.at(-1)?.push(entry);
  }
  return runs;
}

function entriesOf(value: unknown, { entries }: Layout): readonly Entry[] {
  if (typeof value !== 'object' || value === null) return [];
  return entries.get(value)?.list ?? [];
}

/** The entry at which a key first comes again. */
export function firstRepeatIn(layout: Layout): Entry | undefined {
  const [mapping] = layout.repeating;
  const [, secondRun] = runsOf(entriesOf(mapping, layout));
  return secondRun?.[0];
}

/** Makes a list or a mapping of some entries, and adds it to the layout so that its lines can be found. */
function assemble(list: readonly Entry[], asList: boolean, { entries }: Layout): object {
  const copy = asList ? list.map(({ value }) => value) : Object.fromEntries(list.map(({ key, value }) => [key, value]));
  entries.set(copy, { list, size: 0 });
  return copy;
}

/** One entry for each key, the last. */
function lastOfEachKey(list: readonly Entry[]): Entry[] {
  return [...new Map(list.map((entry) => [entry.key, entry])).values()];
}

/** The nth entry of each key that has a later one. */
function nthHidden(list: readonly Entry[], nth: number): Entry[] {
  return [...groupBy(list, ({ key }) => key).values()].flatMap((same) => same.slice(0, -1)[nth] ?? []);
}

/** `value` as it would be if the nth value of each repeated key came last. What does not change is shared. */
function withNth(value: unknown, nth: number, layout: Layout): unknown {
  const all = entriesOf(value, layout);
  const hidden = isFields(value) && layout.repeating.has(value) ? nthHidden(all, nth) : [];
  const list = hidden.length > 0 ? lastOfEachKey([...all, ...hidden]) : all;
  const inner = list.map((entry) => ({ ...entry, value: withNth(entry.value, nth, layout) }));
  const changed = hidden.length > 0 || inner.some((entry, index) => !Object.is(entry.value, list[index]?.value));
  return changed ? assemble(inner, Array.isArray(value), layout) : value;
}

function earlierVersions(document: unknown, layout: Layout, tooMany: () => Error): unknown[] {
  const versions: unknown[] = [];
  for (let nth = 0; nth <= MAX_REPEATS; nth++) {
    const version = withNth(document, nth, layout);
    if (version === document) return versions;
    versions.push(version);
  }
  throw tooMany();
}

/** The versions of a document that its repeated keys hide. */
export function hiddenValues(root: unknown, layout: Layout, tooMany: () => Error): unknown[] {
  const entries = entriesOf(root, layout);
  const repeatsKind = entries.filter(({ key }) => key === 'kind').length > 1;
  if (!repeatsKind) return earlierVersions(root, layout, tooMany);
  // A repeated `kind` means that a `---` is missing, so each run is a document.
  const documents = runsOf(entries).map((run) => assemble(run, false, layout));
  return documents.flatMap((document) => [document, ...earlierVersions(document, layout, tooMany)]);
}
