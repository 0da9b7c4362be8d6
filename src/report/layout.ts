/** A command's result, for `--format json` and for a terminal. */
export interface Rendered {
  readonly json: object;
  readonly lines: readonly string[];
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

/** A title above some lines, or nothing if there are no lines. */
export function titled(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : ['', title, ...indented(lines)];
}

export const MAX_NAMED = 8;

/** Each once, and of many only the first. */
export function listed(titles: readonly string[], separator = ', '): string {
  const all = [...new Set(titles)];
  return (
    all.slice(0, MAX_NAMED).join(separator) + (all.length > MAX_NAMED ? ` and ${all.length - MAX_NAMED} more` : '')
  );
}
