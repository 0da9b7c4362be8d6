// What the commands say of the webhook and its policy, beside what the API server then does.

import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, leaksIn, objectOf, secret, tracking, workload } from '../harness/manifests.ts';
import { must, scratchFile } from '../harness/processes.ts';
import { installRelease } from '../harness/release.ts';
import { secretgate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

const rbac = (kind, namespace, name, rest) => objectOf('rbac.authorization.k8s.io/v1', kind, namespace, name, rest);
const PROTECTED = { 'secretgate/protected': 'true' };
const VALUES = {
  namespaceSelector: {
    matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['apart'] }],
  },
  objectSelector: { matchExpressions: [{ key: 'exempt', operator: 'DoesNotExist' }] },
  policy: {
    namespaceModes: [{ namespaces: ['trial'], mode: 'warn' }],
    protectedSecrets: [{ names: ['listed'] }],
    rules: { 'secret-read-access': 'deny', 'malformed-value': 'deny', 'secret-unused': 'ignore' },
    allowlist: [
      { rules: ['protected-secret'], names: ['let-off'], reason: 'Moving' },
      { rules: ['protected-secret'], names: ['backed-up'], users: ['backup'], reason: 'Restores' },
    ],
  },
};
const fromArgo = secret('old', 'synced', { stringData: { password: CANARY }, annotations: tracking('old', 'synced') });
const byHand = secret('old', 'typed', { data: { password: `${CANARY}\n` } });
const role = rbac('Role', 'old', 'reader', { rules: [{ apiGroups: [''], resources: ['secrets'], verbs: ['get'] }] });

