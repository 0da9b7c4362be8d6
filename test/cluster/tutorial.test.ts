import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { clientCertificates } from '../harness/client-certificates.ts';
import { startControlPlane } from '../harness/control-plane.ts';
import { forSecrets, keyed } from '../harness/encryption.ts';
import { CANARY, objectOf, secret } from '../harness/manifests.ts';
import { besideRelease, followPage } from '../harness/manual.ts';
import { must, run, scratch } from '../harness/processes.ts';
import { installRelease, NAMESPACE } from '../harness/release.ts';
import { certificate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

const RBAC = 'rbac.authorization.k8s.io';

/** A ClusterRole with these rules, and its binding to one subject. */
const granted = (namespace, role, binding, subject, ...rules) => [
  objectOf(`${RBAC}/v1`, 'ClusterRole', undefined, role, { rules }),
  objectOf(`${RBAC}/v1`, namespace ? 'RoleBinding' : 'ClusterRoleBinding', namespace, binding, {
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
    subjects: [subject],
  }),
];

onCluster('the manual', () => {
  const providers = {
    current: keyed('secretbox', 'key1'),
    step1: keyed('secretbox', 'key1', 'key2'),
    step2: keyed('secretbox', 'key2', 'key1'),
    step3: keyed('secretbox', 'key2'),
  };
  const files = Object.fromEntries(Object.entries(providers).map(([name, provider]) => [name, forSecrets(provider)]));
  let cluster, release, etcd;
  beforeAll(async () => {
    etcd = (await clientCertificates('etcd')).files.etcd;
    cluster = await startControlPlane({
      etcdTls: etcd,
      apiServerFlags: { 'encryption-provider-config': files.current },
    });
  });
  afterAll(() => Promise.all([release?.stopAll(), cluster?.stop()]));

  async function auditPage(env) {
    await cluster.put(
      secret(await cluster.namespace('shop'), 'db', { data: { password: CANARY } }),
      ...granted(
        undefined,
        'oncall',
        'oncall',
        { kind: 'User', name: 'oncall' },
        { apiGroups: [''], resources: ['secrets'], verbs: ['get', 'list', 'watch'] },
        { apiGroups: [''], resources: ['pods/exec'], verbs: ['create'] },
      ),
      ...granted(
        'shop',
        'deployer',
        'deployers',
        { kind: 'ServiceAccount', namespace: 'ci', name: 'deployer' },
        { apiGroups: ['apps'], resources: ['deployments'], verbs: ['create'] },
      ),
    );
    await followPage('docs/audit.md', { env });
  }

  async function certificatesPage(place) {
    const { cert, key, ca } = await certificate([`secretgate.${NAMESPACE}.svc`]);
    for (const [name, text] of Object.entries({ 'tls.crt': cert, 'tls.key': key, 'ca.crt': ca }))
      writeFileSync(join(place.cwd, name), text);
    const isHelm3 = (await cluster.helm(['version', '--short'])).stdout.startsWith('v3');
    const replace = isHelm3 ? { '--force-conflicts': '' } : {};
    await followPage('docs/certificates.md', {
      ...place,
      replace,
      before: { 'tls.mode=existing': () => release.stopAll() },
    });
    await release.startReplica();
    await release.settled();
  }

  test('the tutorial goes from an empty cluster to enforcing, and the other pages follow', async () => {
    await Promise.all([
      cluster.define('Report', 'openreports.io', ['v1alpha1']),
      cluster.define('ClusterReport', 'openreports.io', ['v1alpha1'], 'Cluster'),
    ]);
    release = await installRelease(cluster, { policy: { mode: 'warn' } });
    await release.startReplica();
    const place = besideRelease(cluster, release);
    async function otherPages() {
      await followPage('docs/teams.md', place);
      await auditPage(place.env);
      await followPage('docs/operations.md', place);
      await certificatesPage(place);
    }
    expect(await followPage('docs/install.md', { ...place, before: { 'helm uninstall': otherPages } })).toContain(
      'Help: https://wiki.example.com/secrets',
    );
    expect(await cluster.get('deployment', NAMESPACE, 'secretgate')).toBeUndefined();
  });

  test('the runbook rotates an encryption key, and loses nothing', async () => {
    await cluster.put(secret('default', 'kept', { data: { password: CANARY } }));
    const cwd = scratch();
    const names = { 'ca.crt': etcd.ca, 'client.crt': etcd.cert, 'client.key': etcd.key };
    for (const [name, file] of Object.entries(files)) names[`${name}.yaml`] = file;
    for (const [name, file] of Object.entries(names)) symlinkSync(file, join(cwd, name));
    const load = async (step) =>
      expect(await cluster.restartApiServer({ 'encryption-provider-config': files[step] })).toBe(true);
    await followPage('docs/encryption.md', {
      cwd,
      env: { KUBECONFIG: cluster.kubeconfig },
      replace: { 'https://127.0.0.1:2379': cluster.etcd.url },
      before: { 'check step2.yaml': () => load('step1'), 'encryption rewrite': () => load('step2') },
    });
    await load('step3');
    expect((await cluster.get('secret', 'default', 'kept')).data).toEqual({ password: btoa(CANARY) });
  });

  test('check is turned on in a repository', async () => {
    const cwd = scratch({
      'apps/shop/db.yaml': `apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n  namespace: shop\nstringData:\n  password: ${CANARY}\n`,
      'charts/shop/Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '1.0.0' },
      'charts/shop/templates/settings.yaml': objectOf('v1', 'ConfigMap', undefined, '{{ .Release.Name }}'),
      'prod.yaml': {},
    });
    const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
    for (const line of ['init', 'add .', 'commit -m first', 'update-ref refs/remotes/origin/main HEAD'])
      await must(run('git', [...author, ...line.split(' ')], { cwd }));
    await followPage('docs/check.md', { cwd });
    await followPage('docs/policy.md');
  });
});
