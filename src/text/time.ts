export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: SECOND, m: MINUTE, h: HOUR };
const TERM = /(\d{1,12}(?:\.\d{1,12})?)(ns|us|µs|ms|s|m|h)/g;

/** Milliseconds in a duration as Kubernetes writes them, such as `1h30m`. */
export function parseDuration(text: string): number | undefined {
  if (text === '0') return 0;
  if (text === '' || text.replace(TERM, '') !== '') return undefined;
  return [...text.matchAll(TERM)].reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNITS[unit] ?? 0), 0);
}

/** The UTC day of an instant, as `2027-06-30`. */
export function dayOf(instant: number): string {
  return new Date(instant).toISOString().slice(0, 10);
}