onCluster('what the commands say of the webhook', () => {
  let cluster, release, developer, beforeInstalling;
  const ask = async (args, kubeconfig = cluster.kubeconfig) => {
    const result = await secretgate([...args, '--kubeconfig', kubeconfig]);
    expect(leaksIn(result.stdout + result.stderr)).toEqual([]);
    return result;
  };
  const json = async (args, kubeconfig) => JSON.parse((await ask([...args, '--format=json'], kubeconfig)).stdout);
  const stored = (namespace, name, labels) => secret(namespace, name, { labels, data: { password: CANARY } });

  beforeAll(async () => {
    cluster = await startControlPlane();
    await cluster.prepare();
    await Promise.all(['shop', 'trial', 'apart', 'old'].map((name) => cluster.namespace(name)));
    await must(cluster.apply(WRITERS.argo, fromArgo));
    await cluster.put(
      byHand,
      role,
      ...['shop', 'trial', 'apart'].map((namespace) => stored(namespace, 'labelled', PROTECTED)),
      ...['listed', 'plain'].map((name) => stored('shop', name)),
      ...['let-off', 'backed-up'].map((name) => stored('shop', name, PROTECTED)),
      stored('shop', 'left-out', { ...PROTECTED, exempt: 'yes' }),
      objectOf('v1', 'ServiceAccount', 'shop', 'developer'),
      rbac('Role', 'shop', 'developer', { rules: [{ apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list'] }] }),
      rbac('RoleBinding', 'shop', 'developer', {
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'developer' },
        subjects: [{ kind: 'ServiceAccount', namespace: 'shop', name: 'developer' }],
      }),
    );
    developer = await cluster.kubeconfigOf('shop', 'developer');
    beforeInstalling = (await ask(['explain', 'shop/labelled'])).stdout;
    release = await installRelease(cluster, VALUES);
    await release.startReplica();
    await release.settled();
  });
  afterAll(async () => {
    await release?.stopAll();
    await cluster?.stop();
  });

  test('where nothing is installed, explain promises no refusal', () => {
    expect(beforeInstalling).toContain('The webhook would not stop it: it is not installed.');
    expect(beforeInstalling).toMatch(/Protected +meant to be, by the label, but that is not enforced/);
    expect(beforeInstalling).toMatch(/Judged by +the built-in defaults, as secretgate is not installed/);
  });

  test.each([
    ['shop/labelled', 'refused', 'The webhook would refuse it.'],
    ['shop/listed', 'refused', 'The webhook would refuse it.'],
    ['shop/backed-up', 'refused', 'except to the users or groups that an allowlist entry names'],
    ['shop/plain', 'allowed', 'it is not protected'],
    ['shop/let-off', 'allowed', 'an allowlist entry exempts this Secret'],
    ['shop/left-out', 'allowed', 'objectSelector leaves this Secret out'],
    ['apart/labelled', 'allowed', 'namespaceSelector or'],
    ['trial/labelled', 'allowed', 'warn mode'],
  ])('explain says that deleting %s is %s, and the API server agrees', async (name, verdict, words) => {
    const { deletion, policy } = await json(['explain', name]);
    expect(deletion).toMatchObject({ verdict, message: expect.stringContaining(words) });
    expect(policy).toEqual({
      source: 'installed',
      description: 'the installed policy (ConfigMap secretgate/secretgate)',
      doubtful: false,
    });
    const [namespace, secretName] = name.split('/');
    const { status } = await cluster.api('DELETE', `/api/v1/namespaces/${namespace}/secrets/${secretName}?dryRun=All`);
    expect(status).toBe(verdict === 'refused' ? 403 : 200);
  });

  test("a policy from a file is not passed off as the webhook's", async () => {
    const file = scratchFile({ protectedSecrets: [{ names: ['plain'] }] });
    const { stdout } = await ask(['explain', 'shop/plain', '--policy', file]);
    expect(stdout).toContain('Under that policy, the webhook would refuse it.');
    expect(stdout).toContain(`the policy ${file}`);
  });

  test('an account that may not read the policy is not told that a Secret is unprotected', async () => {
    const { stdout } = await ask(['explain', 'shop/listed'], developer);
    expect(stdout).toMatch(/Protected +cannot tell/);
    expect(stdout).toContain('Cannot tell whether the webhook would stop it');
    expect(await json(['explain', 'shop/listed'], developer)).toMatchObject({
      protection: 'unknown',
      deletion: { verdict: 'unknown' },
      policy: { source: 'defaults', doubtful: true },
    });
    const { secrets } = await json(['inventory', '-n', 'shop'], developer);
    expect(Object.fromEntries(secrets.map(({ name, protection }) => [name, protection]))).toMatchObject({
      listed: 'unknown',
      labelled: 'label',
    });
  });

  test.each([
    ...['text', 'json', 'sarif', 'junit', 'github', 'html'].map((format) => `audit --format=${format}`),
    ...['text', 'json', 'csv', 'html'].map((format) => `inventory --format=${format}`),
    'audit --suggest-allowlist',
  ])('%s says which policy it went by, and when it fell back', async (line) => {
    const args = [...line.split(' '), '-n', 'shop'];
    // CSV and a suggestion have no room for it.
    const stream = /csv|suggest/.test(line) ? 'stderr' : 'stdout';
    expect((await ask(args))[stream]).toContain(
      'the installed policy (ConfigMap secretgate/secretgate), as if enforced',
    );
    expect((await ask(args, developer))[stream]).toContain(
      'the built-in defaults, as the installed policy could not be read',
    );
  });

  test('every format counts as refused only what the webhook does refuse', async () => {
    const audit = async (...flags) => (await ask(['audit', '-n', 'old', ...flags])).stdout;
    const { findings, summary } = JSON.parse(await audit('--format=json'));
    const denied = findings.filter(({ action }) => action === 'deny');
    expect(denied.map(({ kind, name, triage }) => `${kind} ${name}: ${triage}`)).toEqual([
      'Secret synced: refused',
      'Secret typed: needs action',
      'Role reader: needs action',
    ]);
    expect([summary.refused, summary.owners.reduce((sum, { refused }) => sum + refused, 0)]).toEqual([1, 1]);
    expect(await audit()).toMatch(/^Enforcing would refuse 1 Secret\n[^]*Needs action[^]*Role old\/reader/);
    expect(await audit('--format=html')).toContain('>Enforcing would refuse 1 Secret, and');

    const again = async (writer, object) =>
      (await cluster.apply(writer, { ...object, metadata: { ...object.metadata, name: 'again' } }, '--dry-run=server'))
        .status;
    expect([
      await again(WRITERS.argo, fromArgo),
      await again(WRITERS.person, byHand),
      await again(WRITERS.person, role),
    ]).toEqual([1, 0, 0]);
  });

  test('explain has a finding that names several Secrets, also if its words leave this one out', async () => {
    const names = ['a', 'b', 'c', 'd', 'e', 'f', 'plain'];
    const envFrom = names.map((name) => ({ secretRef: { name, optional: true } }));
    await cluster.put(
      workload('Deployment', { containers: [{ name: 'app', image: 'app', envFrom }] }, { namespace: 'shop' }),
    );
    expect((await json(['explain', 'shop/plain'])).findings).toMatchObject([
      { rule: 'secret-env', kind: 'Deployment', secrets: names, message: expect.stringContaining('and 2 more') },
    ]);
    expect((await json(['explain', 'shop/listed'])).findings).toEqual([]);
  });

  test('after an edit of the ConfigMap that the API server knows nothing of, explain cannot tell', async () => {
    const data = { 'policy.yaml': 'protectedSecrets: [{ names: [plain] }]' };
    const installed = (await cluster.get('configmap', 'secretgate', 'secretgate')).data;
    await cluster.api('PATCH', '/api/v1/namespaces/secretgate/configmaps/secretgate', { data });
    expect((await json(['explain', 'shop/plain'])).deletion).toMatchObject({
      verdict: 'unknown',
      message: expect.stringContaining('secretgate doctor'),
    });
    expect((await cluster.api('DELETE', '/api/v1/namespaces/shop/secrets/plain?dryRun=All')).status).toBe(200);
    await cluster.api('PATCH', '/api/v1/namespaces/secretgate/configmaps/secretgate', { data: installed });
    await release.settled();
  });

  test('explain and audit sort a finding alike', async () => {
    const triages = ({ findings }) =>
      findings.filter(({ name }) => name === 'synced').map(({ rule, triage }) => [rule, triage]);
    const audited = triages(await json(['audit', '-n', 'old']));
    expect(audited).toContainEqual(['last-applied-values', 'expected']);
    expect(triages(await json(['explain', 'old/synced']))).toEqual(audited);
  });

  test('what the selectors leave out is not said to be refused', async () => {
    await must(cluster.apply(WRITERS.argo, secret('apart', 'synced', { stringData: { password: CANARY } })));
    const { findings, summary } = await json(['audit', '-n', 'apart']);
    expect(summary.refused).toBe(0);
    expect(findings.find(({ rule }) => rule === 'gitops-string-data')).toMatchObject({
      triage: 'needs action',
      message: expect.stringContaining('would not refuse it'),
    });
  });

  test('a malformed object is named, and those after it are still judged', async () => {
    await cluster.namespace('odd');
    await cluster.define('SealedSecret', 'bitnami.com', ['v1alpha1']);
    const sealed = (name, rest) => objectOf('bitnami.com/v1alpha1', 'SealedSecret', 'odd', name, rest);
    const annotations = { 'sealedsecrets.bitnami.com/cluster-wide': 'true' };
    await cluster.put(sealed('a', { status: CANARY }), sealed('b', { metadata: { annotations }, spec: {} }));
    const ownerReferences = Array.from({ length: 10_001 }, (_, uid) => ({
      apiVersion: 'v1',
      kind: 'A',
      name: 'a',
      uid: `${uid}`,
    }));
    const roles = '/apis/rbac.authorization.k8s.io/v1/namespaces/odd/roles';
    await cluster.api('POST', roles, { metadata: { name: 'a', ownerReferences } });
    await cluster.put({ ...role, metadata: { namespace: 'odd', name: 'b' } });
    const { status, stdout } = await ask(['audit', '-n', 'odd', '--format=json']);
    const { findings, notChecked } = JSON.parse(stdout);
    expect([status, notChecked.map(({ resource }) => resource).sort()]).toEqual([
      2,
      ['roles odd/a', 'sealedsecrets odd/a'],
    ]);
    expect(findings.map(({ rule, name }) => `${rule} ${name}`)).toEqual(
      expect.arrayContaining(['sealed-secret-scope b', 'secret-read-access b']),
    );
    const readers = await json(['audit', '--who-can', 'shop/plain']);
    expect(readers.notChecked.map(({ resource }) => resource)).toEqual(['roles odd/a']);
    expect(readers.grants.map(({ subject }) => subject.name)).toContain('developer');
    await cluster.api('DELETE', `${roles}/a`);
  });

  test.each(['labelled', 'listed'])(
    'with the webhook switched off, explain says that %s is still kept',
    async (name) => {
      await cluster.kubectl(['delete', 'validatingwebhookconfiguration,mutatingwebhookconfiguration', 'secretgate']);
      expect((await ask(['explain', `shop/${name}`])).stdout).toMatch(
        /Protected +yes[^]*The deletion policy would refuse it/,
      );
      expect((await cluster.kubectl(['delete', 'secret', name, '-n', 'shop'])).stderr).toContain('[protected-secret]');
    },
  );
});
