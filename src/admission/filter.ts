import { and, type Cel, choose, not, or, slot, withBound } from '../cel/expression.ts';
import { firstMatch, IS_DELETION } from '../cel/request.ts';
import { RULES } from '../rules/index.ts';
import type { RuleFilter } from '../rules/rule.ts';
import { groupBy } from '../text/groups.ts';
import { IS_CANARY } from './canary.ts';
import { NEEDS_RECORDING } from './record-changes.ts';
import type { Route } from './review.ts';
import { NEEDS_SCRUBBING } from './scrub.ts';
import { FORCES_RECREATE } from './subject.ts';

/** The rules that share a filter. */
interface FilterGroup extends RuleFilter {
  /** Whether the policy runs any of them, in any namespace. */
  readonly runs: Cel;
  /** Whether it lets any of them deny. */
  readonly denies: Cel;
  /** If they fail closed: whether one surely denies in the request's namespace. */
  readonly closes?: Cel;
}

function filterGroups(): FilterGroup[] {
  return [...groupBy(RULES, ({ filter }) => filter)].flatMap(([filter, rules]) => {
    const anyRule = (state: string): Cel => or(...rules.map(({ id }) => slot(`${state}.${id}`)));
    const closes = filter?.failsClosed ? slot(`closes.${rules[0]?.id ?? ''}`) : undefined;
    return filter ? [{ ...filter, runs: anyRule('runs'), denies: anyRule('denies'), closes }] : [];
  });
}

/** The ids of the rules that share each filter that fails closed. The chart makes a slot for each group. */
export function closingGroups(): string[][] {
  const closing = RULES.filter(({ filter }) => filter?.failsClosed);
  return [...groupBy(closing, ({ filter }) => filter).values()].map((rules) => rules.map(({ id }) => id));
}

export const namespaceIn = (list: string): Cel => `${firstMatch('request.namespace', slot(list))}.endsWith("/")`;

/**
 * The matchConditions of the webhook entries. An entry has one condition, because the API server evaluates all of
 * an entry's conditions but cuts a single expression short. `open` leaves out what `closed` takes, so that no request
 * is judged twice.
 *
 * A condition cannot see a Namespace's labels. So under `namespaceLabels`, a selector keeps the namespaces whose mode is
 * warn from `closed`, and what it would have taken there goes to `listed` or, if the label counts, to `labelled`.
 */
export function matchConditions(): Record<Route, Record<'closed' | 'open' | 'listed' | 'labelled', Cel>> {
  const groups = filterGroups();
  /** Whether all the conditions of some group hold. A group for which one is false or absent is left out. */
  function anyGroup(conditionsOf: (group: FilterGroup) => (Cel | false | undefined)[]): Cel {
    const complete = groups.map(conditionsOf).filter((parts) => parts.every((part) => typeof part === 'string'));
    return or(...complete.map((parts) => and(...parts)));
  }

  const mayClose = namespaceIn('closedNamespaces');
  const closedWrites = anyGroup(({ closes, writes }) => [closes, writes]);
  const closedCreates = anyGroup(({ closes, creates }) => [closes, creates]);
  const closedRecreates = and(FORCES_RECREATE, closedCreates, mayClose);

  // An ordinary write does not pay here for a test that the closed entry has made.
  const openWrites = or(
    IS_CANARY,
    anyGroup(({ runs, closes, writes }) => [closes ? and(runs, not(and('closes', closes))) : runs, writes]),
    anyGroup(({ runs, undecided }) => [runs, undecided]),
  );
  const deniedCreates = or(
    anyGroup(({ denies, creates }) => [denies, creates]),
    anyGroup(({ denies, undecided }) => [denies, undecided]),
  );
  const mutated = or(
    IS_CANARY,
    and(FORCES_RECREATE, deniedCreates),
    anyGroup(({ refusals, denies, writes }) => [refusals && denies, writes]),
    and(or(NEEDS_SCRUBBING, NEEDS_RECORDING), namespaceIn('enforcedNamespaces')),
  );

  return {
    validate: {
      closed: and(closedWrites, mayClose),
      listed: and(closedWrites, namespaceIn('listedNamespaces')),
      labelled: and(closedWrites, namespaceIn('unlistedNamespaces')),
      open: choose(
        IS_DELETION,
        anyGroup(({ runs, deletions }) => [runs, deletions]),
        withBound('closes', mayClose, and(openWrites, not(and('closes', closedWrites)))),
      ),
    },
    mutate: {
      closed: closedRecreates,
      listed: and(FORCES_RECREATE, closedCreates, namespaceIn('listedNamespaces')),
      labelled: and(FORCES_RECREATE, closedCreates, namespaceIn('unlistedNamespaces')),
      open: choose(
        IS_DELETION,
        anyGroup(({ refusals, denies, deletions }) => [refusals && denies, deletions]),
        and(mutated, not(closedRecreates)),
      ),
    },
  };
}
