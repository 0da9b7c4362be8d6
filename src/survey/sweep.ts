import type { Cluster } from '../cluster/client.ts';
import type { KindName } from '../kinds/kind.ts';
import { type ObjectName, storedIdentityOf } from '../kinds/metadata.ts';
import type { Policy } from '../policy/policy.ts';
import { Scan } from '../scan/scan.ts';
import { causeOf, Problem } from '../text/problem.ts';

/** What to read, and what to judge it by. */
export interface SurveyTarget {
  readonly cluster: Cluster;
  readonly policy: Policy;
  /** Without a namespace, all are read. */
  readonly namespace?: string;
  readonly now: number;
  readonly onProgress?: (resource: string, objects: number) => void;
}

/** A target, and the scan that its objects go into. */
export interface Sweep extends SurveyTarget {
  readonly scan: Scan;
  /** The uids of the Secrets whose owner or Kustomization could not be read. */
  readonly undecided: Set<string>;
}

export const startSweep = (target: SurveyTarget): Sweep => ({
  ...target,
  scan: new Scan('audit', target.policy, target.namespace),
  undecided: new Set(),
});

/** A resource that could not be listed in full, or one object of it that could not be read. */
export interface UnreadList {
  readonly resource: string;
  readonly object?: ObjectName;
  readonly error: unknown;
  /** Set if its objects were to be judged, and not only searched for references. */
  readonly judgedKind?: KindName;
}

const OBJECTS_BETWEEN_PROGRESS = 100;

/**
 * Hands each object of a list to `add`, and holds only one page at a time. An object that fails does not stop the
 * others. The result is empty if all were read.
 */
export async function readList(
  { scan, onProgress }: Sweep,
  list: Omit<UnreadList, 'error'>,
  items: AsyncIterable<unknown>,
  add: (item: unknown) => Promise<void> | void,
): Promise<UnreadList[]> {
  const unread: UnreadList[] = [];
  try {
    for await (const item of items) {
      try {
        await add(item);
      } catch (error) {
        // Only its words are kept, since an error's stack can hold on to the object.
        unread.push({ ...list, object: storedIdentityOf(item), error: new Problem(causeOf(error)) });
      }
      if (scan.report.objects % OBJECTS_BETWEEN_PROGRESS === 1) onProgress?.(list.resource, scan.report.objects);
    }
  } catch (error) {
    unread.push({ ...list, error });
  }
  if (list.judgedKind && unread.length === 0) scan.inventory.markComplete(list.judgedKind);
  return unread;
}
