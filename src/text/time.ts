export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: SECOND, m: MINUTE, h: HOUR };

/** An amount and its unit: `30m`, `1.5h` */
const TERM = /(\d{1,12}(?:\.\d{1,12})?)(ns|us|\u00b5s|ms|s|m|h)/g;

/** Milliseconds in a duration as Kubernetes writes them, such as `1h30m`. */
export function parseDuration(text: string): number | undefined {
  if (text === '0') return 0;
  if (text === '' || text.replace(TERM, '') !== '') return undefined;
  let total = 0;
  for (const [, amount, unit = ''] of text.matchAll(TERM)) total += Number(amount) * (UNITS[unit] ?? 0);
  return total;
}

/** The UTC day of an instant, as `2027-06-30`. */
export function dayOf(instant: number): string {
  return new Date(instant).toISOString().slice(0, 'YYYY-MM-DD'.length);
}

export function instantOf(text: string): number | undefined {
  const instant = Date.parse(text);
  return Number.isNaN(instant) ? undefined : instant;
}

/** As Kubernetes writes a time: UTC, in whole seconds. */
export function timeOf(instant: number): string {
  return new Date(instant).toISOString().replace(/\.\d+Z$/, 'Z');
}

/** The time since an instant, in the largest unit of which two have passed: `3d`, `47h`, `90s`. */
export function ageOf(instant: number, now: number): string {
  const age = Math.max(0, now - instant);
  if (age >= 2 * DAY) return `${Math.floor(age / DAY)}d`;
  if (age >= 2 * HOUR) return `${Math.floor(age / HOUR)}h`;
  if (age >= 2 * MINUTE) return `${Math.floor(age / MINUTE)}m`;
  return `${Math.floor(age / SECOND)}s`;
}

/** Stored times are whole seconds from different clocks, so only those that are this far apart have an order. */
const MIN_ORDERED_GAP = 2 * SECOND;

export function orderOf(one: number | undefined, other: number | undefined): 'before' | 'after' | 'unknown' {
  if (one === undefined || other === undefined || Math.abs(one - other) < MIN_ORDERED_GAP) return 'unknown';
  return one < other ? 'before' : 'after';
}

/** Of those that are known. */
export function latestOf(instants: readonly (number | undefined)[]): number | undefined {
  return instants.reduce((latest, one) => (latest === undefined || (one ?? latest) > latest ? one : latest), undefined);
}
