import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { startControlPlane } from '../harness/control-plane.ts';
import { CANARY, secret } from '../harness/manifests.ts';
import { must, run, scratch } from '../harness/processes.ts';
import { HOOK_TOOLS, provide, ROOT } from '../harness/programs.ts';
import { CHART, installRelease } from '../harness/release.ts';
import { onCluster } from '../harness/suite.ts';

const env = { HOME: process.env.HOME, npm_config_prefer_offline: 'true', npm_config_audit: 'false' };
const sh = (script, cwd) => must(run('sh', ['-ec', script], { cwd, env }));
const COMMIT = 'git init -q . && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm test';
const BAD = { 'db.yaml': secret('shop', 'db', { stringData: { password: CANARY } }) };

onCluster('outside the checkout', { timeout: 400_000 }, () => {
  let source;
  beforeAll(async () => {
    source = scratch();
    await sh(
      `git ls-files -coz --exclude-standard | tar c --null --ignore-failed-read -T - | tar x -C '${source}'; cd '${source}'; ${COMMIT}`,
      ROOT,
    );
  });
  async function expectWorking(program) {
    expect((await must(run(program, ['--version']))).stdout.trim()).toBe(manifest.version);
    expect(await run(program, ['check'], { cwd: scratch(BAD) })).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('gitops-string-data'),
    });
  }

  test('a git URL installs locally, and what is packed of it is small and has its licences', async () => {
    const [first, second] = [scratch({ 'package.json': '{}' }), scratch({ 'package.json': '{}' })];
    await sh(`npm install 'git+file://${source}'`, first);
    await expectWorking(join(first, 'node_modules/.bin/secretgate'));
    await sh(`tar czf packed.tgz -C '${first}/node_modules' secretgate && npm install ./packed.tgz`, second);
    await expectWorking(join(second, 'node_modules/.bin/secretgate'));
    expect(Number.parseInt((await sh('du -sk node_modules', second)).stdout)).toBeLessThan(10_000);
    expect(readFileSync(join(second, 'node_modules/secretgate/dist/THIRD-PARTY-LICENSES.txt'), 'utf8')).toMatch(
      /^pino \d/m,
    );
  });

  test('a git URL installs globally', async () => {
    const prefix = scratch();
    await sh(`npm install --global --install-links --prefix '${prefix}' 'git+file://${source}'`, scratch());
    await expectWorking(join(prefix, 'bin/secretgate'));
  });

  test('the real pre-commit runs the hook', async () => {
    provide(HOOK_TOOLS);
    const cwd = scratch(BAD);
    await sh(COMMIT, cwd);
    const result = await run('pre-commit', ['try-repo', source, '--all-files'], {
      cwd,
      env: { ...env, PRE_COMMIT_HOME: scratch() },
    });
    expect(result).toMatchObject({ status: 1, stdout: expect.stringContaining('gitops-string-data') });
  });

  test('the packaged chart installs', async () => {
    const [folder, cluster] = [scratch(), await startControlPlane()];
    await must(run('helm', ['package', CHART, '-d', folder]));
    const release = await installRelease(cluster, {}, { chart: join(folder, `secretgate-${manifest.version}.tgz`) });
    await release.startReplica();
    await release.settled();
    expect((await release.doctor()).status).toBe(0);
    await release.stopAll().then(() => cluster.stop());
  });
});
