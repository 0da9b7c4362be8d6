import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { connect } from '../../src/cli/connect.ts';
import { MINUTE } from '../../src/text/time.ts';
import { LiveExceptions } from '../../src/webhook/live-exceptions.ts';
import { Metrics } from '../../src/webhook/metrics.ts';
import { startControlPlane } from '../harness/control-plane.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { exception, inDays, largestException, objectOf, secret } from '../harness/manifests.ts';
import { must, until } from '../harness/processes.ts';
import { installRelease, NAMESPACE } from '../harness/release.ts';
import { policyOf } from '../harness/reviews.ts';
import { secretgate, startWebhook } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

const delegating = (...namespaces) => ({ exceptions: { delegated: { namespaces, rules: ['gitops-string-data'] } } });
const POLICY = delegating('team-*');

onCluster('what a replica watches', () => {
  let cluster, release;
  const started = [];
  const stored = (namespace, name) => cluster.get('secretexception', namespace, name);
  const stateOf = async (...name) => (await stored(...name)).status?.state;
  const remove = (...args) => must(cluster.kubectl(['delete', ...args]));
  const sync = async (namespace, name, ...flags) =>
    (await cluster.apply(WRITERS.argo, secret(namespace, name, { stringData: { a: 'b' } }), ...flags)).status;
  async function webhookWith(options) {
    started.push(await startWebhook({ kubeconfig: cluster.kubeconfig, ...options }));
    return started.at(-1);
  }
  async function withdrawRights() {
    const role = await cluster.get('clusterrole', '', 'secretgate');
    const rules = role.rules.filter(({ resources }) => !resources.includes('secretexceptions'));
    await cluster.api('PATCH', '/apis/rbac.authorization.k8s.io/v1/clusterroles/secretgate', { rules });
    // A watch that is open would otherwise go on for most of a minute.
    await cluster.restartApiServer();
    return () =>
      cluster.api('PATCH', '/apis/rbac.authorization.k8s.io/v1/clusterroles/secretgate', { rules: role.rules });
  }

  beforeAll(async () => {
    cluster = await startControlPlane();
    for (const name of ['team-a', 'team-b', 'team-full']) await cluster.namespace(name);
    release = await installRelease(cluster, { policy: POLICY, exceptions: { installCRD: false } });
  });
  afterEach(() => Promise.all([release.stopAll(), ...started.splice(0).map((webhook) => webhook.stop())]));
  afterAll(() => cluster?.stop());

  test('without the CRD it becomes ready, and takes up exceptions once there are some', async () => {
    const replica = await release.startReplica();
    expect(await replica.metric('watch_up', 'secretexceptions')).toBe(1);
    await release.upgrade({ policy: POLICY });
    await until('the CRD', () => cluster.put(exception('team-a', 'first')));
    await expect.poll(() => stateOf('team-a', 'first')).toBe('Active');
  });

  test('a watch whose right is withdrawn shows in a metric and in doctor, and a new replica still becomes ready', async () => {
    const replica = await release.startReplica();
    await release.settled();
    expect((await release.doctor()).stdout).toMatch(/ok +watches:/);
    const giveBack = await withdrawRights();
    await expect.poll(() => replica.metric('watch_up', 'secretexceptions')).toBe(0);
    await release.startReplica();
    await expect.poll(release.doctor).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/fail +watches: a replica is not watching the SecretExceptions.* 15 minutes/),
    });
    await giveBack();
    await expect.poll(() => replica.metric('watch_up', 'secretexceptions')).toBe(1);
    await release.settled();
  });

  test('a stale view counts for 15 minutes, and again once the watch is back', async () => {
    await cluster.put(exception('team-b', 'deleted'), exception('team-b', 'kept'));
    let ahead = 0;
    const kubeconfig = await cluster.kubeconfigOf(NAMESPACE, 'secretgate');
    const telemetry = { metrics: new Metrics(), log: { info() {}, warn() {} } };
    const policy = policyOf(POLICY);
    const live = new LiveExceptions(
      await connect({ kubeconfig }),
      () => policy,
      telemetry,
      () => Date.now() + ahead,
    );
    const names = () => [...live.in('team-b')].map(({ name }) => name);
    started.push(live);
    live.start();
    await expect.poll(() => live.state).toBe('following');
    ahead = 20 * MINUTE;
    expect(names()).toEqual(['deleted', 'kept']);

    const giveBack = await withdrawRights();
    await expect.poll(() => live.state).toBe('broken');
    await until('the deletion', () => remove('secretexception', 'deleted', '-n', 'team-b'));
    ahead += 12 * MINUTE;
    expect(names()).toEqual(['deleted', 'kept']);
    ahead += 3 * MINUTE;
    expect(names()).toEqual([]);
    await giveBack();
    await expect.poll(names).toEqual(['kept']);

    ahead += 10 * 24 * 60 * MINUTE;
    await expect.poll(() => stateOf('team-b', 'kept')).toBe('Expired');
  });

  test('two releases that disagree say so, and then leave the status alone', async () => {
    const [, other] = await Promise.all([POLICY, delegating('other')].map((policy) => webhookWith({ policy })));
    await cluster.put(exception('team-a', 'disputed'));
    await expect.poll(() => stateOf('team-a', 'disputed')).toBe('Disputed');
    const { resourceVersion } = (await stored('team-a', 'disputed')).metadata;
    // In the time that this one takes, a fight over the first would have gone several rounds.
    await cluster.put(exception('team-a', 'second'));
    await expect.poll(() => stateOf('team-a', 'second')).toBe('Disputed');
    expect((await stored('team-a', 'disputed')).metadata.resourceVersion).toBe(resourceVersion);

    await other.setPolicy(POLICY);
    await expect.poll(() => stateOf('team-a', 'disputed')).toBe('Active');
  });

  test('a status that may not be written holds up no other', async () => {
    const admission = (kind, spec) =>
      objectOf('admissionregistration.k8s.io/v1', kind, undefined, 'no-status', { spec });
    const resourceRules = [
      { apiGroups: ['*'], apiVersions: ['*'], resources: ['secretexceptions/status'], operations: ['UPDATE'] },
    ];
    await cluster.put(
      admission('ValidatingAdmissionPolicy', {
        matchConstraints: { resourceRules },
        validations: [{ expression: 'object.metadata.name != "a-refused"' }],
      }),
      admission('ValidatingAdmissionPolicyBinding', { policyName: 'no-status', validationActions: ['Deny'] }),
      ...[
        ['team-a', 'a-refused'],
        ['team-a', 'beside'],
        ['team-b', 'apart'],
      ].map((name) => exception(...name)),
    );
    const path = '/apis/secretgate.internal/v1/namespaces/team-a/secretexceptions/a-refused/status?dryRun=All';
    await expect.poll(async () => (await cluster.api('PATCH', path, { status: { state: 'a' } })).status).toBe(422);
    const webhook = await webhookWith({ policy: POLICY });
    await expect
      .poll(() => Promise.all([stateOf('team-b', 'apart'), stateOf('team-a', 'beside')]))
      .toEqual(['Active', 'Active']);
    expect(webhook.logs()).toContainEqual(
      expect.objectContaining({ namespace: 'team-a', msg: "cannot write a SecretException's status" }),
    );
    await remove('validatingadmissionpolicybinding', 'no-status');
    await expect.poll(() => stateOf('team-a', 'a-refused')).toBe('Active');
  });

  test('an exception that cannot be parsed is Invalid, and stops neither the watch nor doctor', async () => {
    const ownerReferences = Array.from({ length: 10_001 }, (_, uid) => ({
      apiVersion: 'v1',
      kind: 'A',
      name: 'a',
      uid: `${uid}`,
    }));
    const odd = exception('team-a', 'a-odd');
    await cluster.api('POST', '/apis/secretgate.internal/v1/namespaces/team-a/secretexceptions', {
      ...odd,
      metadata: { ...odd.metadata, ownerReferences },
    });
    await release.startReplica();
    await expect.poll(() => stateOf('team-a', 'a-odd')).toBe('Invalid');
    await release.settled();
    expect((await release.doctor()).stdout).toMatch(/warn +exceptions: SecretException team-a\/a-odd .* malformed/);
    const audit = await secretgate(['audit', '-n', 'team-a', '--kubeconfig', cluster.kubeconfig]);
    expect(audit.stdout).toContain('without the malformed one "team-a/a-odd"');
    await remove('secretexception', 'a-odd', '-n', 'team-a');
  });

  test('one over the limit counts nowhere until there is room, and lapsed ones take no room', async () => {
    const many = (prefix, spec) =>
      Array.from({ length: 40 }, (_, index) => largestException('team-full', `${prefix}${index}`, spec));
    await cluster.put(...many('lapsed', { expires: inDays(-1) }), exception('team-full', 'm-wanted'));
    await release.startReplica();
    await release.settled();
    expect(await sync('team-full', 'm-wanted')).toBe(0);

    await cluster.put(...many('n'));
    await remove('secretexception', 'm-wanted', '-n', 'team-full');
    await cluster.put(exception('team-full', 'z-wanted', { names: ['m-wanted', 'z-wanted'] }));
    const audit = () => secretgate(['audit', '-n', 'team-full', '--kubeconfig', cluster.kubeconfig]);
    await expect.poll(() => stateOf('team-full', 'z-wanted')).toBe('OverLimit');
    expect([await sync('team-full', 'z-wanted'), (await audit()).status]).toEqual([1, 1]);
    const { stderr } = await cluster.apply(WRITERS.argo, secret('team-full', 'z-wanted', { stringData: { a: 'b' } }));
    expect([stderr.includes('over their size limit'), stderr.includes('secretgate exception')]).toEqual([true, false]);

    await remove('secretexception', '-n', 'team-full', ...many('n').map(({ metadata }) => metadata.name));
    await expect.poll(() => stateOf('team-full', 'z-wanted')).toBe('Active');
    expect([await sync('team-full', 'z-wanted'), (await audit()).status]).toEqual([0, 0]);
  });

  test('the policy comes from the ConfigMap while that exists, and otherwise from the file', async () => {
    const webhook = await webhookWith({ policy: { mode: 'enforce' }, args: ['--policy-config-map', 'default/gate'] });
    const file = join(webhook.folder, 'policy.yaml');
    const isIn = (mode) => expect.poll(() => webhook.metric('policy_info', `mode="${mode}"`)).toBe(1);
    const logs = (words) => expect.poll(() => webhook.stdout).toContain(words);
    await logs('the ConfigMap is absent');
    writeFileSync(file, 'mode: warn');
    await isIn('warn');

    await cluster.put(objectOf('v1', 'ConfigMap', 'default', 'gate', { data: { 'policy.yaml': 'mode: enforce' } }));
    await isIn('enforce');
    renameSync(file, `${file}.away`);
    await logs('cannot read the policy file');
    writeFileSync(file, 'mode: warn # edited');
    await logs('its ConfigMap counts while it exists');
    await isIn('enforce');
    expect(await webhook.metric('policy_last_reload_successful')).toBe(1);

    await remove('configmap', 'gate', '-n', 'default');
    await isIn('warn');
  });

  test('a file that only trails the ConfigMap brings no older policy back when that goes', async () => {
    const webhook = await webhookWith({ policy: { mode: 'warn' }, args: ['--policy-config-map', 'default/trailed'] });
    const [older, newest] = ['mode: warn # older', 'mode: enforce'];
    for (const [index, text] of [older, newest, 'mdoe: broken'].entries()) {
      await cluster.put(objectOf('v1', 'ConfigMap', 'default', 'trailed', { data: { 'policy.yaml': text } }));
      await expect.poll(() => webhook.metric('policy_reloads_total')).toBe(index + 1);
    }
    expect(await webhook.metric('policy_last_reload_successful')).toBe(0);
    await remove('configmap', 'trailed', '-n', 'default');
    await expect.poll(() => webhook.metric('policy_last_reload_successful')).toBe(1);
    writeFileSync(join(webhook.folder, 'policy.yaml'), older);
    await expect.poll(() => webhook.stdout).toContain('the policy file has an older version');
    expect(await webhook.metric('policy_info', 'mode="enforce"')).toBe(1);
  });
});
