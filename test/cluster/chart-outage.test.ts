import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { encoded, secret, token, tracking } from '../harness/manifests.ts';
import { must } from '../harness/processes.ts';
import { installRelease, NAMESPACE } from '../harness/release.ts';
import { onCluster } from '../harness/suite.ts';

const { argo, person } = WRITERS;
const stringData = { password: 'first' };
const UNJUDGED = 'failed calling webhook "fail-closed.secretgate.internal"';

onCluster('the chart with no replica up', () => {
  let cluster, release;
  const frozen = (password) => secret('shop', 'frozen-v1', { immutable: true, stringData: { password } });
  const tracked = secret('shop', 'tracked', { stringData, annotations: tracking('shop', 'tracked') });
  const attempt = async (...write) => (await cluster.apply(...write)).stderr;
  const policy = {
    namespaceModes: [{ namespaces: ['sandbox'], mode: 'warn' }],
    protectedSecrets: [{ namespaces: ['doomed'] }],
  };

  beforeAll(async () => {
    cluster = await startControlPlane({ controllers: true });
    for (const name of ['shop', 'sandbox', 'doomed']) await cluster.namespace(name);
    for (const object of [frozen('first'), tracked, secret('doomed', 'db', { stringData })])
      await must(cluster.apply(argo, object));
    release = await installRelease(cluster, { policy });
    await release.startReplica();
    await release.settled();
    // Fail-open namespaces are judged for as long as it is up.
    expect(await attempt(person, token('kube-system', 'robot'))).toContain('[legacy-token]');
    await release.stopAll();
  });
  afterAll(() => cluster?.stop());

  test('refuses a new legacy token and a GitOps write of a value', async () => {
    expect(await attempt(person, token('shop', 'robot'))).toContain(UNJUDGED);
    expect(await attempt(argo, secret('shop', 'db', { stringData }))).toContain(UNJUDGED);
  });

  test('admits ordinary Secrets, and writes that would only be scrubbed or warned about', async () => {
    expect(await attempt(person, secret('shop', 'plain', { data: stringData }))).toBe('');
    expect(await attempt(person, secret('shop', 'typed', { stringData, immutable: true }))).toBe('');
  });

  test('lets an existing GitOps Secret be applied again, and rotated by hand', async () => {
    expect(await attempt(argo, tracked)).toBe('');
    await must(
      cluster.kubectl(['patch', 'secret', 'tracked', '-n', 'shop', '-p', '{"stringData":{"password":"rotated"}}']),
    );
    expect(
      await attempt({ ...person, serverSide: true }, secret('shop', 'tracked', { data: { password: 'again' } })),
    ).toBe('');
  });

  test.each(['kube-system', NAMESPACE, 'sandbox'])('admits anything in %s', async (namespace) => {
    expect(await attempt(argo, secret(namespace, 'db', { stringData }))).toBe('');
    expect(await attempt(person, token(namespace, 'robot'))).toBe('');
  });

  test('loses no immutable Secret to a forced GitOps apply', async () => {
    expect(await attempt(argo, frozen('second'), '--force')).toContain(UNJUDGED);
    expect((await cluster.get('secret', 'shop', 'frozen-v1')).data).toEqual(encoded(stringData));
  });

  test('lets a namespace be deleted', async () => {
    await must(cluster.kubectl(['delete', 'namespace', 'doomed', '--timeout=90s']));
  });

  test('can be upgraded and rolled back, and keeps its caBundle', async () => {
    const bundles = async () =>
      (await cluster.get('validatingwebhookconfiguration', 'default', 'secretgate')).webhooks.map(
        ({ clientConfig }) => clientConfig.caBundle,
      );
    const before = await bundles();
    const dryRun = () => attempt(person, token('shop', 'robot'), '--dry-run=server');
    await release.upgrade({ policy: { mode: 'warn' } });
    await expect.poll(dryRun).toBe('');
    await must(release.helm('rollback', 'secretgate'));
    await expect.poll(dryRun).toContain(UNJUDGED);
    expect(await bundles()).toEqual([expect.any(String), before[0], before[0], before[0]]);
  });

  test('is switched off by the line in its notes, and on again by an upgrade', async () => {
    const dryRun = () => attempt(person, token('shop', 'robot'), '--dry-run=server');
    await must(cluster.kubectl(/kubectl (delete .*)/.exec(release.notes)[1].split(' ')));
    await expect.poll(dryRun).toBe('');
    await release.upgrade({ policy });
    await expect.poll(dryRun).toContain(UNJUDGED);
  });

  test('uninstalls, and leaves nothing behind', async () => {
    await release.uninstall();
    const kinds =
      'validatingadmissionpolicies,validatingadmissionpolicybindings,validatingwebhookconfigurations,mutatingwebhookconfigurations,clusterroles,clusterrolebindings,secrets,configmaps';
    expect((await must(cluster.kubectl(['get', kinds, '-A', '-o=name']))).stdout).not.toContain('secretgate');
  });
});
