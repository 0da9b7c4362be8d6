import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { at, following, later, readingEnv } from '../harness/following.ts';
import { CANARY, leaksIn, ownerReference, workload } from '../harness/manifests.ts';
import { followPage } from '../harness/manual.ts';
import { installRelease } from '../harness/release.ts';
import { repository } from '../harness/repository.ts';
import { onCluster } from '../harness/suite.ts';

onCluster('the README', () => {
  let cluster, release;
  beforeAll(async () => {
    cluster = await startControlPlane();
    release = await installRelease(cluster);
    await release.startReplica();
    await release.settled();
  });
  afterAll(() => Promise.all([release?.stopAll(), cluster?.stop()]));

  test('goes from a refusal to a yes', async () => {
    const tools = following(cluster);
    const spec = readingEnv('db');
    await cluster.put(workload('Deployment', spec, { namespace: await tools.namespace('shop') }));
    const ownerReferences = [ownerReference(await cluster.get('deployment', 'shop', 'web'))];
    await tools.running('shop', 'web-1', spec, at(-60), { ownerReferences });
    const { cwd, commit, write } = await repository();
    await commit({
      'apps/db.yaml': `apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n  namespace: shop\nstringData:\n  password: ${CANARY}\n`,
    });
    write({ 'old-password': CANARY });
    const before = {
      'fix apps': () => tools.apply('vault-sync', 'shop', 'db', { data: { password: 'another one' } }),
      // There is no kubelet to restart the container.
      '--wait': () => later().then(() => tools.setStart('shop', 'web-1', at(0))),
    };
    const output = await followPage('README.md', { cwd, env: { KUBECONFIG: cluster.kubeconfig }, before });
    expect(leaksIn(output)).toEqual([]);
  });
});
