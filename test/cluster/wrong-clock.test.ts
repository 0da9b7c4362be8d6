import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { DAY } from '../../src/text/time.ts';
import { startControlPlane } from '../harness/control-plane.ts';
import { encoded } from '../harness/manifests.ts';
import { scratchFile } from '../harness/processes.ts';
import { installRelease, NAMESPACE } from '../harness/release.ts';
import { certificate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

const HOST = `secretgate.${NAMESPACE}.svc`;
const PATH = `/api/v1/namespaces/${NAMESPACE}/secrets/secretgate-tls`;
const shiftedBy = (days) => [
  '--require',
  scratchFile(`const { now } = Date; Date.now = () => now() + ${days * DAY};`, 'clock.cjs'),
];

onCluster('a wrong clock', () => {
  let cluster, release;
  const stored = async () => (await cluster.api('GET', PATH)).body.data;
  async function storeFromTheFuture() {
    const { authority, cert, key } = await certificate([HOST], { now: Date.now() + 400 * DAY });
    await cluster.api('PATCH', PATH, {
      data: encoded({ 'ca.crt': authority.cert, 'ca.key': authority.key, 'tls.crt': cert, 'tls.key': key }),
    });
  }
  beforeAll(async () => {
    cluster = await startControlPlane();
    release = await installRelease(cluster);
  });
  afterAll(() => Promise.all([release?.stopAll(), cluster?.stop()]));
  afterEach(() => release.stopAll());

  test('on the first replica still gives a certificate that is valid now', async () => {
    await release.startReplica({ nodeFlags: shiftedBy(70) });
    await release.settled();
  });

  test.each([70, 4000, -4000])('that is off by %d days replaces nothing', async (days) => {
    const before = await stored();
    await release.startReplica({ nodeFlags: shiftedBy(days) });
    await release.settled();
    expect(await stored()).toEqual(before);
  });

  test('whose certificate reaches the Secret is not adopted, and the good one is put back', async () => {
    const replica = await release.startReplica();
    const before = await stored();
    await storeFromTheFuture();
    await expect.poll(stored).toEqual(before);
    await release.settled();
    expect(await replica.metric('certificate_reloads_total', 'success')).toBe(1);
  });

  test('is named by doctor, and a new replica recovers with no good certificate to go back to', async () => {
    await storeFromTheFuture();
    expect((await release.doctor()).stdout).toMatch(
      /fail +certificate: the certificate is not valid until .* a clock that is ahead/,
    );
    await release.startReplica();
    await release.settled();
  });
});
