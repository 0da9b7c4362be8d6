export interface ResultFlags {
  readonly format: 'text' | 'json';
}

export function printResult({ format }: ResultFlags, result: object, lines: readonly string[]): void {
  process.stdout.write(`${format === 'json' ? JSON.stringify(result, null, 2) : lines.join('\n')}\n`);
}
