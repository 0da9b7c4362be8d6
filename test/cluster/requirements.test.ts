import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { externalSecret } from '../harness/audit.ts';
import { startControlPlane } from '../harness/control-plane.ts';
import { following } from '../harness/following.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, leaksIn, secret, tracking } from '../harness/manifests.ts';
import { besideRelease, followPage } from '../harness/manual.ts';
import { must, scratch, scratchFile, until } from '../harness/processes.ts';
import { installRelease } from '../harness/release.ts';
import { secretgate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

const { argo, externalSecrets, person } = WRITERS;

onCluster('requirements', () => {
  let cluster, release, tools;
  const required = { ...externalSecret(), metadata: { namespace: 'prod-shop', name: 'db' } };
  const sync = (password) =>
    tools.apply(externalSecrets.manager, 'prod-shop', 'db', { data: { username: 'shop', password } });
  const asPerson = (...args) => cluster.kubectl([...args, '-n', 'prod-shop', '--as', person.user]);

  beforeAll(async () => {
    cluster = await startControlPlane();
    tools = following(cluster);
    await cluster.define('ExternalSecret', 'external-secrets.io');
    for (const name of ['prod-shop', 'dev']) await cluster.namespace(name);
    await cluster.put(required, { ...required, metadata: { namespace: 'prod-shop', name: 'cache' } });
    await sync('first');
    await tools.apply('externalsecrets.external-secrets.io/cache', 'prod-shop', 'cache');
    await must(asPerson('create', 'secret', 'generic', 'legacy', `--from-literal=password=${CANARY}`));
    release = await installRelease(cluster);
    await release.startReplica();
  });
  afterAll(() => Promise.all([release?.stopAll(), cluster?.stop()]));

  test("the manual answers the auditor's question", async () => {
    const rotate = () =>
      must(
        cluster.apply(
          { ...externalSecrets, serverSide: true },
          secret('prod-shop', 'db', { data: { username: 'shop', password: CANARY } }),
        ),
      );
    const [, values] = /```yaml\n([^]*?)```/.exec(readFileSync('docs/requirements.md', 'utf8'));
    const output = await followPage('docs/requirements.md', {
      ...besideRelease(cluster, release, { 'my-values.yaml': values }),
      before: { 'secretgate inventory -n': rotate },
    });
    expect(leaksIn(output)).toEqual([]);
  });

  test("a person cannot change a value of the vault's, and can change its labels", async () => {
    expect((await asPerson('patch', 'secret', 'db', '-p', '{"stringData":{"password":"mine"}}')).stderr).toContain(
      '[required-origin]',
    );
    await must(asPerson('label', 'secret', 'db', 'tier=db'));
    await must(asPerson('create', 'secret', 'generic', 'stub'));
  });

  test('a pipeline is refused with kubectl and with Helm, whose records pass', async () => {
    const chart = scratch({
      'Chart.yaml': { apiVersion: 'v2', name: 'app', version: '1.0.0' },
      'templates/secret.yaml': secret(undefined, 'app', { data: { password: CANARY } }),
    });
    const { user } = WRITERS.impersonated;
    expect((await cluster.helm(['install', 'app', chart, '-n', 'prod-shop', '--kube-as-user', user])).stderr).toContain(
      'Helm writes key "password"',
    );
    expect(await cluster.get('secret', 'prod-shop', 'sh.helm.release.v1.app.v1')).toBeDefined();
    expect((await cluster.apply({ user }, secret('prod-shop', 'app', { data: { a: 'b' } }))).stderr).toContain(
      '[required-origin]',
    );
  });

  test('a pipeline that gives kubectl a field manager of its own passes, and its Secret is not met', async () => {
    const pipeline = { user: WRITERS.impersonated.user, manager: 'pipeline', serverSide: true };
    await must(cluster.apply(pipeline, secret('prod-shop', 'piped', { data: { password: CANARY } })));
    expect((await tools.json('explain', 'prod-shop/piped')).requirements.standing).toBe('not met');
  });

  test('the on-call group gets through, on record, and the audit then shows the edit', async () => {
    await must(asPerson('patch', 'secret', 'db', '-p', '{"stringData":{"password":"mine"}}', '--as-group=oncall'));
    const events = ['get', 'events', '--field-selector=reason=SecretAllowlisted'];
    await expect.poll(async () => (await asPerson(...events)).stdout).toContain('required-origin');
    const { findings } = await tools.json('audit', '-n', 'prod-shop');
    expect(findings.find(({ rule }) => rule === 'edited-by-hand')).toMatchObject({ name: 'db', keys: ['password'] });
    expect((await tools.json('explain', 'prod-shop/db')).requirements.standing).toBe('not met');
  });

  test('a forced apply of an immutable Secret deletes nothing', async () => {
    const frozen = (password) => secret('prod-shop', 'frozen-v1', { immutable: true, data: { password } });
    await must(cluster.apply(externalSecrets, frozen('first')));
    expect((await cluster.apply(person, frozen('second'), '--force')).stderr).toContain('[required-origin]');
    expect((await cluster.get('secret', 'prod-shop', 'frozen-v1')).data).toEqual(frozen('first').data);
  });

  test('filling an empty stub proves no more than creating it', async () => {
    await must(cluster.apply(externalSecrets, secret('prod-shop', 'stub', { data: { password: CANARY } })));
    expect((await tools.json('explain', 'prod-shop/stub')).requirements.reason).toContain(
      'no change of key "password" is recorded',
    );
  });

  test('a renamed key is no rotation, and its next change is', async () => {
    const standingWith = async (data) => {
      await must(cluster.apply({ ...externalSecrets, serverSide: true }, secret('prod-shop', 'cache', { data })));
      return (await tools.json('explain', 'prod-shop/cache')).requirements.reason;
    };
    expect(await standingWith({ DB_PASSWORD: CANARY })).toMatch(/no change of keys? "DB_PASSWORD"/);
    expect(await standingWith({ DB_PASSWORD: 'rotated' })).not.toContain('DB_PASSWORD');
  });

  test('it fails open', async () => {
    await release.stopAll();
    await must(asPerson('create', 'secret', 'generic', 'unjudged', '--from-literal=a=b'));
  });

  test('a suggested allowlist serves the audit and check, in one values file', async () => {
    await release.uninstall();
    const manifest = secret('dev', 'db', {
      stringData: { password: CANARY },
      data: { token: CANARY },
      annotations: tracking('dev', 'db'),
    });
    await until('the webhook to go', () => must(cluster.apply(argo, manifest)));
    const audit = (policy, ...flags) =>
      tools.ask(['audit', '-n', 'dev', '--format=json', '--policy', scratchFile({ policy }), ...flags]);
    const policy = { level: 'strict', ...(await audit({ level: 'strict' }, '--suggest-allowlist')).json };
    expect((await audit(policy)).status).toBe(0);
    const check = async (files) =>
      (
        await secretgate(['check', '--policy=values.yaml', 'apps'], {
          cwd: scratch({ 'values.yaml': { policy }, ...files }),
        })
      ).status;
    expect(await check({ 'apps/db.yaml': manifest })).toBe(0);
    expect(await check({ 'apps/db.yaml': { ...manifest, metadata: { namespace: 'other', name: 'db' } } })).toBe(1);
  });
});
