import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { following } from '../harness/following.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, objectOf, secret, token } from '../harness/manifests.ts';
import { must, scratchFile } from '../harness/processes.ts';
import { installRelease } from '../harness/release.ts';
import { onCluster } from '../harness/suite.ts';

const { argo, person } = WRITERS;
const [MODE, LEVEL] = ['secretgate/mode', 'secretgate/level'];
const UNJUDGED = 'failed calling webhook';
const OFF = { 'gitops-string-data': 'warn', 'gitops-untraced-value': 'warn' };

onCluster('a policy that varies by namespace', () => {
  let cluster, release, ask;
  const policy = {
    namespaceLabels: true,
    namespaceModes: [
      { namespaces: ['listed'], level: 'strict', rules: OFF },
      { namespaces: ['lax'], rules: { ...OFF, 'protected-secret': 'warn' } },
    ],
    protectedSecrets: [{ names: ['kept'] }],
  };
  const namespace = (name, labels) => objectOf('v1', 'Namespace', undefined, name, { metadata: { labels } });
  const attempt = async (name, field = 'stringData') =>
    (await cluster.apply(argo, secret(name, 'new', { [field]: { password: CANARY } }), '--dry-run=server')).stderr;
  const deletion = async (name) =>
    (await cluster.kubectl(['delete', 'secret', 'kept', '-n', name, '--dry-run=server'])).status;

  beforeAll(async () => {
    cluster = await startControlPlane();
    ({ ask } = following(cluster));
    await cluster.put(
      ...['shop', 'lax'].map((name) => namespace(name)),
      ...['loose', 'listed'].map((name) => namespace(name, { [MODE]: 'warn' })),
      namespace('mistyped', { [MODE]: 'off' }),
    );
    for (const name of ['loose', 'lax'])
      await must(cluster.apply(argo, secret(name, 'kept', { stringData: { password: CANARY } })));
    release = await installRelease(cluster, { policy });
    await release.startReplica();
    await release.settled();
  });
  afterAll(() => Promise.all([release?.stopAll(), cluster?.stop()]));

  test('follows a label as it comes and goes, but not where an entry matches', async () => {
    expect(await attempt('shop')).toContain('denied the request');
    await cluster.put(namespace('shop', { [MODE]: 'warn' }));
    await expect.poll(() => attempt('shop')).toMatch(/^Warning: .*would be denied/);
    await cluster.put(namespace('shop', { [LEVEL]: 'strict' }));
    await expect.poll(() => attempt('shop', 'data')).toContain('The level strict denies this.');
    expect(await attempt('listed', 'data')).toContain('denied the request');
    expect(await attempt('mistyped')).toContain('denied the request');
  });

  test('judges the first Secret of a new namespace by its label', async () => {
    for (let round = 0; round < 10; round++) {
      const name = `new-${round}`;
      await cluster.api('POST', '/api/v1/namespaces', namespace(name, { [LEVEL]: 'strict' }));
      const path = `/api/v1/namespaces/${name}/secrets?fieldManager=${argo.manager}`;
      expect((await cluster.api('POST', path, secret(name, 'db', { data: { password: CANARY } }))).status).toBe(403);
    }
  });

  test('audit, explain and doctor follow the labels, and name what is loosened', async () => {
    const { json } = await ask(['audit', '--format=json']);
    expect(json.policy.labels).toEqual({ loosened: [{ namespace: 'loose', mode: 'warn' }], invalid: ['mistyped'] });
    expect(json.findings.find((one) => one.namespace === 'loose')).toMatchObject({ action: 'warn', wouldDeny: true });
    expect((await ask(['audit'])).stdout).toMatch(/a label has loosened\n +loose +secretgate\/mode=warn/);
    const { stdout } = await ask(['explain', 'loose/kept']);
    expect(stdout).toMatch(/Loosened by +secretgate\/mode=warn/);
    expect(stdout).toMatch(/Protected +yes/);
    const doctor = await release.doctor('--canary-namespace=loose');
    expect(doctor).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('a label has loosened namespace "loose"'),
    });
    expect(doctor.stdout).toContain('the webhook is asked about every namespace');
    expect(doctor.stdout).toMatch(/ok +protection: the deletion policy is in force/);
  });

  test('an audit that may not read the labels is incomplete', async () => {
    await cluster.api('POST', '/api/v1/namespaces/loose/serviceaccounts', { metadata: { name: 'default' } });
    const team = await following(cluster).teamOf('loose');
    const { status, json } = await ask(['audit', '--format=json', '--policy', scratchFile({ policy })], team);
    expect([status, json.notChecked.map(({ resource }) => resource)]).toEqual([
      2,
      expect.arrayContaining(['namespaces']),
    ]);
  });

  test('a replica that loses its watch says so, and keeps the labels that it saw', async () => {
    const role = await cluster.get('clusterrole', 'default', 'secretgate');
    const patch = (rules) =>
      cluster.api('PATCH', '/apis/rbac.authorization.k8s.io/v1/clusterroles/secretgate?fieldManager=helm', { rules });
    await patch(role.rules.filter(({ resources }) => !resources.includes('namespaces')));
    await cluster.restartApiServer();
    await expect.poll(async () => (await release.doctor()).stdout).toContain('not watching the Namespaces');
    expect(await attempt('loose')).toMatch(/^Warning/);
    await patch(role.rules);
    await release.settled();
  });

  test('with no replica up, refuses only where a rule would deny', async () => {
    await release.stopAll();
    for (const name of ['shop', 'listed', 'mistyped']) expect(await attempt(name), name).toContain(UNJUDGED);
    for (const name of ['loose', 'lax']) expect(await attempt(name), name).toBe('');
    expect((await cluster.apply(person, token('lax', 'robot'))).stderr).toContain(UNJUDGED);
    expect([await deletion('loose'), await deletion('lax')]).toEqual([1, 0]);
  });

  test('in warn mode with no replica up, refuses only where a label enforces', async () => {
    await cluster.put(namespace('loose', { [MODE]: 'enforce' }));
    const isHelm3 = (await cluster.helm(['version', '--short'])).stdout.startsWith('v3');
    await release.upgrade({ policy: { ...policy, mode: 'warn' } }, ...(isHelm3 ? [] : ['--force-conflicts']));
    await expect.poll(() => attempt('shop')).toBe('');
    expect(await attempt('loose')).toContain(UNJUDGED);
  });
});
