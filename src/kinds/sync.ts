// A condition's message is left out on purpose: providers' errors can quote a value.
import * as z from 'zod';
import { listOf, text } from '../text/fields.ts';

export const conditions = listOf(z.object({ type: text, status: text }));

export interface Sync {
  /** The status of the condition that says whether the last sync worked. Empty before the first. */
  readonly status: string;
  readonly syncedAt: string;
  /** Milliseconds between syncs, if they recur. */
  readonly interval?: number;
}

export function statusOf(all: z.output<typeof conditions> | undefined, wanted: string): string {
  return all?.find(({ type }) => type === wanted)?.status ?? '';
}
