import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect } from 'vitest';
import { must, run, scratch, scratchFile } from './processes.ts';
import { ROOT } from './programs.ts';
import { BINARY } from './secretgate.ts';

/** A command of a `console` block must exit with 0, unless it ends in a comment such as `# exits with 1`. */
function withStatusChecked(line) {
  const [, command, expected = 0] = /^(.*?)(?: +# exits with (\d+))?$/.exec(line);
  return `status=0; ${command} || status=$?
    [ $status = ${expected} ] || { echo "The page says that this exits with ${expected}, but it exited with $status."; exit 1; }`;
}

/** The `sh` and `console` blocks of a page. One that follows `<!-- not run: WHY -->` is left out. */
export function blocksOf(page) {
  const blocks = readFileSync(resolve(ROOT, page), 'utf8').matchAll(
    /(<!-- not run: .+ -->\s*)?^ *```(sh|console)\n([^]*?)```/gm,
  );
  return [...blocks]
    .filter(([, skipped]) => !skipped)
    .map(([, , kind, text]) => {
      const lines = text
        .replaceAll('\\\n', '')
        .split('\n')
        .map((line) => line.trim());
      if (kind === 'sh') return { script: text, shown: [] };
      return {
        script: lines
          .filter((line) => line.startsWith('$ '))
          .map((line) => withStatusChecked(line.slice(2)))
          .join('\n'),
        shown: lines.filter((line) => !line.startsWith('$ ') && line !== '...' && line !== ''),
      };
    });
}

const withoutTimes = (text) => text.replace(/\d{4}-\d\d-\d\d(?:T[\d:]+Z)?/g, 'TIME').replace(/\s+/g, ' ');

/**
 * Runs a page's commands as its reader would. Each must exit, and print, as the page shows. `before` has what the
 * reader does in between, under some text of the block that comes next. `replace` puts in this machine's addresses.
 */
export async function followPage(page, { cwd = scratch(), env = {}, functions = '', before = {}, replace = {} } = {}) {
  const blocks = blocksOf(page);
  expect(blocks).not.toEqual([]);
  const bin = scratch({ secretgate: `#!/bin/sh\nexec '${process.execPath}' '${BINARY}' "$@"\n` });
  chmodSync(join(bin, 'secretgate'), 0o755);
  const variables = scratchFile('');
  const outputs = [];
  for (const { script, shown } of blocks) {
    for (const [text, step] of Object.entries(before)) if (script.includes(text)) await step();
    const commands = Object.entries(replace).reduce((text, pair) => text.replaceAll(...pair), script);
    const lines = ['exec 2>&1', `source '${variables}'`, functions, 'set -a', commands, `export -p > '${variables}'`];
    const { stdout } = await must(
      run('bash', ['-eo', 'pipefail', '-c', lines.join('\n')], {
        cwd,
        env: { PATH: `${bin}:${process.env.PATH}`, ...env },
      }),
    );
    for (const part of shown.flatMap((line) => line.split('...')))
      expect(withoutTimes(stdout), `${page}: ${script}`).toContain(withoutTimes(part).trim());
    outputs.push(stdout);
  }
  return outputs.join('');
}

/** A clone's folder in which Helm manages this release. No Pod becomes ready without a node, so --wait asks `doctor`. */
export function besideRelease(cluster, release, files) {
  const cwd = scratch(files);
  symlinkSync(join(ROOT, 'charts'), join(cwd, 'charts'));
  const functions = `helm() {
    if [ "$1" = upgrade ]; then command helm \${@/--wait/} -f '${scratchFile(release.ports)}'; else command helm "$@"; fi
    while [[ "$*" = *--wait* ]] && ! secretgate doctor >/dev/null; do [ $SECONDS -lt 90 ]; done
  }`;
  return { cwd, functions, env: { KUBECONFIG: cluster.kubeconfig } };
}
