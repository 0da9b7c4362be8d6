import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { encoded, secret, tracking } from '../harness/manifests.ts';
import { besideRelease, followPage } from '../harness/manual.ts';
import { must, run, scratch, until } from '../harness/processes.ts';
import { installRelease, NAMESPACE } from '../harness/release.ts';
import { certificate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';
import { expectStillHolding } from '../released/facts.ts';
import { clusterCommands } from '../released/observe-cluster.ts';
import { renderedValues } from '../released/observe.ts';
import { releasedException, RELEASES } from '../released/releases.ts';
import { verdictOf } from './verdict-table.ts';

/** The chart as it was released, out of the repository's history. */
async function chartAt(commit) {
  const folder = scratch();
  await must(run('git', ['archive', '-o', join(folder, 'chart.tar'), commit, 'charts']));
  await must(run('tar', ['-xf', 'chart.tar'], { cwd: folder }));
  return join(folder, 'charts/secretgate');
}

onCluster.each(RELEASES)('what was released as $version', (released) => {
  let cluster, release;
  const values = { policy: released.policy };
  const hasExceptions = released.policy.exceptions !== undefined;
  const exception = releasedException(30);
  beforeAll(async () => {
    cluster = await startControlPlane();
    release = await installRelease(cluster, values, { chart: await chartAt(released.commit) });
    if (!hasExceptions) return;
    await cluster.namespace('team-a');
    await until('the released CRD to be served', () => cluster.put(exception));
  });
  afterAll(() => Promise.all([release?.stopAll(), cluster?.stop()]));

  test('a values file with every key has the same effects', async () => {
    const facts = await renderedValues(released);
    // The role that exists only during "helm test" has had the test Pod's name since 0.2.0, as "helm test --logs" needs.
    const asIn010 = facts
      .filter((fact) => released.version === '0.1.0' && /^Role(?:Binding)?\/gate-doctor\./.test(fact))
      .map((fact) =>
        fact.replace('gate-doctor', 'gate-canary').replace(/((?:metadata|roleRef)\.name: gate)-doctor/, '$1-canary'),
      );
    expectStillHolding(released, 'renderedValues', [...facts, ...asIn010]);
  });

  test('a certificate Secret in format version 1 is kept through an upgrade, and served', async () => {
    const { authority, cert, key } = await certificate([`secretgate.${NAMESPACE}.svc`]);
    const data = encoded({ 'ca.crt': authority.cert, 'ca.key': authority.key, 'tls.crt': cert, 'tls.key': key });
    const path = `/api/v1/namespaces/${NAMESPACE}/secrets/secretgate-tls`;
    const { body: before } = await cluster.api('PATCH', `${path}?fieldManager=secretgate`, { data });

    const mine = { 'my-values.yaml': { ...values, tls: { selfManaged: { caLifetime: '8760h' } } } };
    const isUpgraded = async () => (await cluster.get('deployment', NAMESPACE, 'secretgate')).metadata.generation > 1;
    await Promise.all([
      followPage('docs/upgrading.md', besideRelease(cluster, release, mine)),
      until('the upgrade', isUpgraded).then(() => release.startReplica()),
    ]);
    await release.settled();
    expect((await cluster.api('GET', path)).body).toMatchObject({ metadata: { uid: before.metadata.uid }, data });
  });

  if (hasExceptions)
    test('a SecretException with every key is whole after the upgrade, and exempts the same writes', async () => {
      const stored = () => cluster.get('secretexception', 'team-a', exception.metadata.name);
      await expect.poll(async () => (await stored()).status?.state).toBe('Active');
      const { spec, status } = await stored();
      expect([spec, status.message]).toEqual([exception.spec, `good through ${exception.spec.expires}`]);

      const crd = await cluster.get('crd', 'default', 'secretexceptions.secretgate.internal');
      expect(Object.keys(crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties)).toEqual(
        expect.arrayContaining(Object.keys(spec)),
      );
      async function sync(name, section, key) {
        const fields = { [section]: { [key]: 'example-only' }, annotations: tracking('team-a', name) };
        return verdictOf(await cluster.apply(WRITERS.argo, secret('team-a', name, fields), '--dry-run=server'));
      }
      expect([
        await sync('db-1', 'stringData', 'password'),
        await sync('cache', 'data', 'token-a'),
        await sync('mail', 'stringData', 'password'),
        await sync('cache', 'data', 'api-key'),
      ]).toEqual(['allow', 'allow', 'deny gitops-string-data', 'deny gitops-inline-data']);
    });

  test('the commands that need a cluster keep their JSON fields and exit statuses', async () => {
    expectStillHolding(released, 'clusterCommands', await clusterCommands(cluster, released));
  });
});
