import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, fluxLabels, kustomization, objectOf, secret, SOPS, token } from '../harness/manifests.ts';
import { must, scratchFile, until } from '../harness/processes.ts';
import { installRelease } from '../harness/release.ts';
import { secretgate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';
import { verdictOf } from './verdict-table.ts';

const { argo, flux, impersonated } = WRITERS;
const operator = {
  user: 'system:serviceaccount:flux-system:flux-operator',
  manager: 'flux-operator',
  serverSide: true,
};
const data = { password: CANARY };

onCluster('as the GitOps tools really write', () => {
  let cluster, release;
  beforeAll(async () => {
    cluster = await startControlPlane({ controllers: true });
    await cluster.prepare();
    await cluster.put(
      objectOf('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding', undefined, 'accounts', {
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
        subjects: [
          { kind: 'Group', name: 'system:serviceaccounts:flux-system' },
          { kind: 'Group', name: 'system:serviceaccounts:fleet' },
        ],
      }),
    );
    release = await installRelease(cluster, {
      policy: {
        rules: { 'last-applied-values': 'ignore' },
        namespaceModes: [{ namespaces: ['lenient'], mode: 'warn' }],
      },
    });
    await release.startReplica();
    await release.settled();
    const from = (kind) => ({ postBuild: { substitute: { a: 'b' }, substituteFrom: [{ kind, name: 'vars' }] } });
    await cluster.put(
      kustomization('default', 'secret', from('Secret')),
      kustomization('default', 'map', from('ConfigMap')),
      kustomization('default', 'sops', SOPS),
      kustomization('default', 'both', { ...SOPS, ...from('Secret') }),
    );
  });
  afterAll(async () => {
    await release?.stopAll();
    await cluster?.stop();
  });
  const tried = (writer, fields, name = 'db') =>
    cluster.apply(writer, secret('default', name, { data, ...fields }), '--dry-run=server');
  const off = (what) => ({ [`kustomize.toolkit.fluxcd.io/${what}`]: 'disabled' });
  const [PASSES, DENIED] = ['allow gitops-inline-data', 'deny gitops-untraced-value'];

  test.each([
    ['secret', {}, PASSES],
    ['map', {}, DENIED],
    ['sops', off('decrypt'), DENIED],
    ['secret', off('substitute'), DENIED],
    ['both', off('decrypt'), PASSES],
  ])('the Kustomization %s with a Secret annotated %j: %s', async (name, annotations, verdict) =>
    expect(verdictOf(await tried(flux, { labels: fluxLabels('default', name), annotations }))).toBe(verdict),
  );

  test("a ResourceSet is named, and only the operator's copies pass", async () => {
    const labels = {
      'resourceset.fluxcd.controlplane.io/name': 'apps',
      'resourceset.fluxcd.controlplane.io/namespace': 'default',
    };
    const annotations = { 'fluxcd.controlplane.io/copyFrom': 'flux-system/db' };
    expect((await tried(operator, { labels })).stderr).toMatch(/Flux ResourceSet "default\/apps".*copyFrom/);
    expect([
      verdictOf(await tried(operator, { labels, annotations })),
      verdictOf(await tried(flux, { labels, annotations })),
    ]).toEqual(['allow', DENIED]);
  });

  test("Argo CD's own label names the app, and a variable left in a URL is seen", async () => {
    const labels = { 'argocd.argoproj.io/instance': 'shop', 'app.kubernetes.io/instance': 'release' };
    expect((await tried(argo, { labels, stringData: { a: 'b' } })).stderr).toContain('app "shop"');
    for (const url of ['postgres://app:${PASSWORD}@db/shop', 'Server=db;Password=${PASSWORD};'])
      expect(verdictOf(await tried(argo, { data: { url } }))).toContain('unresolved-placeholder');
    expect(verdictOf(await tried(argo, { data: { script: 'echo ${HOME}' } }))).not.toContain('unresolved-placeholder');
  });

  test('a token that Kubernetes has invalidated is called dead, and a try is noticed', async () => {
    await cluster.namespace('lenient');
    const account = objectOf('v1', 'ServiceAccount', 'lenient', 'robot', { secrets: [{ name: 'old' }] });
    await cluster.put(
      account,
      token('lenient', 'old', 'robot', { labels: { 'kubernetes.io/legacy-token-invalid-since': '2026-01-01' } }),
    );
    const said = async () =>
      (await secretgate(['audit', '--namespace=lenient', '--kubeconfig', cluster.kubeconfig])).stdout;
    expect(await said()).toMatch(/dead legacy token.*Nothing has tried it/);
    const value = await until('the token', async () => (await cluster.get('secret', 'lenient', 'old')).data?.token);
    expect((await cluster.kubectl(['get', 'pods', '--token', atob(value)])).stderr).toContain('logged in');
    await expect.poll(said).toContain('Something still tries it');
  });

  const bySelf = (user, agent, object, method = 'POST') =>
    cluster.api(
      method,
      `/api/v1/namespaces/default/secrets${method === 'PUT' ? `/${object.metadata.name}` : ''}`,
      object,
      { as: user, headers: { 'user-agent': `${agent}/v1` } },
    );

  test('a derived field manager is recognised by the filter, the webhook and audit', async () => {
    const replace = (password, method) =>
      bySelf(
        impersonated.user,
        'argocd-application-controller',
        secret('default', 'replaced', { stringData: { password } }),
        method,
      );
    expect((await replace(CANARY)).headers.warning).toContain('gitops-inline-data');
    expect((await replace('second', 'PUT')).headers.warning).toContain('gitops-inline-data');
    const strict = scratchFile({ rules: { 'gitops-inline-data': 'deny' } });
    expect(
      (await secretgate(['audit', '--namespace=default', '--policy', strict, '--kubeconfig', cluster.kubeconfig]))
        .stdout,
    ).toMatch(/default\/replaced.*a forced replace deletes it first/);
    expect(
      (await bySelf(impersonated.user, 'operator', secret('default', 'replaced', { data }), 'PUT')).headers.warning,
    ).toBeUndefined();
  });

  test("Fleet's agent stores its own credential, also while no replica is up", async () => {
    await release.upgrade({ policy: { rules: { 'gitops-inline-data': 'deny' } } });
    await release.settled();
    const store = (name) =>
      bySelf(
        'system:serviceaccount:fleet:fleet-agent',
        'fleetagent',
        secret('default', name, { data: { kubeconfig: CANARY, clusterName: 'a' } }),
      );
    await expect.poll(async () => (await store(`other-${Date.now()}`)).status).toBe(403);
    expect((await store('fleet-agent')).status).toBe(201);
    await must(cluster.kubectl(['delete', 'secret', 'fleet-agent']));
    await release.stopAll();
    expect((await store('fleet-agent')).status).toBe(201);
  });
});
