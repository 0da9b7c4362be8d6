import { load } from 'js-yaml';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { checked } from '../harness/check.ts';
import { startControlPlane } from '../harness/control-plane.ts';
import { WRITERS } from '../harness/kubectl.ts';
import {
  CANARY,
  fluxLabels,
  kustomization,
  leaksIn,
  objectOf,
  ownerReference,
  secret,
  SOPS,
  token,
  tracking,
  workload,
} from '../harness/manifests.ts';
import { must, scratch, scratchFile, until } from '../harness/processes.ts';
import { registerWebhook } from '../harness/register.ts';
import { secretgate, startWebhook } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';
import { verdictOf } from './verdict-table.ts';

const { argo, fleet, flux, helmController, person } = WRITERS;
const values = { password: CANARY };
const tracked = (name, fields) =>
  secret('shop', name, { ...fields, annotations: { ...tracking('shop', name), ...fields.annotations } });
const fromFlux = (name, owner) => secret('shop', name, { data: values, labels: fluxLabels('shop', owner) });

// The writer, the manifest, the verdict, and the verdict of `check` where docs/check.md says that it differs.
const TABLE = [
  [argo, tracked('client-side', { stringData: values }), 'deny gitops-string-data'],
  [{ ...argo, serverSide: true }, tracked('server-side', { stringData: values }), 'deny gitops-string-data'],
  [helmController, secret('shop', 'chart', { stringData: values }), 'deny gitops-string-data'],
  [person, tracked('by-hand', { stringData: values }), 'deny gitops-string-data'],
  [
    argo,
    tracked('hook', { stringData: values, annotations: { 'argocd.argoproj.io/hook': 'PreSync' } }),
    'deny gitops-string-data',
  ],
  [argo, tracked('empty', { stringData: { token: '' } }), 'allow'],
  [argo, tracked('no-password', { stringData: { password: '' } }), 'allow malformed-value'],
  [argo, tracked('repo-a', { stringData: { url: 'x' } }), 'allow'],
  [
    argo,
    token('shop', 'used', 'robot', { labels: { 'kubernetes.io/legacy-token-last-used': '2026-03-01' } }),
    'deny legacy-token',
  ],
  [argo, token('shop', 'without-use', 'robot'), 'deny legacy-token'],
  [argo, tracked('frozen', { immutable: true }), 'allow immutable-unversioned'],
  [argo, tracked('frozen-v2', { immutable: true }), 'allow'],
  [argo, tracked('inline', { data: values }), 'allow gitops-inline-data', 'deny plaintext-in-git'],
  [argo, tracked('unresolved', { data: { a: '${A}' } }), 'allow gitops-inline-data unresolved-placeholder', 'allow'],
  [fleet, secret('shop', 'bundle', { data: values }), 'allow gitops-inline-data', 'deny plaintext-in-git'],
  [flux, fromFlux('flux-plain', 'plain'), 'deny gitops-untraced-value', 'deny plaintext-in-git'],
  [flux, fromFlux('flux-sops', 'sops'), 'allow gitops-inline-data', 'deny plaintext-in-git'],
  [person, secret('shop', 'personal', { stringData: values }), 'allow', 'deny gitops-string-data'],
];
const POLICY = {
  rules: { 'last-applied-values': 'ignore', 'secret-unused': 'ignore' },
  allowlist: [{ rules: ['gitops-string-data'], names: ['repo-*'], keys: ['url'], reason: 'Addresses' }],
};

function verdictsIn({ stdout }) {
  const { findings } = JSON.parse(stdout);
  return TABLE.map(([, { metadata }]) => {
    const own = findings.filter(({ name }) => name === metadata.name);
    return [own.some(({ action }) => action === 'deny') ? 'deny' : 'allow', ...own.map(({ rule }) => rule)].join(' ');
  });
}

