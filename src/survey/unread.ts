import { hasStatus } from '../cluster/client.ts';
import { groupBy } from '../text/groups.ts';
import { causeOf } from '../text/problem.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { printable } from '../text/words.ts';
import { showObjectName } from '../values/naming.ts';
import type { UnreadList } from './sweep.ts';

const MAX_RESOURCES_NAMED = 8;

/** Whether an audit is incomplete without it. */
export function isEssential({ judgedKind, error }: UnreadList): boolean {
  return judgedKind !== undefined && !(judgedKind.optional && hasStatus(error, 403));
}

/** `externalsecrets`, or `externalsecrets shop/db` for one of them. */
function titleOfUnread({ resource, object }: Pick<UnreadList, 'resource' | 'object'>): string {
  return object ? `${resource} ${showObjectName(object)}` : resource;
}

export function asUnchecked(list: UnreadList, namespace: string | undefined): Unchecked {
  const { error } = list;
  const resource = titleOfUnread(list);
  if (!hasStatus(error, 403)) return { resource, message: causeOf(error) };
  return {
    resource,
    message: `${causeOf(error)}; get the right to list them${namespace === undefined ? ', or pass -n' : ''}`,
  };
}

/** One note for each reason. */
export function asNotes(unread: readonly UnreadList[]): string[] {
  const byReason = groupBy(unread, ({ error }) =>
    hasStatus(error, 403) ? 'this account may not list them' : causeOf(error),
  );
  return [...byReason].map(([reason, same]) => {
    const listed = same.slice(0, MAX_RESOURCES_NAMED).map(titleOfUnread);
    const more = same.length > listed.length ? ` and ${same.length - listed.length} more` : '';
    return `Left out, as ${reason}: ${printable(listed.join(', '))}${more}.`;
  });
}
