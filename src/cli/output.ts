import type { Rendered } from '../report/layout.ts';

export interface ResultFlags {
  readonly format: 'text' | 'json';
}

export function print(text: string): void {
  // Apart, since joining them would copy a report of any size.
  process.stdout.write(text);
  process.stdout.write('\n');
}

export function printResult({ format }: ResultFlags, { json, lines }: Rendered): void {
  print(format === 'json' ? JSON.stringify(json, null, 2) : lines.join('\n'));
}

/** For what the output's format has no room for, or what must reach a job's log while the output goes to a file. */
export function printAside(lines: readonly string[]): void {
  for (const line of lines) process.stderr.write(`secretgate: ${line}\n`);
}
