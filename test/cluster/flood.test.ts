import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { exception, largestException, LAST_APPLIED, secret, tracking } from '../harness/manifests.ts';
import { must, until } from '../harness/processes.ts';
import { installRelease } from '../harness/release.ts';
import { secretgate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

const DELEGATING = {
  policy: { exceptions: { delegated: { namespaces: ['team-*'], rules: ['gitops-string-data'] } } },
};
const CROWD = Array.from({ length: 18 }, (_, index) => `team-crowd-${index}`);

onCluster('a cluster that one team fills with exceptions', { timeout: 600_000 }, () => {
  let cluster, release;
  const pathOf = (namespace) => `/apis/secretgate.internal/v1/namespaces/${namespace}/secretexceptions`;
  const create = async (object) =>
    expect((await cluster.api('POST', pathOf(object.metadata.namespace), object)).status).toBe(201);
  const fill = (namespace, amount, inTurn = pLimit(4)) =>
    Promise.all(
      Array.from({ length: amount }, (_, index) => inTurn(() => create(largestException(namespace, `e${index}`)))),
    );
  const statusOf = async (namespace, name) => (await cluster.api('GET', `${pathOf(namespace)}/${name}`)).body.status;

  /** What Argo CD sends for a Secret with stringData. */
  function sync(namespace, name) {
    const manifest = secret(namespace, name, { stringData: { password: 'x' }, annotations: tracking(namespace, name) });
    const annotations = { ...manifest.metadata.annotations, [LAST_APPLIED]: JSON.stringify(manifest) };
    const path = `/api/v1/namespaces/${namespace}/secrets?fieldManager=argocd-controller`;
    return cluster.api('POST', path, { ...manifest, metadata: { ...manifest.metadata, annotations } });
  }

  beforeAll(async () => {
    cluster = await startControlPlane();
    for (const name of ['team-flood', 'team-shop', ...CROWD]) await cluster.namespace(name);
    release = await installRelease(cluster, DELEGATING);
    await release.startReplica();
    await release.settled();
  });
  afterAll(async () => {
    await release?.stopAll();
    await cluster?.stop();
  });

  test("another team's writes all pass, while every limit is exceeded and the API server restarts", async () => {
    await create(exception('team-shop', 'synced', { names: ['synced-*'] }));
    await create(exception('team-flood', 'early'));
    await expect.poll(() => statusOf('team-flood', 'early')).toMatchObject({ state: 'Active' });
    const early = (await cluster.api('GET', `${pathOf('team-flood')}/early`)).body.metadata.creationTimestamp;
    await until('the next second', () => Date.now() > Date.parse(early) + 1000);

    const failures = [];
    let [written, isRestarting, isDone] = [0, false, false];
    const writing = (async () => {
      for (let index = 0; !isDone; index++) {
        const wasRestarting = isRestarting;
        const { status, text } = await sync('team-shop', `synced-${index}`).catch((error) => ({ text: error.code }));
        // An API server that is down answers nobody, but even then the webhook must not be the cause.
        const isExcused = (wasRestarting || isRestarting) && !text.includes('webhook');
        if (status === 201) written++;
        else if (!isExcused) failures.push(text);
        await sleep(100);
      }
    })();
    const moreWrites = (amount, before = written) =>
      until('more writes', () => written > before + amount || failures[0]);

    try {
      await fill('team-flood', 5700);
      for (const namespace of CROWD) await fill(namespace, 30);
      isRestarting = true;
      await cluster.restartApiServer();
      await until('the API server', async () => (await cluster.api('GET', '/readyz')).status === 200);
      isRestarting = false;
      // A status shows that the replica has listed them all again.
      await create(exception('team-shop', 'later'));
      await expect.poll(() => statusOf('team-shop', 'later'), { timeout: 180_000 }).toMatchObject({ state: 'Active' });
      await release.startReplica();
      await moreWrites(20);
    } finally {
      isDone = true;
      await writing;
    }
    expect(failures).toEqual([]);
    expect(release.replicas.map(({ status }) => status)).toEqual([undefined, undefined]);
    expect((await sync('team-shop', 'later')).status).toBe(201);
    expect((await sync('team-shop', 'not-exempt')).text).toContain('[gitops-string-data]');
  });

  test('the oldest of a full namespace count, and one past the limit says so', async () => {
    expect((await sync('team-flood', 'early')).status).toBe(201);
    await create(exception(CROWD[0], 'late'));
    await expect.poll(() => statusOf(CROWD[0], 'late')).toMatchObject({ state: 'OverLimit' });
    expect((await sync(CROWD[0], 'late')).text).toContain('[gitops-string-data]');
  });

  test('doctor names the full namespaces, in the memory that the chart gives it', async () => {
    const env = { NODE_OPTIONS: '--max-old-space-size=192' };
    const { stdout } = await must(secretgate(['doctor', '--kubeconfig', cluster.kubeconfig], { env }));
    expect(stdout).toMatch(/warn +exceptions: the newest exceptions of namespaces "team-crowd-0", .* size limit/);
  });

  test('with nothing delegated, a replica starts and judges all the same', async () => {
    await release.stopAll();
    await release.upgrade({});
    const replica = await release.startReplica();
    await expect
      .poll(() => statusOf('team-shop', 'later'), { timeout: 180_000 })
      .toMatchObject({ state: 'NotDelegated' });
    expect((await sync('team-shop', 'synced-again')).text).toContain('[gitops-string-data]');
    expect(replica.status).toBeUndefined();
  });
});
