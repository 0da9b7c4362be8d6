import { and, type Cel, matchesAny, not, or, slot } from '../cel/expression.ts';
import { CHANGES_DATA, FIELD_MANAGER, GROUPS, IS_CREATE, type Side, USERNAME } from '../cel/request.ts';
import { anyOf } from '../text/pattern.ts';
import { BUILT_IN_SOURCES } from './sources/index.ts';
import type { SourceIdentity, Writer } from './sources/source.ts';

/** Names the source that a writer belongs to. */
export type SourceFinder = (writer: Writer) => string | undefined;

/** Built-in sources come first. */
export function sourceFinder(added: readonly SourceIdentity[]): SourceFinder {
  const sources = [...BUILT_IN_SOURCES, ...added].map(({ name, users, groups, fieldManagers }) => ({
    name,
    isUser: anyOf(users),
    isGroup: anyOf(groups),
    isManager: anyOf(fieldManagers),
  }));
  return ({ user, groups = [], fieldManager }) =>
    sources.find(
      ({ isUser, isGroup, isManager }) =>
        (fieldManager && isManager(fieldManager)) || (user !== undefined && isUser(user)) || groups.some(isGroup),
    )?.name;
}

// The API server charges a match by the length of the text times that of the pattern, and gives up past a limit.
const MAX_USERNAME_LENGTH = 512;
const MAX_GROUPS = 200;
/** What each group is charged besides its text, in characters. */
const COST_PER_GROUP = 11;

const USERNAME_IS_SHORT = `size(${USERNAME}) <= ${MAX_USERNAME_LENGTH}`;
const GROUPS_ARE_FEW = and(
  `size(${GROUPS}) <= ${MAX_GROUPS}`,
  `size(${GROUPS}.join()) + ${COST_PER_GROUP} * size(${GROUPS}) <= ${slot('sources.maxGroupText')}`,
);

/** `sourceFinder` in CEL, as far as the API server can tell. */
export const IS_SOURCE: Cel = or(
  matchesAny(
    USERNAME,
    BUILT_IN_SOURCES.flatMap(({ users = [] }) => users),
  ),
  matchesAny(
    FIELD_MANAGER,
    BUILT_IN_SOURCES.flatMap(({ fieldManagers = [] }) => fieldManagers),
  ),
  and(
    slot('sources.exact'),
    or(
      and(USERNAME_IS_SHORT, `${USERNAME}.matches(${slot('sources.users')})`),
      and(`${FIELD_MANAGER} != ""`, `${FIELD_MANAGER}.matches(${slot('sources.fieldManagers')})`),
      and(
        slot('sources.hasGroups'),
        GROUPS_ARE_FEW,
        `${GROUPS}.exists(group, group.matches(${slot('sources.groups')}))`,
      ),
    ),
  ),
);

/** The writers for whom `IS_SOURCE` may be wrong, since the API server cannot afford to match them. */
export const SOURCE_IS_UNDECIDED: Cel = and(
  slot('sources.any'),
  or(not(slot('sources.exact')), not(USERNAME_IS_SHORT), and(slot('sources.hasGroups'), not(GROUPS_ARE_FEW))),
);

const entriesOf = (side: Side): Cel => `dyn(${side}.metadata).?managedFields.orValue([])`;
const MANAGER = 'entry.?manager.orValue("")';
const IS_ENTRY_OF_SOURCE = and(
  or(
    matchesAny(
      MANAGER,
      BUILT_IN_SOURCES.flatMap(({ fieldManagers = [] }) => fieldManagers),
    ),
    and(
      slot('sources.any'),
      slot('sources.exact'),
      `${MANAGER} != ""`,
      `${MANAGER}.matches(${slot('sources.fieldManagers')})`,
    ),
  ),
  'entry.operation == "Update"',
  'entry.?fieldsV1[?"f:data"].hasValue()',
);
const derived = (...more: Cel[]): Cel =>
  and(`${FIELD_MANAGER} == ""`, `${entriesOf('object')}.exists(entry, ${and(IS_ENTRY_OF_SOURCE, ...more)})`);

/**
 * If a writer names no field manager, the API server derives one from its program's name. That is a source's if this
 * write has moved the time of a source's entry in `managedFields`.
 */
export const IS_DERIVED: Cel = derived(
  or(
    IS_CREATE,
    `!${entriesOf('oldObject')}.exists(before, before.?manager == entry.?manager && before.?time == entry.?time)`,
  ),
);

/** `IS_DERIVED` misses a second write within one second, which moves no time. This takes that in. */
export const MAY_BE_DERIVED: Cel = and(CHANGES_DATA, derived());
