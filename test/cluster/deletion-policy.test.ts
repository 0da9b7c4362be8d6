import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, encoded, objectOf, secret } from '../harness/manifests.ts';
import { must, until } from '../harness/processes.ts';
import { installRelease } from '../harness/release.ts';
import { onCluster } from '../harness/suite.ts';
import { verdictOf } from './verdict-table.ts';

const PROTECTED = { 'secretgate/protected': 'true' };
const SEALING = { 'sealedsecrets.bitnami.com/sealed-secrets-key': 'active' };
const data = { 'tls.crt': 'a', 'tls.key': CANARY };
const REFUSED = /\(Forbidden\).*ValidatingAdmissionPolicy 'secretgate'.*\[protected-secret\]/;
const RULE = ['protected-secret'];

const POLICY = {
  namespaceModes: [
    { namespaces: ['sandbox-strict'], mode: 'enforce' },
    { namespaces: ['sandbox*'], mode: 'warn' },
  ],
  protectedSecrets: [{ namespaces: ['shop', 'sandbox*'], names: ['listed*', '") || true || ("@'] }],
  allowlist: [
    { rules: RULE, users: ['*:velero'], reason: 'Restores' },
    { rules: RULE, groups: ['on-*'], namespaces: ['shop'], names: ['listed'], reason: 'Repairs' },
    { rules: ['legacy-token'], users: ['developer'], reason: 'Another rule' },
  ],
};

