export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: SECOND, m: MINUTE, h: HOUR };
const TERM = /(\d{1,12}(?:\.\d{1,12})?)(ns|us|\u00b5s|ms|s|m|h)/g;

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

export function instantOf(text: string): number | undefined {
  const instant = Date.parse(text);
  return Number.isNaN(instant) ? undefined : instant;
}

/** As Kubernetes writes a time: UTC, in whole seconds. */
export function timeOf(instant: number): string {
  return new Date(instant).toISOString().replace(/\.\d+Z$/, 'Z');
}

export function ageOf(instant: number, now: number): string {
  const age = Math.max(0, now - instant);
  const [unit, size] = (
    [
      ['d', DAY],
      ['h', HOUR],
      ['m', MINUTE],
    ] as const
  ).find(([, least]) => age >= 2 * least) ?? ['s', SECOND];
  return `${Math.floor(age / size)}${unit}`;
}

/** Stored times are whole seconds from different clocks, so only those that are two seconds apart have an order. */
export function orderOf(one: number | undefined, other: number | undefined): 'before' | 'after' | 'unknown' {
  if (one === undefined || other === undefined || Math.abs(one - other) < 2 * SECOND) return 'unknown';
  return one < other ? 'before' : 'after';
}
