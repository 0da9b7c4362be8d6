import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { leaksIn } from './manifests.ts';
import { must, run, scratch } from './processes.ts';
import { secretgate } from './secretgate.ts';

export const manifest = (name, values) =>
  `apiVersion: v1\nkind: Secret\nmetadata:\n  name: ${name}\nstringData:\n${Object.entries(values)
    .map(([key, value]) => `  ${key}: ${value}\n`)
    .join('')}`;
const IDENTITY = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];

/** A new Git repository. A file given as null is removed. */
export async function repository() {
  const cwd = scratch();
  const git = async (...args) => (await must(run('git', [...IDENTITY, ...args], { cwd }))).stdout.trim();
  await git('init', '-b', 'main');
  function write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      if (content === null) rmSync(join(cwd, name));
      else
        writeFileSync(
          join(cwd, name),
          typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
        );
    }
  }
  return {
    cwd,
    git,
    write,
    async commit(files) {
      write(files);
      await git('add', '--all', '--force');
      await git('commit', '-m', 'Change');
      return git('rev-parse', 'HEAD');
    },
    async check(...flags) {
      const result = await secretgate(['check', '--format=json', ...flags], { cwd });
      expect(leaksIn(result.output)).toEqual([]);
      const report = result.stdout && JSON.parse(result.stdout);
      return { ...result, ...report, found: report.findings?.map(({ file, keys }) => `${file} ${keys}`) };
    },
  };
}
