export interface ResultFlags {
  readonly format: 'text' | 'json';
}

export function printResult({ format }: ResultFlags, result: object, lines: readonly string[]): void {
  process.stdout.write(`${format === 'json' ? JSON.stringify(result, null, 2) : lines.join('\n')}\n`);
}

/** Rows of cells, aligned. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, index) =>
    rows.reduce((widest, row) => Math.max(widest, row[index]?.length ?? 0), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, index) => cell.padEnd(widths[index] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

export const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

/** Nothing, if there are no lines. */
export function titled(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : ['', title, ...indented(lines)];
}