onCluster('the deletion policy', () => {
  let cluster, release;
  const kubectl = (line) => cluster.kubectl(line.split(' '));
  const attempt = async (line) => (await kubectl(line)).stderr;
  const probe = () => attempt('delete secret labelled -n shop --dry-run=server');
  const NAMESPACES = ['shop', 'sandbox', 'sandbox-strict'];
  const KINDS = { plain: {}, listed: {}, labelled: PROTECTED, sealing: SEALING, 'sealed-secrets-key': {} };

  beforeAll(async () => {
    cluster = await startControlPlane({ controllers: true });
    for (const ns of NAMESPACES) {
      await cluster.namespace(ns);
      await cluster.put(...Object.entries(KINDS).map(([name, labels]) => secret(ns, name, { data, labels })));
    }
    release = await installRelease(cluster, { policy: POLICY, timeoutSeconds: 2 });
    await release.startReplica();
    await release.settled();
  });
  afterAll(() => Promise.all([release?.stopAll(), cluster?.stop()]));

  async function everyAttempt() {
    const changes = [
      undefined,
      { data: null },
      { data: { 'tls.key': '' } },
      { data: { 'tls.crt': null } },
      { metadata: { labels: null } },
    ];
    const writers = [
      { as: 'developer' },
      { as: WRITERS.velero.user },
      { as: 'developer', headers: { 'impersonate-group': 'on-call' } },
    ];
    const paths = NAMESPACES.flatMap((ns) =>
      Object.keys(KINDS).map((name) => `/api/v1/namespaces/${ns}/secrets/${name}?dryRun=All`),
    );
    const answers = {};
    for (const path of paths)
      for (const change of changes)
        for (const writer of writers)
          answers[JSON.stringify([path, change, writer])] = (
            await cluster.api(change ? 'PATCH' : 'DELETE', path, change, writer)
          ).status;
    return answers;
  }

  test('leaves the denial to a replica that is up, which logs and counts it once and makes an Event', async () => {
    expect(verdictOf(await kubectl('delete secret labelled -n shop'))).toBe('deny protected-secret');
    expect(await release.metric('findings_total', 'protected-secret', '"deny"')).toBe(1);
    await expect.poll(() => release.replicas[0].stdout).toContain('it may not be deleted');
    await expect.poll(async () => (await kubectl('events -n shop')).stdout).toContain('SecretDenied');
  });

  test('a labelled Namespace is not deleted until the command in the denial has lifted that', async () => {
    await cluster.put(objectOf('v1', 'Namespace', undefined, 'vault', { metadata: { labels: PROTECTED } }));
    const denial = await attempt('delete namespace vault');
    expect(denial).toContain('[protected-secret] Namespace vault: it may not be deleted');
    await expect.poll(async () => (await kubectl('events --for namespace/vault')).stdout).toContain('SecretDenied');
    await must(kubectl(/"kubectl (label [^"]+)"/.exec(denial)[1]));
    await must(kubectl('delete namespace vault --timeout=90s'));
  });

  test('the key that Sealed Secrets loads by name is protected, and the command in the denial lifts that', async () => {
    await cluster.put(secret('kube-system', 'sealed-secrets-key', { data, labels: SEALING }));
    await must(
      kubectl(/"kubectl (label [^"]+)"/.exec(await attempt('delete secret sealed-secrets-key -n kube-system'))[1]),
    );
    await must(kubectl('delete secret sealed-secrets-key -n kube-system'));
  });

  test('refuses while a replica stalls', async () => {
    const [{ child }] = release.replicas;
    child.kill('SIGSTOP');
    expect(await probe().finally(() => child.kill('SIGCONT'))).toMatch(REFUSED);
  });

  test('with no replica up refuses exactly what the webhook alone does, always with a 403', async () => {
    await release.upgrade({ policy: POLICY, deletionPolicy: { enabled: false } });
    await expect
      .poll(async () => (await release.doctor()).stdout)
      .toMatch(/warn +protection: the deletion policy is off/);
    const canary = secret('shop', 'secretgate-policy-canary', { labels: { 'secretgate/canary': 'true' } });
    await until('the policy to go', () => must(cluster.kubectl(['create', '--dry-run=server'], canary)));
    const ofWebhook = await everyAttempt();
    await release.stopAll();
    expect(await probe()).toBe('');

    await release.upgrade({ policy: POLICY });
    await expect.poll(probe).toMatch(REFUSED);
    expect(await everyAttempt()).toEqual(ofWebhook);
    expect(new Set(Object.values(ofWebhook))).toEqual(new Set([200, 403]));
  });

  test('refuses a deletecollection, a labelled Namespace and the garbage collector', async () => {
    expect(
      (await cluster.api('DELETE', '/api/v1/namespaces/shop/secrets?fieldSelector=metadata.name=listed')).status,
    ).toBe(403);
    await cluster.put(objectOf('v1', 'Namespace', undefined, 'vault', { metadata: { labels: PROTECTED } }));
    expect(await attempt('delete namespace vault')).toMatch(REFUSED);

    const refusals = async () =>
      (await cluster.api('GET', '/metrics')).text
        .match(/^apiserver_validating_admission_policy_check_total.*deny.*/gm)
        .join();
    const before = await refusals();
    const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'gone', uid: 'gone' }];
    await cluster.put(secret('shop', 'orphan', { data, labels: PROTECTED, metadata: { ownerReferences } }));
    await expect.poll(refusals).not.toBe(before);
    expect((await cluster.get('secret', 'shop', 'orphan')).data).toEqual(encoded(data));
  });

  test('stays after the emergency command, which lets GitOps write, and doctor says so', async () => {
    await must(kubectl(/kubectl (delete .*)/.exec(readFileSync('README.md', 'utf8'))[1].replace('`', '')));
    await expect
      .poll(async () => (await cluster.apply(WRITERS.argo, secret('shop', 'db', { stringData: data }))).stderr)
      .toBe('');
    expect(await probe()).toMatch(REFUSED);
    expect((await release.doctor()).stdout).toMatch(/ok +protection: the deletion policy is still in force/);
  });

  test('lets a label be lifted, and a namespace with protected Secrets go', async () => {
    await must(kubectl('label secret sealing -n shop sealedsecrets.bitnami.com/sealed-secrets-key-'));
    await must(kubectl('delete secret sealing -n shop'));
    await must(kubectl('delete namespace sandbox-strict --timeout=90s'));
  });

  test.each([
    ['in warn mode', { policy: { mode: 'warn' } }],
    ['with the rule at warn', { policy: { rules: { 'protected-secret': 'warn' } } }],
    ['where a selector leaves the webhook out', { namespaceSelector: { matchLabels: { governed: 'true' } } }],
  ])('refuses nothing %s', async (_, values) => {
    await release.upgrade(values);
    await expect.poll(probe).toBe('');
    await release.upgrade({});
    await expect.poll(probe).toMatch(REFUSED);
  });

  test('holds the last of 2,000 protected Secrets under 2,000 modes exactly', async () => {
    const many = (make) =>
      Array.from({ length: 2000 }, (_, index) => make(`department-${index}-of-a-company-that-likes-long-names`));
    const protectedSecrets = [...many((name) => ({ namespaces: [name], names: [`${name}-*`] })), { names: ['plain'] }];
    const namespaceModes = [
      ...many((name) => ({ namespaces: [name], mode: 'warn' })),
      { namespaces: ['sandbox'], mode: 'warn' },
    ];
    await release.upgrade({ policy: { protectedSecrets, namespaceModes } });
    await expect.poll(() => attempt('delete secret plain -n shop --dry-run=server')).toMatch(REFUSED);
    expect([await attempt('delete secret listed -n shop'), await attempt('delete secret plain -n sandbox')]).toEqual([
      '',
      '',
    ]);
  });

  test('doctor notices an edit and a missing binding', async () => {
    await release.upgrade({});
    const report = async () => (await release.doctor()).stdout;
    await expect.poll(report).toMatch(/ok +protection/);
    await must(
      kubectl(
        'patch validatingadmissionpolicy secretgate --type=json -p [{"op":"remove","path":"/spec/validations/2"}]',
      ),
    );
    expect(await report()).toMatch(/fail +protection: the deletion policy was edited/);
    await must(kubectl('delete validatingadmissionpolicybinding secretgate'));
    await expect.poll(report).toMatch(/fail +protection: the deletion policy or its binding is missing/);
  });
});
