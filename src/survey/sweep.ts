import type { Cluster } from '../cluster/client.ts';
import type { KindName } from '../kinds/kind.ts';
import type { Policy } from '../policy/policy.ts';
import { Scan } from '../scan/scan.ts';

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
}

/** A resource that could not be listed in full. */
export interface UnreadList {
  readonly resource: string;
  readonly error: unknown;
  /** Set if its objects were to be judged, and not only searched for references. */
  readonly judgedKind?: KindName;
}

const OBJECTS_BETWEEN_PROGRESS = 100;

/** Hands each object of a list to `add`, and holds only one page at a time. The result is empty if the list was read to its end. */
export async function readList(
  { scan, onProgress }: Sweep,
  list: Omit<UnreadList, 'error'>,
  items: AsyncIterable<unknown>,
  add: (item: unknown) => Promise<void> | void,
): Promise<UnreadList[]> {
  try {
    for await (const item of items) {
      await add(item);
      if (scan.report.objects % OBJECTS_BETWEEN_PROGRESS === 1) onProgress?.(list.resource, scan.report.objects);
    }
  } catch (error) {
    return [{ ...list, error }];
  }
  if (list.judgedKind) scan.inventory.markComplete(list.judgedKind);
  return [];
}
