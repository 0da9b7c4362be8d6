export interface Progress {
  readonly show: (line: string) => void;
  readonly clear: () => void;
}

/** One line on standard error that rewrites itself, and nothing at all unless that is a terminal. */
export function progress(): Progress {
  const show = (line: string): void => {
    if (process.stderr.isTTY)
      process.stderr.write(`\r\x1b[K${line.slice(0, Math.max(process.stderr.columns, 40) - 1)}`);
  };
  return { show, clear: () => show('') };
}
