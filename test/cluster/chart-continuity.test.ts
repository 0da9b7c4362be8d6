import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { certificatesIn } from '../../src/values/certificate.ts';
import { startControlPlane } from '../harness/control-plane.ts';
import { token } from '../harness/manifests.ts';
import { until } from '../harness/processes.ts';
import { installRelease, NAMESPACE } from '../harness/release.ts';
import { onCluster } from '../harness/suite.ts';

onCluster('under steady writes, with two replicas, no request fails', () => {
  let cluster, release, writing, answers, writer;
  const values = { shutdownDelaySeconds: 2, tls: { selfManaged: { caLifetime: '45s', certificateLifetime: '30s' } } };
  const secretPath = `/api/v1/namespaces/${NAMESPACE}/secrets/secretgate-tls`;
  const stored = async (key) => atob((await cluster.api('GET', secretPath)).body.data?.[key] ?? '');
  const authorities = async () => certificatesIn(await stored('ca.crt')).map(({ subject }) => subject);

  beforeAll(async () => {
    cluster = await startControlPlane();
    release = await installRelease(cluster, values);
    await Promise.all([release.startReplica(), release.startReplica()]);
    await release.settled();
  });
  afterAll(() => Promise.all([release?.stopAll(), cluster?.stop()]));

  beforeEach(() => {
    [writing, answers] = [true, []];
    // One write takes the fail-closed entry, and the other the fail-open one, whose failure would be silent.
    writer = Promise.all(
      ['default', 'kube-system'].map(async (namespace) => {
        while (writing) {
          const { body } = await cluster.api(
            'POST',
            `/api/v1/namespaces/${namespace}/secrets?dryRun=All`,
            token(namespace, 'robot'),
          );
          answers.push(body.message?.includes('[legacy-token]') ? 'judged' : JSON.stringify(body));
          await sleep(20);
        }
      }),
    );
  });
  afterEach(async () => {
    const enough = answers.length + 20;
    await until('further writes', () => answers.length > enough);
    writing = false;
    await writer;
    expect(new Set(answers)).toEqual(new Set(['judged']));
  });

  async function rolledOverFrom(old) {
    await until('the old CA to be retired', async () =>
      ((now) => now.length > 0 && !now.includes(old))(await authorities()),
    );
  }

  test('through a renewal of the certificate and then of the CA', async () => {
    const [first, [authority, ...others]] = [await stored('tls.crt'), await authorities()];
    expect(others).toEqual([]);
    await until('a new certificate', async () => (await stored('tls.crt')) !== first);
    await rolledOverFrom(authority);
  });

  test('through a helm upgrade that changes the policy', async () => {
    await release.upgrade({ ...values, policy: { rules: { 'gitops-inline-data': 'deny' } } });
    await release.settled();
    expect(await release.metric('policy_reloads_total', 'success')).toBe(2);
  });

  test('through a rolling restart', async () => {
    for (const old of [...release.replicas]) {
      await release.startReplica();
      expect(await release.stopReplica(old)).toBe(0);
    }
  });

  test('through a sync that empties the Secret', async () => {
    const [authority] = await authorities();
    expect((await cluster.api('PATCH', secretPath, { data: null })).status).toBe(200);
    await rolledOverFrom(authority);
  });
});
