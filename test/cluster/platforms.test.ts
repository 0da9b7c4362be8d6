// Managed platforms cannot run here. What each does to the release is done by hand, on a real API server.
import { once } from 'node:events';
import { createServer } from 'node:https';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { objectOf, secret } from '../harness/manifests.ts';
import { must } from '../harness/processes.ts';
import { installRelease, NAMESPACE } from '../harness/release.ts';
import { certificate, secretgate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

const CONFIGURATIONS = ['validating', 'mutating'].map(
  (kind) => `/apis/admissionregistration.k8s.io/v1/${kind}webhookconfigurations/secretgate`,
);
const notIn = (key, ...values) => ({ key, operator: 'NotIn', values });
const CHOSEN = { matchExpressions: [notIn('kubernetes.io/metadata.name', 'apart')] };

onCluster('the chart on a platform', () => {
  let cluster, release;
  async function install(values) {
    release = await installRelease(cluster, values);
    await release.startReplica();
    await release.settled();
  }
  const report = async () => (await release.doctor()).stdout;
  const slice = (name, addressType, ...endpoints) =>
    objectOf('discovery.k8s.io/v1', 'EndpointSlice', NAMESPACE, name, {
      metadata: { labels: { 'kubernetes.io/service-name': 'secretgate' } },
      addressType,
      ports: [{ name: 'https', port: 10250 }],
      endpoints,
    });

  /** AKS's admissions enforcer. */
  async function enforce() {
    for (const path of CONFIGURATIONS) {
      const { body } = await cluster.api('GET', path);
      if (body.metadata.annotations['admissions.enforcer/disabled'] === 'true') continue;
      for (const { namespaceSelector: selector } of body.webhooks)
        selector.matchExpressions = [
          ...(selector.matchExpressions ?? []),
          notIn('kubernetes.azure.com/managedby', 'aks'),
        ];
      expect((await cluster.api('PUT', `${path}?fieldManager=admissionsenforcer`, body)).status).toBe(200);
    }
  }

  beforeAll(async () => {
    cluster = await startControlPlane();
    await cluster.namespace('apart');
    await must(cluster.kubectl(['label', 'namespace', 'kube-system', 'kubernetes.azure.com/managedby=aks']));
    await cluster.put(secret('kube-system', 'sealed-secrets-key', { data: { 'tls.key': 'a' } }));
  });
  afterEach(async () => {
    await release.stopAll();
    await release.helm('uninstall', 'secretgate');
    await must(cluster.kubectl(['delete', 'endpointslices', '--all', '-n', NAMESPACE]));
  });
  afterAll(() => cluster?.stop());

  test('on AKS, doctor and explain say what is left out, and what still protects it', async () => {
    await install({ namespaceSelector: CHOSEN });
    await enforce();
    const said = await report();
    expect(said).toMatch(
      /warn +namespaces: an edit .* leaves out namespace "kube-system". .* it keeps protected Secrets/,
    );
    expect(said).toMatch(
      /ok +namespaces: the chart's .* leaves out namespace "apart". .* nothing keeps a protected Secret/,
    );
    const key = ['kube-system/sealed-secrets-key', '--kubeconfig', cluster.kubeconfig];
    expect((await secretgate(['explain', ...key])).stdout).toContain('The deletion policy would refuse it');
    const deleted = await cluster.kubectl([
      'delete',
      'secret',
      'sealed-secrets-key',
      '-n=kube-system',
      '--dry-run=server',
    ]);
    expect(deleted.stderr).toContain('ValidatingAdmissionPolicy');
  });

  test('on AKS in warn mode, doctor does not say that a sealing key is kept', async () => {
    await install({ policy: { namespaceModes: [{ namespaces: ['kube-*'], mode: 'warn' }] } });
    await enforce();
    expect(await report()).toMatch(/warn +namespaces: .*"kube-system". .* nothing keeps a protected Secret/);
    await must(cluster.kubectl(['delete', 'secret', 'sealed-secrets-key', '-n=kube-system', '--dry-run=server']));
  });

  test.each([{ namespaceSelector: CHOSEN }, {}])('on AKS with %j, the annotation ends the edits', async (chosen) => {
    await install(chosen);
    await enforce();
    const isServerSide = (await must(cluster.helm(['version', '--short']))).stdout.startsWith('v4');
    if (isServerSide && chosen.namespaceSelector)
      await expect(release.upgrade(chosen)).rejects.toThrow('admissionsenforcer');
    const values = { ...chosen, webhookAnnotations: { 'admissions.enforcer/disabled': 'true' } };
    for (const path of CONFIGURATIONS) await cluster.api('DELETE', path);
    await release.upgrade(values);
    await enforce();
    await release.upgrade(values);
    await release.settled();
    expect(await report()).not.toContain('kube-system');
    await expect(release.upgrade({ webhookAnnotations: { 'secretgate/entries': '' } })).rejects.toThrow('may not set');
  });

  test("on EKS Fargate, doctor names the kubelet's port", async () => {
    await install();
    await release.stopAll();
    const node = 'fargate-ip-10-0-0-1.ec2.internal';
    await cluster.put(slice('a', 'FQDN', { addresses: ['a.invalid'], nodeName: node }));
    const kubelet = createServer(await certificate([node])).listen(release.ports.service.port, release.clusterIP);
    await once(kubelet, 'listening');
    const said = await report().finally(() => kubelet.close());
    expect(said).toMatch(/fail +endpoints: a replica runs on EKS Fargate.*\n.*such as 10260/);
    expect(said).toMatch(/fail +canary: .* a Fargate kubelet answers/);
  });

  test('with two address families, one Pod is one endpoint', async () => {
    await install();
    const pod = (address) => ({ addresses: [address], targetRef: { kind: 'Pod', name: 'one' } });
    await cluster.put(slice('four', 'IPv4', pod('192.0.2.1')), slice('six', 'IPv6', pod('2001:db8::1')));
    expect(await report()).toMatch(/warn +endpoints: .* 1 ready endpoint,/);
  });

  test.each([
    [{ namespaces: [NAMESPACE] }, 'with a replica up'],
    [{ names: ['*'] }, 'with none'],
  ])('with %j protected, the first uninstall succeeds %s', async (covered, when) => {
    await install({ policy: { protectedSecrets: [covered] } });
    await cluster.put(secret(NAMESPACE, 'not-its-own', { data: { a: 'b' } }));
    if (when === 'with none') await release.stopAll();
    const refused = await cluster.kubectl(['delete', 'secret', 'not-its-own', '-n', NAMESPACE]);
    expect(refused.stderr).toContain('[protected-secret]');
    await must(release.helm('uninstall', 'secretgate'));
    expect((await cluster.kubectl(['get', 'secrets', '-n', NAMESPACE, '-o=name'])).stdout).toBe('secret/not-its-own\n');
  });
});