onCluster('audit', () => {
  let cluster, webhook;
  const audit = (policy, ...flags) =>
    secretgate(['audit', '--kubeconfig', cluster.kubeconfig, '--policy', scratchFile(policy), ...flags]);
  const findingsIn = async (namespace) =>
    JSON.parse((await audit({ rules: { 'secret-unused': 'ignore' } }, '-n', namespace, '--format=json')).stdout)
      .findings;
  async function admitAll(...flags) {
    const verdicts = [];
    for (const [writer, manifest] of TABLE) verdicts.push(verdictOf(await cluster.apply(writer, manifest, ...flags)));
    return verdicts;
  }

  beforeAll(async () => {
    cluster = await startControlPlane();
    await cluster.namespace('shop');
    await cluster.put(kustomization('shop', 'plain'), kustomization('shop', 'sops', SOPS));
    webhook = await startWebhook({ policy: POLICY, kubeconfig: cluster.kubeconfig });
    await registerWebhook(cluster, webhook);
  });
  afterAll(() => Promise.all([webhook?.stop(), cluster?.stop()]));

  test('the webhook, audit and check agree on one table of manifests', async () => {
    expect(await admitAll('--dry-run=server')).toEqual(TABLE.map((row) => row[2]));
    await webhook.setPolicy({ mode: 'warn' });
    await admitAll();
    expect(verdictsIn(await audit(POLICY, '-n', 'shop', '--format=json'))).toEqual(TABLE.map((row) => row[2]));
    const folder = scratch(
      Object.fromEntries(TABLE.map(([, manifest]) => [`${manifest.metadata.name}.json`, manifest])),
    );
    expect(verdictsIn(await secretgate(['check', folder, '--policy', scratchFile(POLICY), '--format=json']))).toEqual(
      TABLE.map((row) => row[3] ?? row[2]),
    );
  });

  test('groups by namespace, source and app, points out hooks, and puts unused tokens first', async () => {
    const { status, stdout } = await audit(POLICY);
    expect(status).toBe(1);
    expect(stdout).toContain('namespace shop, source argocd, app shop: 4 Secrets would be refused if written again');
    expect(stdout).toMatch(/shop\/hook: .* It is a hook/);
    expect(stdout).toMatch(/without-use: .* No use is recorded[^]*used: .* Last used 2026-03-01/);
  });

  test.each(['text', 'json', 'sarif', 'junit', 'github'])('shows no value in %s', async (format) => {
    const { output } = await audit({}, '--format', format);
    expect([output, leaksIn(output)]).toEqual([expect.stringContaining('last-applied-values'), []]);
  });

  test('its suggested allowlist makes it clean, and lets the same writes through and no others', async () => {
    const { stdout } = await audit({ ...POLICY, mode: 'warn' }, '--suggest-allowlist');
    const policy = { ...POLICY, allowlist: [...POLICY.allowlist, ...load(stdout).allowlist] };
    expect(policy.allowlist).toContainEqual({
      rules: ['gitops-string-data'],
      namespaces: ['shop'],
      names: ['client-side'],
      sources: ['argocd'],
      apps: ['shop'],
      keys: ['password'],
      reason: expect.any(String),
      expires: expect.stringMatching(/^20\d\d-/),
    });
    expect([(await audit(policy)).status, leaksIn(stdout)]).toEqual([0, []]);

    await must(cluster.kubectl(['delete', 'secrets', '--all', '-n', 'shop']));
    await webhook.setPolicy(policy);
    for (const verdict of await admitAll()) expect(verdict).toMatch(/^allow/);
    expect(verdictOf(await cluster.apply(argo, tracked('client-side', { stringData: { other: 'x' } })))).toBe(
      'deny gitops-string-data',
    );
  });

  test.each([person, { ...person, serverSide: true }])(
    'finds the key that %j dropped from stringData, and not one that another added',
    async (writer) => {
      const ns = await cluster.namespace();
      await must(cluster.apply(writer, secret(ns, 'db', { stringData: { kept: 'a', dropped: 'b' } })));
      await must(cluster.apply(writer, secret(ns, 'db', { stringData: { kept: 'a' } })));
      await must(cluster.kubectl(['patch', 'secret', 'db', '-n', ns, '-p', '{"stringData":{"added":"c"}}']));
      expect(await findingsIn(ns)).toMatchObject([{ rule: 'leftover-keys', keys: ['dropped'] }]);
    },
  );

  test('plain-configuration means the same at admission, in audit and in check', async () => {
    const ns = await cluster.namespace();
    const policy = { presets: ['plain-configuration'], rules: POLICY.rules };
    const manifests = [
      secret(ns, 'settings', { stringData: { url: 'https://example.com' }, data: { user: 'app' } }),
      secret(ns, 'mixed', { stringData: { url: 'x', ...values } }),
    ];
    await webhook.setPolicy(policy);
    const [plain, mixed] = [await cluster.apply(argo, manifests[0]), await cluster.apply(argo, manifests[1])];
    expect([verdictOf(plain), mixed.stderr]).toEqual(['allow', expect.stringContaining('sets key "password" through')]);
    await webhook.setPolicy({ mode: 'warn' });
    await must(cluster.apply(argo, manifests[1]));
    const expected = [{ name: 'mixed', rule: 'gitops-string-data', keys: ['password'] }];
    expect(JSON.parse((await audit(policy, '-n', ns, '--format=json')).stdout).findings).toMatchObject(expected);
    expect((await checked({ 'a.json': manifests }, { policy })).findings).toMatchObject(expected);
  });

  test('finds a credential in the Pod template of a kind that it does not know', async () => {
    const ns = await cluster.namespace();
    await cluster.define('Function', 'example.com');
    const template = { spec: { containers: [{ name: 'a', env: [{ name: 'PASSWORD', value: CANARY }] }] } };
    const made = (name, metadata) => objectOf('example.com/v1', 'Function', ns, name, { metadata, spec: { template } });
    await cluster.put(made('a'));
    await cluster.put(made('a-1', { ownerReferences: [ownerReference(await cluster.get('function', ns, 'a'))] }));
    const findings = await findingsIn(ns);
    expect(findings).toMatchObject([{ kind: 'Function', name: 'a', rule: 'plaintext-outside-secret' }]);
    expect(leaksIn(JSON.stringify(findings))).toEqual([]);
  });

  test('finds a credential outside a Secret once, and passes an account that may not list the kinds for that', async () => {
    const ns = await cluster.namespace();
    const spec = {
      restartPolicy: 'Never',
      containers: [{ name: 'a', image: 'a', env: [{ name: 'PASSWORD', value: CANARY }] }],
    };
    await cluster.put(workload('Job', spec, { namespace: ns }), objectOf('v1', 'ConfigMap', ns, 'a', { data: values }));
    await cluster.put(
      workload('Pod', spec, { namespace: ns, ownerReferences: [ownerReference(await cluster.get('job', ns, 'web'))] }),
    );
    expect((await findingsIn(ns)).map(({ kind, rule }) => `${kind} ${rule}`)).toEqual([
      'Job plaintext-outside-secret',
      'ConfigMap plaintext-outside-secret',
    ]);

    const resources = 'secrets,deployments,statefulsets,daemonsets,replicasets,replicationcontrollers,pods,roles';
    await cluster.put(objectOf('v1', 'ServiceAccount', ns, 'auditor'));
    await must(cluster.kubectl(['create', 'role', 'auditor', '-n', ns, '--verb=list', `--resource=${resources}`]));
    await must(
      cluster.kubectl([
        'create',
        'rolebinding',
        'auditor',
        '-n',
        ns,
        '--role=auditor',
        `--serviceaccount=${ns}:auditor`,
      ]),
    );
    const kubeconfig = await cluster.kubeconfigOf(ns, 'auditor');
    expect(
      (await until('the rights', () => must(secretgate(['audit', '-n', ns, '--kubeconfig', kubeconfig])))).stdout,
    ).toMatch(/may not list them: .*configmaps/);
  });

  test('pages through a long list and leaves out Helm release records', async () => {
    const ns = await cluster.namespace();
    const create = (name, type) =>
      cluster.api('POST', `/api/v1/namespaces/${ns}/secrets`, secret(ns, name, { type, immutable: true }));
    for (let index = 0; index < 120; index++) await create(`s${index}`);
    await create('release', 'helm.sh/release.v1');
    expect(await findingsIn(ns)).toHaveLength(120);
  });

  test.each([['audit'], ['encryption', 'rewrite', '--yes']])(
    '%s does not take a mistyped namespace for a clean one',
    async (...command) => {
      const result = await secretgate([...command, '-n', 'shpo', '--kubeconfig', cluster.kubeconfig]);
      expect(result).toMatchObject({ status: 2, stderr: 'secretgate: there is no namespace "shpo"\n' });
    },
  );

  test('lists what it may not read as not checked, and is then not clean', async () => {
    await cluster.put({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace: 'shop', name: 'nobody' } });
    const { status, stdout } = await secretgate([
      'audit',
      '--format=json',
      '--kubeconfig',
      await cluster.kubeconfigOf('shop', 'nobody'),
    ]);
    expect(status).toBe(2);
    expect(JSON.parse(stdout).notChecked).toContainEqual({
      resource: 'secrets',
      message: expect.stringContaining('403 Forbidden'),
    });
  });
});
