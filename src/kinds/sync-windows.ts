import { Cron } from 'croner';
import * as z from 'zod';
import { parseDuration, SECOND } from '../text/time.ts';
import { listOf, text } from './shape.ts';

export const syncWindows = z.object({ kind: text, windows: listOf(z.object({ schedule: text, duration: text })) });
export type SyncWindows = z.output<typeof syncWindows>;

const SAMPLES = 24;

/** External Secrets takes a schedule that it cannot read for one that is never active. */
function activityOf({ schedule, duration }: SyncWindows['windows'][number]): (at: number) => boolean {
  const length = parseDuration(duration) ?? 0;
  if (schedule.startsWith('@every ')) return () => (parseDuration(schedule.slice(7)) ?? Infinity) <= length;
  try {
    const cron = new Cron(schedule, { utcOffset: 0 });
    return (at) => (cron.nextRun(new Date(at - length - SECOND))?.getTime() ?? Infinity) <= at;
  } catch {
    return () => false;
  }
}

/** Whether an ExternalSecret's `syncWindows` let it refresh at any moment of a stretch of time. */
export function isOpenThroughout({ kind, windows }: SyncWindows, from: number, to: number): boolean {
  const activities = windows.map(activityOf);
  const moments = Array.from({ length: SAMPLES + 1 }, (_, step) => from + ((to - from) * step) / SAMPLES);
  return (
    windows.length === 0 || moments.every((at) => activities.some((isActive) => isActive(at)) === (kind === 'allow'))
  );
}
