import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { must, run, scratch } from './processes.ts';
import { ROOT } from './programs.ts';
import { BINARY } from './secretgate.ts';

/** The `sh` and `console` blocks of a page. One that follows `<!-- not run: WHY -->` is left out. */
export function blocksOf(page) {
  const blocks = readFileSync(join(ROOT, page), 'utf8').matchAll(
    /(<!-- not run: .+ -->\s*)?^ *```(sh|console)\n([^]*?)```/gm,
  );
  return [...blocks]
    .filter(([, skipped]) => !skipped)
    .map(([, , kind, text]) => {
      const lines = text.replaceAll('\\\n', '').split('\n');
      if (kind === 'sh') return { script: text, shown: [] };
      return {
        script: lines
          .filter((line) => line.startsWith('$ '))
          .map((line) => `${line.slice(2)} || true`)
          .join('\n'),
        shown: lines.filter((line) => !line.startsWith('$ ') && line !== '...' && line !== ''),
      };
    });
}

const withoutTimes = (text) => text.replace(/\d{4}-\d\d-\d\d(?:T[\d:]+Z)?/g, 'TIME').replace(/\s+/g, ' ');

/** Runs a page's commands in one shell, as its reader would. Each must succeed, or print what the page shows. */
export async function followPage(page, { cwd = scratch(), env = {}, before = {} } = {}) {
  const blocks = blocksOf(page);
  const bin = scratch({ secretgate: `#!/bin/sh\nexec '${process.execPath}' '${BINARY}' "$@"\n` });
  chmodSync(join(bin, 'secretgate'), 0o755);
  const waitFor = (script) =>
    Object.entries(before).flatMap(([text, prelude]) => (script.includes(text) ? [prelude] : []));
  const script = blocks
    .flatMap((block) => [...waitFor(block.script), block.script, 'echo "=== end of block"'])
    .join('\n');
  const { stdout } = await must(
    run('bash', ['-eo', 'pipefail', '-c', `exec 2>&1\n${script}`], {
      cwd,
      env: { PATH: `${bin}:${process.env.PATH}`, ...env },
    }),
  );
  const outputs = stdout.split('=== end of block');
  expect(blocks).not.toEqual([]);
  for (const [index, { shown }] of blocks.entries())
    for (const part of shown.flatMap((line) => line.split('...')))
      expect(withoutTimes(outputs[index])).toContain(withoutTimes(part).trim());
  return stdout;
}
