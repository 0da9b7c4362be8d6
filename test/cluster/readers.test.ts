import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { CANARY, leaksIn, objectOf, secret, workload } from '../harness/manifests.ts';
import { must } from '../harness/processes.ts';
import { secretgate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

const RBAC = 'rbac.authorization.k8s.io';
const CORE = '/api/v1/namespaces/shop';
const DB = `${CORE}/secrets/db`;
const rule = (verbs, resource, group = '', resourceNames = undefined) => ({
  apiGroups: [group],
  resources: [resource],
  verbs: verbs.split(' '),
  resourceNames,
});
const pod = { containers: [{ name: 'a', image: 'a' }] };
const reading = { name: 'reading', image: 'a', envFrom: [{ secretRef: { name: 'db' } }] };
const STRATEGIC = { 'content-type': 'application/strategic-merge-patch+json' };

onCluster('each way that --who-can lists', () => {
  let cluster;
  const whoCan = (...flags) =>
    must(secretgate(['audit', '--who-can', 'shop/db', '--kubeconfig', cluster.kubeconfig, ...flags]));
  const rbac = (kind, namespace, name, fields) => objectOf(`${RBAC}/v1`, kind, namespace, name, fields);
  const binding = (namespace, name, subject, role = name) =>
    rbac(namespace ? 'RoleBinding' : 'ClusterRoleBinding', namespace, name, {
      subjects: [subject],
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
    });
  let users = 0;

  /** A new user with these rules. Returns the ways that are listed for it, and a way to call as it. */
  async function userWith(rules, namespace) {
    const name = `user-${++users}`;
    await cluster.put(
      rbac('ClusterRole', undefined, name, { rules }),
      binding(namespace, name, { kind: 'User', name }),
    );
    const { grants } = JSON.parse((await whoCan('--format=json')).stdout);
    const call = (method, path, body, headers) => cluster.api(method, path, body, { as: name, headers });
    expect((await call('GET', DB)).status).toBe(403);
    return { name, call, ways: grants.find(({ subject }) => subject.name === name)?.ways };
  }
  const showsValue = ({ text }) => leaksIn(text).length > 0;

  beforeAll(async () => {
    cluster = await startControlPlane({ apiServerFlags: { 'authorization-mode': 'Node,RBAC' } });
    for (const name of ['shop', 'backup', 'actors']) await cluster.namespace(name);
    await cluster.put(
      secret('shop', 'db', { data: { password: CANARY } }),
      workload('Deployment', pod),
      workload('Pod', pod),
      objectOf('v1', 'ServiceAccount', 'backup', 'reader'),
      objectOf('v1', 'ServiceAccount', 'backup', 'harmless'),
      rbac('ClusterRole', undefined, 'reader', { rules: [rule('get', 'secrets')] }),
      binding('shop', 'reader', { kind: 'ServiceAccount', namespace: 'backup', name: 'reader' }),
      rbac('ClusterRole', undefined, 'starter', { rules: [rule('create', 'pods')] }),
      binding('shop', 'starter', { kind: 'ServiceAccount', namespace: 'backup', name: 'starter' }),
      rbac('ClusterRole', undefined, 'lister', { rules: [rule('list', 'secrets')] }),
      binding('shop', 'lister', { kind: 'User', name: 'lister' }),
      objectOf('v1', 'Node', undefined, 'worker'),
      workload('Pod', { containers: [reading], nodeName: 'worker' }, { name: 'scheduled' }),
    );
  });
  afterAll(() => cluster?.stop());

  const identity = (mode, resource, ...names) => rule(`impersonate:${mode}`, resource, 'authentication.k8s.io', names);
  const acts = (mode, verb, resource) => rule(`impersonate-on:${mode}:${verb}`, resource);
  const account = (name) => [
    identity('serviceaccount', 'serviceaccounts', name),
    `system:serviceaccount:backup:${name}`,
  ];
  const node = (mode) => [identity(mode, 'nodes'), 'system:node:worker'];
  const developer = [identity('user-info', 'users', 'lister'), 'lister'];
  const AS_READER = ['constrained impersonation of ServiceAccount backup/reader'];
  test.each([
    [account('reader'), acts('serviceaccount', 'get', 'secrets'), AS_READER],
    [account('reader'), acts('serviceaccount', 'get', 'configmaps')],
    // Whether the reader has that right too is not compared.
    [account('reader'), acts('serviceaccount', 'create', 'pods'), AS_READER, false],
    [account('reader'), acts('user-info', 'get', 'secrets')],
    [account('harmless'), acts('serviceaccount', 'get', 'secrets')],
    [
      account('starter'),
      acts('serviceaccount', 'create', 'pods'),
      ['constrained impersonation of ServiceAccount backup/starter'],
    ],
    [developer, acts('user-info', 'list', 'secrets'), ['constrained impersonation of User lister']],
    [node('arbitrary-node'), acts('arbitrary-node', 'get', 'secrets'), ['impersonate a node']],
    [node('associated-node'), acts('associated-node', 'get', 'secrets'), ['impersonate a node']],
    [node('associated-node'), acts('associated-node', 'get', 'pods')],
  ])(
    'constrained impersonation by %j, and by %j in another binding, is listed as %j',
    async ([who, as], what, listed, works = listed !== undefined) => {
      const name = `actor-${++users}`;
      const subject = { kind: 'ServiceAccount', namespace: 'actors', name };
      async function waysAfter(namespace, role, granted) {
        await cluster.put(
          rbac('ClusterRole', undefined, role, { rules: [granted] }),
          binding(namespace, role, subject),
        );
        return JSON.parse((await whoCan('--format=json')).stdout).grants.find((grant) => grant.subject.name === name)
          ?.ways;
      }
      await cluster.put(objectOf('v1', 'ServiceAccount', 'actors', name));
      expect([await waysAfter(undefined, name, who), await waysAfter('shop', `${name}-acts`, what)]).toEqual([
        undefined,
        listed,
      ]);

      const spec = { boundObjectRef: { apiVersion: 'v1', kind: 'Node', name: 'worker' } };
      const { body } = await cluster.api('POST', `/api/v1/namespaces/actors/serviceaccounts/${name}/token`, { spec });
      const options = { as, headers: { authorization: `Bearer ${body.status.token}` } };
      const answers = await Promise.all([
        cluster.api('GET', DB, undefined, options),
        cluster.api('GET', `${CORE}/secrets`, undefined, options),
        cluster.api(
          'POST',
          `${CORE}/pods?dryRun=All`,
          { metadata: { name }, spec: { containers: [reading] } },
          options,
        ),
      ]);
      // These verbs came with Kubernetes 1.36. An older API server stores them, and lets nobody impersonate with them.
      const hasVerbs = Number.parseInt((await cluster.api('GET', '/version')).body.minor) >= 36;
      expect(answers.some(({ status }) => status < 300)).toBe(hasVerbs && works);
    },
  );

  test('a group of accounts is listed if one of its members has the second right', async () => {
    const group = { kind: 'Group', name: 'system:serviceaccounts:split' };
    await cluster.put(
      rbac('ClusterRole', undefined, 'split', { rules: [account('reader')[0]] }),
      binding(undefined, 'split', group),
      rbac('ClusterRole', undefined, 'split-acts', { rules: [acts('serviceaccount', 'get', 'secrets')] }),
      binding('shop', 'split-acts', { kind: 'ServiceAccount', namespace: 'split', name: 'one' }),
    );
    const { grants } = JSON.parse((await whoCan('--format=json', '--all')).stdout);
    expect(grants.find(({ subject }) => subject.name === group.name)?.ways).toEqual(AS_READER);
  });

  test.each([
    ['patch', 'PATCH', DB, {}, true],
    ['deletecollection', 'DELETE', `${CORE}/secrets?dryRun=All`, undefined, true],
    ['delete', 'DELETE', `${DB}?dryRun=All&propagationPolicy=Orphan`, undefined, true],
    ['update', 'PUT', `${DB}?dryRun=All`, { metadata: { name: 'db' } }, false],
    ['create', 'POST', `${CORE}/secrets?dryRun=All`, { metadata: { name: 'db' } }, false],
  ])('%s on Secrets is listed exactly if it returns the value', async (verb, method, path, body, reads) => {
    const { call, ways } = await userWith([rule(verb, 'secrets')], 'shop');
    expect([showsValue(await call(method, path, body)), ways]).toEqual([reads, reads ? [verb] : undefined]);
  });

  test.each([
    [
      'edit named deployments',
      rule('patch', 'deployments', 'apps', ['web']),
      '/apis/apps/v1/namespaces/shop/deployments/web',
      { template: { spec: { containers: [reading] } } },
    ],
    [
      'ephemeral containers',
      rule('patch', 'pods/ephemeralcontainers'),
      `${CORE}/pods/web/ephemeralcontainers`,
      { ephemeralContainers: [reading] },
    ],
  ])('%s: a container that reads the Secret can be added', async (way, granted, path, spec) => {
    const { call, ways } = await userWith([granted], 'shop');
    expect([(await call('PATCH', path, { spec }, STRATEGIC)).text, ways]).toEqual([
      expect.stringContaining('"secretRef"'),
      [way],
    ]);
  });

  // Without a node, a request gets as far as looking for one.
  test.each([
    [
      'attach',
      rule('create', 'pods/attach'),
      'shop',
      `${CORE}/pods/web/attach?stdout=true&container=a`,
      'does not have a host assigned',
    ],
    ['nodes/proxy', rule('create', 'nodes/proxy'), undefined, '/api/v1/nodes/none/proxy/run/shop/web/a', 'not found'],
  ])('%s is authorized', async (way, granted, namespace, path, words) => {
    const { call, ways } = await userWith([granted], namespace);
    expect([(await call('POST', path, {})).text, ways]).toEqual([expect.stringContaining(words), [way]]);
  });

  const readWith = (token) => cluster.api('GET', DB, undefined, { headers: { authorization: `Bearer ${token}` } });

  test.each([
    ['reader', ['create a token for ServiceAccount backup/reader']],
    ['harmless', undefined],
  ])('a token for the account %s, in another namespace', async (account, expected) => {
    const { call, ways } = await userWith([rule('create', 'serviceaccounts/token', '', [account])], 'backup');
    const { body } = await call('POST', `/api/v1/namespaces/backup/serviceaccounts/${account}/token`, { spec: {} });
    expect([showsValue(await readWith(body.status.token)), ways]).toEqual([expected !== undefined, expected]);
  });

  test('impersonation, also of someone who can only impersonate a reader', async () => {
    const { name, ways } = await userWith([rule('impersonate', 'serviceaccounts', '', ['reader'])], 'backup');
    expect(ways).toEqual(['impersonate ServiceAccount backup/reader']);
    expect((await userWith([rule('impersonate', 'users', '', [name])])).ways).toEqual([`impersonate User ${name}`]);

    await cluster.put(binding('backup', 'harmless', { kind: 'ServiceAccount', name: 'harmless' }, name));
    const token = (await must(cluster.kubectl(['create', 'token', 'harmless', '-n', 'backup']))).stdout.trim();
    const options = { as: 'system:serviceaccount:backup:reader', headers: { authorization: `Bearer ${token}` } };
    await expect.poll(async () => showsValue(await cluster.api('GET', DB, undefined, options))).toBe(true);
  });

  test("running a Pod as a reader's account", async () => {
    const { call, ways } = await userWith([rule('create', 'pods')], 'backup');
    const { status } = await call('POST', '/api/v1/namespaces/backup/pods', {
      metadata: { name: 'a' },
      spec: { ...pod, serviceAccountName: 'reader' },
    });
    expect([status, ways]).toEqual([201, ['run a Pod as ServiceAccount backup/reader']]);
  });

  test('bind, which is no way without the right to make a binding', async () => {
    const bind = rule('bind', 'clusterroles', RBAC, ['reader']);
    expect((await userWith([bind], 'shop')).ways).toBeUndefined();
    const { name, call, ways } = await userWith([bind, rule('create', 'rolebindings', RBAC)], 'shop');
    await call(
      'POST',
      `/apis/${RBAC}/v1/namespaces/shop/rolebindings`,
      binding('shop', 'mine', { kind: 'User', name }, 'reader'),
    );
    await expect.poll(async () => showsValue(await call('GET', DB))).toBe(true);
    expect(ways).toEqual(['bind']);
  });

  test('escalate', async () => {
    const { name, call, ways } = await userWith([rule('escalate patch', 'clusterroles', RBAC)]);
    await call('PATCH', `/apis/${RBAC}/v1/clusterroles/${name}`, { rules: [rule('get', 'secrets')] });
    await expect.poll(async () => showsValue(await call('GET', DB))).toBe(true);
    expect(ways).toEqual(['escalate']);
  });

  test("direct readers come first, and Kubernetes' own accounts share a line unless asked for", async () => {
    const { stdout } = await whoCan();
    expect(stdout).toMatch(
      /Directly\n[^]*backup\/reader: get\n[^]*By way of[^]*: attach\n[^]*And \d+ of Kubernetes' own accounts/,
    );
    expect(stdout).not.toContain('garbage-collector');
    expect((await whoCan('--all')).stdout).toContain('ServiceAccount kube-system/generic-garbage-collector: get');
  });

  test('with the rights that it has always needed, it passes and says what it leaves out', async () => {
    const list = (...resources) => ({ rules: resources.map((resource) => rule('list', resource, RBAC)) });
    const account = { kind: 'ServiceAccount', namespace: 'backup', name: 'harmless' };
    await cluster.put(
      rbac('ClusterRole', undefined, 'wide', list('clusterroles', 'clusterrolebindings')),
      rbac('ClusterRole', undefined, 'near', list('roles', 'rolebindings')),
      binding(undefined, 'wide', account),
      binding('shop', 'near', account),
    );
    expect((await whoCan('--kubeconfig', await cluster.kubeconfigOf('backup', 'harmless'))).stdout).toContain(
      'other namespaces may not be listed',
    );
  });
});
