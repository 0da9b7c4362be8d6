import { afterAll, beforeAll, expect, test } from 'vitest';
import { clientCertificates } from '../harness/client-certificates.ts';
import { startControlPlane } from '../harness/control-plane.ts';
import { forSecrets, IDENTITY, keyed, showsKey } from '../harness/encryption.ts';
import { request } from '../harness/http.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, leaksIn, secret, token, tracking } from '../harness/manifests.ts';
import { must } from '../harness/processes.ts';
import { installRelease } from '../harness/release.ts';
import { secretgate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

const [key1, key2, key3] = [keyed('aescbc', 'key1'), keyed('aesgcm', 'key2'), keyed('secretbox', 'key3')];
const stringData = { password: CANARY };

onCluster('a key rotation, with etcd behind mutual TLS and the webhook enforcing', () => {
  let cluster, release, tls, original, total, current;

  async function command(...args) {
    const result = await secretgate(['encryption', ...args], { env: { KUBECONFIG: cluster.kubeconfig } });
    expect([showsKey(result.output), leaksIn(result.output)]).toEqual([false, []]);
    return result;
  }
  const etcdFlags = () => ['--etcd', cluster.etcd.url, '--cacert', tls.files.etcd.ca, '--prefix=/custom'];
  const status = (...flags) =>
    command('status', ...etcdFlags(), '--cert', tls.files.etcd.cert, '--key', tls.files.etcd.key, ...flags);
  const rewrite = (...flags) => command('rewrite', '--yes', '--rate=500', ...flags);
  const load = async (file) =>
    expect(await cluster.restartApiServer({ 'encryption-provider-config': (current = file) })).toBe(true);
  async function step(...providers) {
    const file = forSecrets(...providers);
    await must(command('check', file, '--previous', current));
    await load(file);
  }

  /** Straight from etcd, not through the product. */
  async function storedBytes() {
    const body = { key: btoa('/custom/secrets/'), range_end: btoa('/custom/secrets0') };
    const answer = await request(`${cluster.etcd.url}/v3/kv/range`, { body, ca: tls.ca, ...tls.pairs.etcd });
    return answer.body.kvs.map(({ value }) => atob(value));
  }
  async function expectAllStoredAs(prefix) {
    const values = await storedBytes();
    expect(values.map((value) => value.slice(0, prefix.length))).toEqual(Array(total).fill(prefix));
    expect(values.some((value) => value.includes(CANARY))).toBe(prefix === 'k8s\0');
  }
  const contents = async () =>
    (await cluster.api('GET', '/api/v1/namespaces/shop/secrets')).body.items.map((item) => ({
      ...item,
      metadata: { ...item.metadata, resourceVersion: '' },
    }));

  beforeAll(async () => {
    tls = await clientCertificates('etcd');
    cluster = await startControlPlane({ etcdTls: tls.files.etcd, apiServerFlags: { 'etcd-prefix': '/custom' } });
    await cluster.namespace('shop');
    const offenders = [
      secret('shop', 'from-git', { stringData, annotations: tracking('shop', 'from-git') }),
      secret('shop', 'frozen', { stringData, immutable: true, labels: { 'secretgate/protected': 'true' } }),
      token('shop', 'robot'),
    ];
    for (const manifest of offenders) await must(cluster.apply(WRITERS.argo, manifest));
    for (let index = 0; index < 110; index++)
      await cluster.api('POST', '/api/v1/namespaces/default/secrets', secret('default', `s${index}`, { stringData }));
    release = await installRelease(cluster);
    await release.startReplica();
    await release.settled();
    [original, total] = [await contents(), (await storedBytes()).length];
  });
  afterAll(() => Promise.all([release?.stopAll(), cluster?.stop()]));

  test('status needs the client certificate and the right prefix, and finds everything plain', async () => {
    expect(await command('status', ...etcdFlags())).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('check --etcd, --cacert, --cert and --key'),
    });
    expect(await status('--prefix=/registry')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('found no Secret'),
    });
    expect((await must(status())).stdout).toMatch(new RegExp(`${total} {2}identity \\(plain\\)\nBackups`));
    await expectAllStoredAs('k8s\0');
  });

  test('a rewrite before the configuration is loaded says what that may mean', async () => {
    expect((await must(rewrite())).stdout).toMatch(new RegExp(`0 rewritten, ${total} already current[^]*never loaded`));
  });

  test('plain to key1: loading it encrypts nothing, a dry run changes nothing, and the rewrite does it all', async () => {
    current = forSecrets(IDENTITY, key1);
    await step(key1, IDENTITY);
    expect((await must(rewrite('--dry-run'))).stdout).toContain(`${total} would be rewritten`);
    await expectAllStoredAs('k8s\0');
    expect((await status('--config', forSecrets(key1))).status).toBe(1);

    expect((await must(rewrite())).stdout).toContain(`${total} rewritten, 0 already current`);
    await expectAllStoredAs('k8s:enc:aescbc:v1:key1:');
    await must(status('--config', forSecrets(key1)));
    await step(key1, key2);
  });

  test('removing key1 too early is refused by status and, done anyway, breaks reads', async () => {
    await step(key2, key1);
    await must(rewrite('-n', 'default'));
    const refusal = await status('--config', forSecrets(key2), '--format=json');
    expect([refusal.status, JSON.parse(refusal.stdout).unreadable]).toEqual([
      1,
      expect.arrayContaining(['shop/frozen']),
    ]);
    expect(JSON.parse(refusal.stdout).unreadable).toHaveLength(total - 110);

    const safe = current;
    await load(forSecrets(key2));
    expect((await cluster.api('GET', '/api/v1/namespaces/shop/secrets/frozen')).status).toBe(500);
    expect((await cluster.api('GET', '/api/v1/namespaces/default/secrets/s1')).status).toBe(200);
    await load(safe);
  });

  test('key1 to key2: a second run finishes what the first began', async () => {
    expect((await must(rewrite())).stdout).toContain(`${total - 110} rewritten, 110 already current`);
    await expectAllStoredAs('k8s:enc:aesgcm:v1:key2:');
    await must(status('--config', forSecrets(key2)));
    await step(key2, key3);
  });

  test('key2 to key3 loses no concurrent edit', async () => {
    await step(key3, key2);
    let [running, edits] = [true, 0];
    const editor = (async () => {
      for (; running; edits++)
        await cluster.api('PATCH', `/api/v1/namespaces/default/secrets/s${edits % 20}`, {
          stringData: { [`edit${edits}`]: 'x' },
        });
    })();
    await must(rewrite()).finally(() => (running = false));
    await editor;
    const { items } = (await cluster.api('GET', '/api/v1/namespaces/default/secrets')).body;
    expect([edits > 0, items.flatMap(({ data }) => Object.keys(data)).length]).toEqual([true, 110 + edits]);
    await expectAllStoredAs('k8s:enc:secretbox:v1:key3:');
    await must(status('--config', forSecrets(key3)));
  });

  test('the right name with other bytes cannot read them', async () => {
    expect((await status('--config', forSecrets(keyed('secretbox', 'key3=other')))).stdout).toContain(
      `would lose ${total} Secrets`,
    );
  });

  test('through it all, the Secrets did not change and the webhook still enforces', async () => {
    expect(await contents()).toEqual(original);
    await release.settled();
  });

  test('a Secret left behind by a namespace that was forced away is not passed over in silence', async () => {
    await cluster.api('DELETE', '/api/v1/namespaces/shop');
    const { body } = await cluster.api('GET', '/api/v1/namespaces/shop');
    await cluster.api('PUT', '/api/v1/namespaces/shop/finalize', { ...body, spec: { finalizers: [] } });
    expect(await rewrite()).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('?/frozen: it is in a namespace that no longer exists'),
    });
  });
});
