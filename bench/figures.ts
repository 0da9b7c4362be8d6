import { readFileSync } from 'node:fs';

export function quantile(values: readonly number[], share: number): number {
  return (
    values.toSorted((one, other) => one - other)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? NaN
  );
}

export const median = (values: readonly number[]): number => quantile(values, 0.5);

/** The median, with the lowest and highest. */
export function show(label: string, values: readonly number[], digits: number, unit = ''): void {
  const [middle, low, high] = [median(values), Math.min(...values), Math.max(...values)].map((value) =>
    value.toFixed(digits),
  );
  console.log(`  ${label.padEnd(52)}${middle}${unit}${values.length > 1 ? `  (${low} to ${high})` : ''}`);
}

/** Round by round, so that a slow spell of the machine falls on both sides. */
export function showRatio(label: string, top: readonly number[], bottom: readonly number[]): void {
  show(
    label,
    top.map((value, round) => value / (bottom[round] ?? NaN)),
    2,
    'x',
  );
}

/** Runs each contender once in every round, starting with another each time. */
export async function alternate<Result>(
  rounds: number,
  contenders: Record<string, () => Promise<Result>>,
): Promise<Record<string, Result[]>> {
  const entries = Object.entries(contenders);
  const results = Object.fromEntries(entries.map(([name]): [string, Result[]] => [name, []]));
  for (let round = 0; round < rounds; round++) {
    const first = round % entries.length;
    for (const [name, measure] of [...entries.slice(first), ...entries.slice(0, first)])
      results[name].push(await measure());
  }
  return results;
}

/** Resident memory now (VmRSS) or at its peak (VmHWM), in MiB. */
export function memoryOf(pid: number, field: 'VmRSS' | 'VmHWM'): number {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

/** CPU time used so far, in seconds. */
export function cpuOf(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return (Number(user) + Number(system)) / 100;
}
