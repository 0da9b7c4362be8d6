import { and, type Cel, constant, matchesAny, not, or } from '../cel/expression.ts';
import { FIELD_MANAGER, hasEntry } from '../cel/request.ts';
import { LAST_APPLIED, lastAppliedMentions } from '../kinds/last-applied.ts';
import { BUILT_IN_SOURCES } from './sources/index.ts';
import type { Mark } from './sources/source.ts';
import type { Trace } from './trace.ts';
import type { Write } from './write.ts';

/** These field managers edit the live object, so they carry its marks and its annotation along without applying anything. */
const HAND_EDITS: readonly string[] = ['kubectl-edit', 'kubectl-patch', 'kubectl-replace'];

/**
 * Operators copy marks from parent to child, so a mark counts only in a client's own apply. One that does not name
 * the Secret needs `stringData` as well, or an operator that applies its child would be denied.
 */
export function markedSource(
  { secret, old, writer }: Write,
  trace: Trace | undefined,
  usesStringData: boolean,
): string | undefined {
  if (!writer.fieldManager || HAND_EDITS.includes(writer.fieldManager)) return undefined;
  if (!trace && !usesStringData) return undefined;
  return BUILT_IN_SOURCES.find(({ mark }) => {
    if (!secret.metadata[mark.in].has(mark.key)) return false;
    const isLeftFromBefore = old?.metadata[mark.in].has(mark.key) && !trace?.has(mark.in, mark.key);
    if (isLeftFromBefore) return false;
    return mark.namesObject?.test(secret.metadata) ?? usesStringData;
  })?.name;
}

const ENTRIES = 'dyn(object.metadata).?managedFields.orValue([])';
const IS_ENTRY_OF_WRITER = `entry.?manager.orValue("") == ${FIELD_MANAGER}`;
const anyEntry = (...conditions: Cel[]): Cel => `${ENTRIES}.exists(entry, ${and(...conditions)})`;
const owns = (map: Mark['in'], key: string): Cel =>
  `entry.?fieldsV1[?"f:metadata"][?"f:${map}"][?${constant(`f:${key}`)}].hasValue()`;

const MARKS = BUILT_IN_SOURCES.map(({ mark }) => mark);
const HAS_NAMING_MARK = or(...MARKS.flatMap(({ namesObject }) => namesObject?.cel ?? []));
const OWNS_NAMING_MARK = or(...MARKS.flatMap((mark) => (mark.namesObject ? owns(mark.in, mark.key) : [])));
const HAS_OTHER_MARK = or(...MARKS.flatMap((mark) => (mark.namesObject ? [] : hasEntry('object', mark.in, mark.key))));
const OWNS_LAST_APPLIED = owns('annotations', LAST_APPLIED);

/** `markedSource` in CEL. It may say yes more often, never less. */
export const IS_MARKED: Cel = and(
  or('has(object.metadata.labels)', 'has(object.metadata.annotations)'),
  not(matchesAny(FIELD_MANAGER, ['', ...HAND_EDITS])),
  or(HAS_NAMING_MARK, HAS_OTHER_MARK),
  or(
    anyEntry(
      IS_ENTRY_OF_WRITER,
      'entry.operation == "Apply"',
      or(and(HAS_NAMING_MARK, OWNS_NAMING_MARK), and(HAS_OTHER_MARK, 'entry.?fieldsV1[?"f:stringData"].hasValue()')),
    ),
    and(
      lastAppliedMentions('Secret'),
      or(HAS_NAMING_MARK, lastAppliedMentions('stringData')),
      or(anyEntry(IS_ENTRY_OF_WRITER, OWNS_LAST_APPLIED), not(anyEntry(OWNS_LAST_APPLIED))),
    ),
  ),
);
