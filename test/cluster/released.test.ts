import { join } from 'node:path';
import { CORE_SCHEMA, load } from 'js-yaml';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { encoded } from '../harness/manifests.ts';
import { besideRelease, followPage } from '../harness/manual.ts';
import { must, run, scratch, until } from '../harness/processes.ts';
import { installRelease, NAMESPACE } from '../harness/release.ts';
import { certificate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';
import { expectStillHolding } from '../released/facts.ts';
import { clusterCommands, POLICY, renderedValues } from '../released/observe.ts';

const RELEASED = '4d63343';

/** The chart as it was released, out of the repository's history. */
async function releasedChart() {
  const folder = scratch();
  await must(run('git', ['archive', '-o', join(folder, 'chart.tar'), RELEASED, 'charts']));
  await must(run('tar', ['-xf', 'chart.tar'], { cwd: folder }));
  return join(folder, 'charts/secretgate');
}

onCluster('what was released', () => {
  let cluster, release;
  const values = { policy: load(POLICY, { schema: CORE_SCHEMA }) };
  beforeAll(async () => {
    cluster = await startControlPlane();
    release = await installRelease(cluster, values, { chart: await releasedChart() });
  });
  afterAll(() => Promise.all([release?.stopAll(), cluster?.stop()]));

  test('a values file with every key has the same effects', async () => {
    const facts = await renderedValues();
    // The role that exists only during "helm test" now has the test Pod's name, which "helm test --logs" needs.
    const asReleased = facts
      .filter((fact) => /^Role(?:Binding)?\/gate-doctor\./.test(fact))
      .map((fact) =>
        fact.replace('gate-doctor', 'gate-canary').replace(/((?:metadata|roleRef)\.name: gate)-doctor/, '$1-canary'),
      );
    expectStillHolding('renderedValues', [...facts, ...asReleased]);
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

  test('the commands that need a cluster keep their JSON fields and exit statuses', async () => {
    expectStillHolding('clusterCommands', await clusterCommands(cluster));
  });
});
