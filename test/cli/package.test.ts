import { cpSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { request } from '../harness/http.ts';
import { must, run, scratch, start } from '../harness/processes.ts';
import { recorded } from '../harness/reviews.ts';
import { listening } from '../harness/secretgate.ts';

let clone;
beforeAll(async () => {
  clone = scratch();
  const { stdout } = await must(run('git', ['ls-files', '--cached', '--others', '--exclude-standard']));
  for (const file of stdout.trim().split('\n'))
    if (statSync(file, { throwIfNoEntry: false })) cpSync(file, join(clone, file));
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'Copy']])
    await must(run('git', args, { cwd: clone }));
});

async function tarball() {
  await must(run('npm', ['ci', '--prefer-offline'], { cwd: clone }));
  // As pre-commit does it, so nothing but the name may be printed.
  return join(clone, (await must(run('npm', ['pack'], { cwd: clone }))).stdout.trim());
}

test.each([
  ['npm pack', tarball],
  ['a git URL', async () => `git+file://${clone}`],
])('installed from %s, it serves with a certificate made on the spot', { timeout: 400_000 }, async (_, source) => {
  const cwd = scratch({ 'package.json': {} });
  await must(run('npm', ['install', '--prefer-offline', await source()], { cwd }));
  const server = await listening(
    start(join(cwd, 'node_modules/.bin/secretgate'), ['serve', '--port=0', '--metrics-port=0'], { cwd }),
  );
  try {
    const ca = join(cwd, 'certs/ca.crt');
    const { body } = await request(`${server.url}/validate`, {
      ca: readFileSync(ca),
      body: recorded('argocd-string-data'),
    });
    expect(body.response.status.code).toBe(403);
    expect(statSync(join(dirname(ca), 'tls.key')).mode & 0o077).toBe(0);
  } finally {
    await server.stop();
  }
});
