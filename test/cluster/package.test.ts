import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { startControlPlane } from '../harness/control-plane.ts';
import { fakeServer, request } from '../harness/http.ts';
import { CANARY, secret } from '../harness/manifests.ts';
import { must, run, scratch, start, until } from '../harness/processes.ts';
import { HOOK_TOOLS, provide, ROOT, SCANNER } from '../harness/programs.ts';
import { installRelease } from '../harness/release.ts';
import { recorded } from '../harness/reviews.ts';
import { kubeconfigFor, listening } from '../harness/secretgate.ts';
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

  async function expectServing(cwd) {
    const program = join(cwd, 'node_modules/.bin/secretgate');
    const server = await listening(start(program, ['serve', '--port=0', '--metrics-port=0'], { cwd }));
    onTestFinished(() => server.stop());
    const { body } = await request(`${server.url}/validate`, {
      ca: readFileSync(join(cwd, 'certs/ca.crt')),
      body: recorded('argocd-string-data'),
    });
    expect(body.response.status.code).toBe(403);
    expect(statSync(join(cwd, 'certs/tls.key')).mode & 0o077).toBe(0);
  }

  test('a git URL installs locally and serves, and what is packed of it is small and has its licences', async () => {
    const [first, second] = [scratch({ 'package.json': '{}' }), scratch({ 'package.json': '{}' })];
    await sh(`npm install 'git+file://${source}'`, first);
    await expectWorking(join(first, 'node_modules/.bin/secretgate'));
    await expectServing(first);
    await sh(`tar czf packed.tgz -C '${first}/node_modules' secretgate && npm install ./packed.tgz`, second);
    await expectWorking(join(second, 'node_modules/.bin/secretgate'));
    expect(Number.parseInt((await sh('du -sk node_modules', second)).stdout)).toBeLessThan(10_000);
    expect(readFileSync(join(second, 'node_modules/secretgate/dist/THIRD-PARTY-LICENSES.txt'), 'utf8')).toMatch(
      /^pino \d/m,
    );
    // It was built in another folder, at another time.
    const list = 'dist/secretgate.cdx.json';
    expect(readFileSync(join(second, 'node_modules/secretgate', list), 'utf8')).toBe(
      readFileSync(join(ROOT, list), 'utf8'),
    );
  });

  test('the packed package serves, syft sees the libraries, and a logged error names its source', async () => {
    provide(SCANNER);
    const cwd = scratch({ 'package.json': {} });
    // As pre-commit does it, so nothing but the name may be printed.
    const packed = (await sh(`npm pack --pack-destination '${cwd}'`, source)).stdout.trim();
    await sh(`tar xf '${packed}' && npm install './${packed}'`, cwd);
    await expectServing(cwd);

    const scan = ['scan', 'dir:package', '--select-catalogers', '+sbom-cataloger', '--output', 'syft-json'];
    const { stdout } = await must(run('syft', scan, { cwd, env: { SYFT_CHECK_FOR_APP_UPDATE: 'false', HOME: cwd } }));
    const locked = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8')).packages;
    const { artifacts } = JSON.parse(stdout);
    for (const name of ['express', '@kubernetes/client-node', 'pino', 'jsonpatch', 'prom-client', 'zod']) {
      const { version } = locked[`node_modules/${name}`];
      const purl = `pkg:npm/${name.replace('@', '%40')}@${version}`;
      expect(artifacts).toContainEqual(expect.objectContaining({ name, version, purl, type: 'npm' }));
    }

    const api = await fakeServer(() => ({ status: 403 }));
    const serve = [
      'serve',
      '--port=0',
      '--metrics-port=0',
      '--policy-config-map=a/b',
      '--kubeconfig',
      kubeconfigFor(api.url),
    ];
    const webhook = await listening(start(process.execPath, ['package/dist/secretgate.js', ...serve], { cwd }));
    onTestFinished(() => webhook.stop().then(() => api.stop()));
    const { error } = await until('an error', () => webhook.logs().find((line) => line.error));
    expect(error.at[0]).toMatch(/^src\/cluster\/client\.ts:\d+:\d+$/);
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

  test('the packaged chart installs, and points at the image that it was packaged for', async () => {
    const [folder, cluster] = [scratch(), await startControlPlane()];
    await must(run(join(ROOT, 'scripts/package-chart.sh'), ['example.com/team/gate', folder]));
    const release = await installRelease(cluster, {}, { chart: join(folder, `secretgate-${manifest.version}.tgz`) });
    await release.startReplica();
    await release.settled();
    expect((await release.doctor()).status).toBe(0);
    expect(release.replicas[0].pod.containers[0].image).toBe(`example.com/team/gate:${manifest.version}`);
    await release.stopAll().then(() => cluster.stop());
  });
});
