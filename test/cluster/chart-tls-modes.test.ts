import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { request } from '../harness/http.ts';
import { secret } from '../harness/manifests.ts';
import { must, scratch, scratchFile } from '../harness/processes.ts';
import { installRelease, NAMESPACE } from '../harness/release.ts';
import { certificate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';
import { clientCertificates } from '../harness/client-certificates.ts';
import { TABLE_POLICY, verdictTable } from './verdict-table.ts';
import { join } from 'node:path';

const HOST = `secretgate.${NAMESPACE}.svc`;

onCluster('the chart', () => {
  let cluster, release, clients;
  beforeAll(async () => {
    clients = await clientCertificates('kube-apiserver', 'system:node:a');
    const { cert, key } = clients.files['kube-apiserver'];
    const users = [{ name: '*', user: { 'client-certificate': cert, 'client-key': key } }];
    const configuration = {
      apiVersion: 'apiserver.config.k8s.io/v1',
      kind: 'WebhookAdmissionConfiguration',
      kubeConfigFile: join(scratch({ config: { apiVersion: 'v1', kind: 'Config', users } }), 'config'),
    };
    const plugins = ['ValidatingAdmissionWebhook', 'MutatingAdmissionWebhook'].map((name) => ({ name, configuration }));
    const admission = scratchFile({
      apiVersion: 'apiserver.config.k8s.io/v1',
      kind: 'AdmissionConfiguration',
      plugins,
    });
    cluster = await startControlPlane({
      controllers: true,
      apiServerFlags: { 'admission-control-config-file': admission },
    });
    for (const kind of ['Certificate', 'Issuer']) await cluster.define(kind, 'cert-manager.io');
  });
  afterAll(() => cluster?.stop());

  const store = (name, { cert, key }) =>
    cluster.put(secret(NAMESPACE, name, { type: 'kubernetes.io/tls', data: { 'tls.crt': cert, 'tls.key': key } }));
  const call = (options) =>
    request(`https://${release.clusterIP}:${release.ports.service.port}/validate`, {
      body: {},
      agent: false,
      servername: HOST,
      ...options,
    });

  function installed(prepare) {
    beforeAll(async () => {
      await prepare();
      await Promise.all([release.startReplica(), release.startReplica()]);
      await release.settled();
    });
    afterAll(() => release.uninstall());
    verdictTable(() => cluster);
  }

  describe('with a self-managed certificate', () => {
    installed(async () => (release = await installRelease(cluster, { policy: TABLE_POLICY })));
  });

  describe('with cert-manager, whose part the test plays', () => {
    let issued, secretName;
    installed(async () => {
      release = await installRelease(cluster, { policy: TABLE_POLICY, tls: { mode: 'cert-manager' } });
      for (const kind of ['validating', 'mutating']) {
        const { metadata, webhooks } = await cluster.get(`${kind}webhookconfiguration`, 'default', 'secretgate');
        const { spec } = await cluster.get(
          'certificates.cert-manager.io',
          ...metadata.annotations['cert-manager.io/inject-ca-from'].split('/'),
        );
        expect(await cluster.get(spec.issuerRef.kind, NAMESPACE, spec.issuerRef.name)).toBeDefined();
        issued ??= await certificate(spec.dnsNames);
        await store((secretName = spec.secretName), issued);
        const patch = { webhooks: webhooks.map(({ name }) => ({ name, clientConfig: { caBundle: btoa(issued.ca) } })) };
        await must(
          cluster.kubectl(['patch', `${kind}webhookconfiguration`, 'secretgate', '-p', JSON.stringify(patch)]),
        );
      }
    });

    test('a renewed certificate is served without a restart', async () => {
      const renewed = await certificate([HOST], { authority: issued.authority });
      await store(secretName, renewed);
      await release.syncVolumes();
      await expect.poll(() => release.metric('certificate_reloads_total', 'success')).toBe(2);
      expect(renewed.cert.replaceAll('\n', '')).toContain(
        (await call({ ca: issued.ca })).certificate.raw.toString('base64'),
      );
      await must(release.doctor());
    });
  });

  describe('with an existing certificate and mutual TLS', () => {
    let own;
    installed(async () => {
      own = await certificate([HOST]);
      const mutual = { enabled: true, clientCA: clients.ca, clientNames: ['kube-apiserver'] };
      release = await installRelease(cluster, {
        policy: TABLE_POLICY,
        tls: { mode: 'existing', existing: { secretName: 'own', caBundle: own.ca }, mutual },
      });
      await store('own', own);
    });

    test("only the API server's client certificate is admitted, and the probes need none", async () => {
      expect((await call({ ca: own.ca, ...clients.pairs['kube-apiserver'] })).status).toBe(400);
      const forged = (await clientCertificates('kube-apiserver')).pairs['kube-apiserver'];
      for (const pair of [{}, clients.pairs['system:node:a'], forged])
        await expect(call({ ca: own.ca, ...pair })).rejects.toThrow();
      expect((await release.replicas[0].get('/readyz')).status).toBe(200);
    });

    test('its account may touch no Secret and no webhook configuration', async () => {
      const { stdout } = await cluster.kubectl([
        'auth',
        'can-i',
        '--list',
        '-n',
        NAMESPACE,
        '--as',
        `system:serviceaccount:${NAMESPACE}:secretgate`,
      ]);
      expect(stdout).toMatch(/^events /m);
      expect(stdout).not.toMatch(/^secrets |webhookconfigurations/m);
    });
  });
});
