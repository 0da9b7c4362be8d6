// As k3s names them, within one hour.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { configuration, entry, IDENTITY, keyed, kms, showsKey } from '../harness/encryption.ts';
import { startKms } from '../harness/kms.ts';
import { CANARY, kustomization, leaksIn, objectOf, secret, workload } from '../harness/manifests.ts';
import { must, scratchFile, until } from '../harness/processes.ts';
import { secretgate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

const [FIRST, SECOND] = ['aescbckey-2026-01-15T10:30:00Z', 'aescbckey-2026-01-15T10:45:00Z'];
const [key1, key2] = [keyed('aescbc', `${FIRST}=key1`), keyed('aescbc', `${SECOND}=key2`)];
const NAMED = ['secrets', 'configmaps', '*.apps', 'kustomizations.kustomize.toolkit.fluxcd.io'];
const covering = (resources, ...providers) => scratchFile(configuration(entry(resources, ...providers)));

onCluster('rotating the key of more than Secrets', () => {
  let cluster, plugin, loaded;
  async function command(...args) {
    const result = await secretgate(['encryption', ...args], { env: { KUBECONFIG: cluster.kubeconfig } });
    expect([showsKey(result.output), leaksIn(result.output)]).toEqual([false, []]);
    return result;
  }
  const status = (...flags) => command('status', '--etcd', cluster.etcd.url, ...flags);
  const rewrite = (...flags) => command('rewrite', '--yes', '--rate=2000', ...flags);
  const load = async (file) =>
    expect(await cluster.restartApiServer({ 'encryption-provider-config': (loaded = file) })).toBe(true);
  const namesItsFile = async () => (await cluster.minorVersion()) >= 34;
  const resourcesOf = async (...flags) => JSON.parse((await status('--format=json', ...flags)).stdout).resources;
  const keysIn = (resources) => [...new Set(resources.flatMap(({ stored }) => stored.map(({ key }) => key)))].sort();

  beforeAll(async () => {
    [cluster, plugin] = [await startControlPlane(), await startKms()];
    await cluster.namespace('shop');
    await cluster.put(
      secret('shop', 'db', { data: { password: CANARY } }),
      objectOf('v1', 'ConfigMap', 'shop', 'settings', { data: { password: CANARY } }),
      workload('Deployment', { containers: [{ name: 'a', image: 'a' }] }),
      workload('ReplicationController', { containers: [{ name: 'a', image: 'a' }] }),
      objectOf('networking.k8s.io/v1', 'Ingress', 'shop', 'web', { spec: { rules: [{ host: 'example.com' }] } }),
      objectOf('v1', 'Endpoints', 'shop', 'web'),
      objectOf('v1', 'Node', undefined, 'a'),
      objectOf('v1', 'Event', 'shop', 'a', { involvedObject: { namespace: 'shop' } }),
      kustomization('shop', 'apps'),
    );
  });
  afterAll(() => Promise.all([cluster?.stop(), plugin?.stop()]));

  test('status names each resource as the API server does', async () => {
    const served = (await must(cluster.kubectl(['api-resources', '-o=name']))).stdout.split('\n');
    const names = (await resourcesOf()).map(({ resource }) => resource);
    expect([names.length > 15, names.filter((name) => !served.includes(name))]).toEqual([true, []]);
  });

  test('rewrite refuses while no file is loaded, and while another one is', async () => {
    const file = covering(NAMED, key1, IDENTITY);
    if (!(await namesItsFile())) {
      await load(file);
      expect((await must(rewrite('--config', file))).stdout).toContain('Not proved');
      return;
    }
    expect(await rewrite('--config', file)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('has loaded no EncryptionConfiguration'),
    });
    await load(file);
    expect(await rewrite('--config', covering(NAMED, key2, key1))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('has loaded another file'),
    });
    expect(keysIn((await resourcesOf()).filter(({ resource }) => resource === 'secrets'))).toEqual(['']);
    expect((await must(rewrite('--config', file))).stdout).not.toContain('Not proved');
  });

  test('after a rewrite of Secrets alone, status refuses to drop the key that the others need', async () => {
    await load(covering(NAMED, key2, key1));
    expect((await must(rewrite())).stdout).toContain('This covered Secrets only');
    const refusal = await status('--config', covering(NAMED, key2));
    expect(refusal.status).toBe(1);
    for (const lost of ['configmaps shop/settings', 'deployments.apps shop/web', `${NAMED[3]} shop/apps`])
      expect(refusal.stdout).toContain(lost);
    expect(JSON.parse((await status('--config', covering(NAMED, key2), '--format=json')).stdout)).toMatchObject({
      total: 1,
      unreadable: [],
    });
    expect(keysIn(await resourcesOf())).toEqual(['', FIRST, SECOND]);
  });

  test('after a rewrite with --config, the key can go', async () => {
    expect((await must(rewrite('--config', loaded))).stdout).toContain('deployments.apps: 1 rewritten');
    await must(status('--config', covering(NAMED, key2)));
  });

  test('another API server that this address does not reach is named as not proved', async ({ skip }) => {
    skip(!(await namesItsFile()), 'nothing can be proved of this API server');
    const labels = { 'apiserver.kubernetes.io/identity': 'kube-apiserver', 'kubernetes.io/hostname': 'second' };
    const spec = { renewTime: new Date().toISOString().replace('Z', '000Z'), leaseDurationSeconds: 3600 };
    await cluster.put(
      objectOf('coordination.k8s.io/v1', 'Lease', 'kube-system', 'apiserver-second', { metadata: { labels }, spec }),
    );
    expect((await must(rewrite('--config', loaded, '--dry-run'))).stdout).toMatch(
      /Not proved: .* of 2, this address did not reach host "second"/,
    );
  });

  test('everything moves from local keys to a KMS, and back', async () => {
    const vault = kms({ endpoint: plugin.endpoint });
    const moveTo = async (next, ...old) => {
      await load(covering(['*.*'], next, ...old));
      await until('the provider', async () => (await cluster.api('GET', '/readyz')).status === 200);
      expect((await status('--config', covering(['*.*'], next))).status).toBe(1);
      await must(rewrite('--config', loaded));
      await must(status('--config', covering(['*.*'], next)));
      return keysIn(await resourcesOf());
    };
    expect(await moveTo(vault, key2, IDENTITY)).toEqual(['vault']);
    expect(await moveTo(key1, vault)).toEqual([FIRST]);
    expect(plugin.calls).toEqual(expect.arrayContaining(['Encrypt', 'Decrypt']));

    await load(covering(['*.*'], key1));
    expect((await cluster.get('configmap', 'shop', 'settings')).data.password).toBe(CANARY);
    await must(cluster.kubectl(['get', 'all,kustomizations,events,ingresses,nodes,secrets', '-A']));
  });
});
