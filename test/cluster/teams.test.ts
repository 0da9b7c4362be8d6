import { load } from 'js-yaml';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { WRITERS } from '../harness/kubectl.ts';
import {
  CANARY,
  exception,
  inDays,
  leaksIn,
  objectOf,
  ownerReference,
  secret,
  tracking,
} from '../harness/manifests.ts';
import { must, scratchFile } from '../harness/processes.ts';
import { installRelease } from '../harness/release.ts';
import { secretgate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';
import { verdictOf } from './verdict-table.ts';

const { argo } = WRITERS;
const delegated = { namespaces: ['team-*'], rules: ['gitops-string-data'], maxDays: 60 };
const POLICY = { help: 'Ask in #platform; it is immutable\nfield notes apply', exceptions: { delegated } };

onCluster('a cluster that teams share', () => {
  let cluster, release, replica, auditor;
  const sync = (namespace, name) =>
    cluster.apply(
      argo,
      secret(namespace, name, { stringData: { password: CANARY }, annotations: tracking(namespace, name) }),
    );
  const verdict = async (...args) => verdictOf(await sync(...args));
  const audit = (kubeconfig, ...flags) => secretgate(['audit', '--kubeconfig', kubeconfig, ...flags]);
  const reportsOf = async (namespace, plural = 'reports.openreports.io') =>
    JSON.parse((await must(cluster.kubectl(['get', plural, '-n', namespace, '-o=json']))).stdout).items;
  const results = async (...args) =>
    (await reportsOf(...args))
      .flatMap((report) => report.results)
      .map(({ rule, result, resources }) => `${result} ${rule} ${resources[0].name}`);
  const VALUES = {
    policy: { ...POLICY, rules: { 'secret-unused': 'ignore', 'last-applied-values': 'ignore' } },
    audit: { enabled: true },
  };

  beforeAll(async () => {
    cluster = await startControlPlane();
    await cluster.prepare();
    await Promise.all(['team-a', 'team-b', 'other'].map((name) => cluster.namespace(name)));
    release = await installRelease(cluster, VALUES);
    replica = await release.startReplica();
    await release.settled();
    auditor = await cluster.kubeconfigOf('secretgate', 'secretgate-audit');
  });
  afterAll(async () => {
    await release?.stopAll();
    await cluster?.stop();
  });

  test('a team is refused, exempts its Secret, sees it in its Report, and is refused again once that has lapsed', async () => {
    const { stderr } = await sync('team-a', 'db');
    expect(stderr.trim()).toMatch(/Help: Ask in #platform; it is-immutable-field notes apply$/);
    const [, command] = /"secretgate (exception .*?) WHY"/.exec(stderr);
    const printed = load((await must(secretgate([...command.split(' '), 'Until the move to the vault']))).stdout);
    expect(printed.spec).toMatchObject({ rules: ['gitops-string-data'], names: ['db'], keys: ['password'] });
    await cluster.put(printed);
    expect([await verdict('team-a', 'db'), await verdict('team-a', 'cache'), await verdict('team-b', 'db')]).toEqual([
      'allow',
      'deny gitops-string-data',
      'deny gitops-string-data',
    ]);
    expect(await replica.metric('findings_total', 'action="allowlisted"')).toBe(1);
    expect(await replica.metric('allowlist_next_expiry_timestamp_seconds')).toBe(
      Date.parse(printed.spec.expires) / 1000 + 86_400,
    );

    expect(await audit(auditor, '--write-reports')).toMatchObject({
      status: 2,
      stdout: expect.stringContaining('serves neither'),
    });
    await Promise.all([
      cluster.define('Report', 'openreports.io', ['v1alpha1']),
      cluster.define('ClusterReport', 'openreports.io', ['v1alpha1'], 'Cluster'),
    ]);
    const { args } = (await cluster.get('cronjob', 'secretgate', 'secretgate-audit')).spec.jobTemplate.spec.template
      .spec.containers[0];
    const cronJob = () => must(secretgate([...args, '--kubeconfig', auditor]));
    expect((await cronJob()).stdout).toContain(
      'the installed policy (ConfigMap secretgate/secretgate), as if enforced, with 1 SecretException',
    );
    expect(await results('team-a')).toEqual(['skip gitops-string-data db']);

    await cluster.put({ ...printed, spec: { ...printed.spec, expires: inDays(-1) } });
    await expect.poll(async () => (await cluster.get('secretexception', 'team-a', 'db')).status?.state).toBe('Expired');
    await cronJob();
    expect(await results('team-a')).toEqual(['fail gitops-string-data db', 'warn exception-unused db']);
    expect(leaksIn(JSON.stringify(await reportsOf('team-a')))).toEqual([]);
    await must(cluster.kubectl(['delete', 'secret', 'db', '-n', 'team-a']));
    expect((await sync('team-a', 'db')).stderr).toContain(
      `Its SecretException "db" has no effect: it expired on ${inDays(-1)}.`,
    );
    await must(cluster.kubectl(['delete', 'secretexception', 'db', '-n', 'team-a']));

    await cluster.put(
      objectOf('rbac.authorization.k8s.io/v1', 'Role', 'team-a', 'reports', {
        rules: [{ apiGroups: ['openreports.io'], resources: ['*'], verbs: ['*'] }],
      }),
      objectOf('rbac.authorization.k8s.io/v1', 'RoleBinding', 'team-a', 'reports', {
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'reports' },
        subjects: [{ kind: 'ServiceAccount', name: 'blind', namespace: 'team-a' }],
      }),
      objectOf('v1', 'ServiceAccount', 'team-a', 'blind'),
    );
    expect((await audit(await cluster.kubeconfigOf('team-a', 'blind'), '--write-reports', '-n', 'team-a')).status).toBe(
      2,
    );
    expect(await results('team-a')).toEqual(['fail gitops-string-data db', 'warn exception-unused db']);
    await cronJob();
    expect(await reportsOf('team-a')).toEqual([]);
  });

  test('a result about a custom resource outlasts an audit that may not list its kind', async () => {
    const ns = await cluster.namespace();
    await cluster.define('Function', 'example.com');
    const apiGroups = ['', 'apps', 'batch', 'rbac.authorization.k8s.io', 'openreports.io'];
    await cluster.put(
      objectOf('example.com/v1', 'Function', ns, 'f', { spec: { env: [{ name: 'PASSWORD', value: CANARY }] } }),
      objectOf('v1', 'ServiceAccount', ns, 'narrow'),
      objectOf('rbac.authorization.k8s.io/v1', 'Role', ns, 'narrow', {
        rules: [{ apiGroups, resources: ['*'], verbs: ['*'] }],
      }),
    );
    await must(
      cluster.kubectl(['create', 'rolebinding', 'narrow', '-n', ns, '--role=narrow', `--serviceaccount=${ns}:narrow`]),
    );
    const policy = scratchFile({ rules: { 'secret-read-access': 'ignore' } });
    const resultsAfter = (kubeconfig) =>
      must(audit(kubeconfig, '--write-reports', '-n', ns, '--policy', policy)).then(() => results(ns));
    for (const kubeconfig of [auditor, await cluster.kubeconfigOf(ns, 'narrow')])
      expect(await resultsAfter(kubeconfig)).toEqual(['warn plaintext-outside-secret f']);
    await must(cluster.kubectl(['delete', 'function', 'f', '-n', ns]));
    expect(await resultsAfter(auditor)).toEqual([]);
  });

  test('an owner that cannot be read keeps only the results about its Secret', async () => {
    const ns = await cluster.namespace();
    await cluster.put(objectOf('example.com/v1', 'Function', ns, 'owner'));
    const owned = (name, owner) =>
      secret(ns, name, {
        labels: { 'secretgate/protected': 'true' },
        metadata: { ownerReferences: [ownerReference(owner)] },
      });
    const owner = await cluster.get('function', ns, 'owner');
    await cluster.put(owned('kept', owner), secret(ns, 'fixed', { data: { password: 'a\n' } }));
    const run = async () => (await audit(auditor, '--write-reports', '-n', ns)).status;
    // The CronJob's account may list that kind, and not get it.
    expect(await run()).toBe(0);
    expect(await results(ns)).toContain('warn malformed-value fixed');

    await cluster.put(owned('strange', { ...owner, kind: 'NotServed' }));
    await must(cluster.kubectl(['delete', 'secret', 'fixed', '-n', ns]));
    expect(await run()).toBe(2);
    expect(await results(ns)).not.toContain('warn malformed-value fixed');
  });

  test('an exception beyond the delegation has no effect, and kubectl and doctor say why', async () => {
    const cases = [
      ['other', 'away', {}, 'delegates nothing'],
      ['team-b', 'long', { expires: inDays(62) }, 'maxDays is 60'],
      ['team-b', 'token', { rules: ['legacy-token'] }, 'does not delegate'],
    ];
    for (const [namespace, name, spec, why] of cases) {
      await cluster.put(exception(namespace, name, spec));
      expect(await verdict(namespace, name)).toBe('deny gitops-string-data');
      await expect
        .poll(async () => (await cluster.kubectl(['get', 'secretexceptions', name, '-n', namespace])).stdout)
        .toContain(why);
      expect((await release.doctor()).stdout).toContain(why);
    }
    expect((await sync('other', 'away')).stderr).not.toContain('secretgate exception');
  });

  test('a value that has slipped into an exception shows in neither its status nor doctor', async () => {
    const slipped = { rules: ['gitops-string-data', CANARY], names: [CANARY], keys: [CANARY], expires: inDays(1) };
    await cluster.put(exception('team-b', 'slipped', slipped));
    const status = async () => (await cluster.get('secretexception', 'team-b', 'slipped')).status?.message;
    await expect.poll(status).toContain('does not delegate');
    const { output } = await release.doctor();
    expect(output).toContain('slipped');
    expect(leaksIn(`${await status()} ${output} ${replica.output}`)).toEqual([]);
  });

  test('an exception and its Secret pass in one apply, and a deleted one stops counting', async () => {
    const items = Array.from({ length: 10 }, (_, index) => [
      exception('team-b', `s${index}`),
      secret('team-b', `s${index}`, { stringData: { a: 'b' } }),
    ]).flat();
    expect(verdictOf(await cluster.apply(argo, { apiVersion: 'v1', kind: 'List', items }))).toBe('allow');
    await must(cluster.kubectl(['delete', 'secretexception,secret', 's0', '-n', 'team-b']));
    await expect
      .poll(async () => verdictOf(await cluster.apply(argo, items[1], '--dry-run=server')))
      .toBe('deny gitops-string-data');
  });

  test('a new policy arrives without the kubelet', async () => {
    await release.upgrade({ ...VALUES, policy: { ...VALUES.policy, mode: 'warn' } });
    await expect.poll(() => replica.metric('policy_info', 'mode="warn"')).toBe(1);
    await expect.poll(() => verdict('other', 'warned')).toBe('allow gitops-string-data');
    expect(await audit(auditor, '-n', 'other')).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^Enforcing would refuse 1 Secret/),
    });
  });

  test("the webhook's account reads no Secret, and an uninstall keeps the exceptions", async () => {
    for (const verb of ['get', 'list', 'watch'])
      expect(
        (
          await cluster.kubectl([
            'auth',
            'can-i',
            verb,
            'secrets',
            '-n',
            'team-a',
            '--as=system:serviceaccount:secretgate:secretgate',
          ])
        ).stdout,
      ).toBe('no\n');
    await release.uninstall();
    expect(await cluster.get('secretexception', 'team-b', 's1')).toBeDefined();
  });
});
