import { Cron } from 'croner';
import * as z from 'zod';
import { text, listOf } from '../kinds/shape.ts';
import { parseDuration, SECOND } from '../text/time.ts';

export const syncWindows = z.object({ kind: text, windows: listOf(z.object({ schedule: text, duration: text })) });
export type SyncWindows = z.output<typeof syncWindows>;

/** A stretch of time is tested at the ends of this many equal steps. */
const STEPS = 24;

const EVERY = '@every ';

/** External Secrets takes a schedule that it cannot read for one that is never active. */
function activityOf({ schedule, duration }: SyncWindows['windows'][number]): (at: number) => boolean {
  const length = parseDuration(duration) ?? 0;
  if (schedule.startsWith(EVERY)) return () => (parseDuration(schedule.slice(EVERY.length)) ?? Infinity) <= length;
  try {
    const cron = new Cron(schedule, { utcOffset: 0 });
    // A window is active if it has started within its own length before that moment.
    return (at) => (cron.nextRun(new Date(at - length - SECOND))?.getTime() ?? Infinity) <= at;
  } catch {
    return () => false;
  }
}

/** Whether an ExternalSecret's `syncWindows` let it refresh at every moment of a stretch of time. */
export function isOpenThroughout({ kind, windows }: SyncWindows, from: number, to: number): boolean {
  if (windows.length === 0) return true;
  const activities = windows.map(activityOf);
  const isInWindow = (at: number): boolean => activities.some((isActive) => isActive(at));
  const moments = Array.from({ length: STEPS + 1 }, (_, step) => from + ((to - from) * step) / STEPS);
  return kind === 'allow' ? moments.every(isInWindow) : !moments.some(isInWindow);
}
