import type { ObjectName } from '../kinds/metadata.ts';
import { groupBy } from '../text/groups.ts';
import type { Marks } from '../tools/tool.ts';

/** A Secret, as far as its marks tell of copies. */
export interface Marked extends ObjectName {
  readonly marks: Marks;
}

/** The Secrets that one is marked as a copy of. `namesakes` are those of its name, in any namespace. */
function markedSourcesOf({ namespace, marks }: Marked, namesakes: readonly Marked[]): ObjectName[] {
  if (marks.copyOf) return [marks.copyOf];
  const pushing = namesakes.filter((other) => other.marks.pushesTo && other.namespace !== namespace);
  const sure = pushing.filter((source) => source.marks.pushesTo?.(namespace));
  // Without a sure source, it was pushed by a selector, or by a list that has since been changed.
  const sources = sure.length > 0 || !marks.isPushedCopy ? sure : pushing;
  return sources.map((source) => ({ namespace: source.namespace, name: source.name }));
}

/** For each of some Secrets that is a copy, its sources. */
export function markedCopiesAmong<One extends Marked>(secrets: readonly One[]): Map<One, ObjectName[]> {
  const pushing = groupBy(
    secrets.filter(({ marks }) => marks.pushesTo),
    ({ name }) => name,
  );
  const all = secrets.map((secret) => [secret, markedSourcesOf(secret, pushing.get(secret.name) ?? [])] as const);
  return new Map(all.filter(([, sources]) => sources.length > 0));
}
