import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { startControlPlane } from '../test/harness/control-plane.ts';
import { request } from '../test/harness/http.ts';
import { installRelease, NAMESPACE } from '../test/harness/release.ts';
import { recorded } from '../test/harness/reviews.ts';
import { addExceptions, DELEGATING, NODE, REVIEWS, startFloor, statusesWritten } from './contenders.ts';
import { memoryOf, show, showRatio } from './figures.ts';

interface Replica {
  readonly pid: number;
  readonly post: (body: string | Buffer) => Promise<void>;
}

const LARGE = Buffer.from(
  JSON.stringify(
    recorded('argocd-string-data-update', ({ object, oldObject }) => {
      for (const version of [object, oldObject]) version.data.password = randomBytes(1024 * 1024).toString('base64');
    }),
  ),
);

/** A replica as the chart runs it. Each is the first of its release, and so also issues the certificate. */
async function withReplicas(rounds: number, use: (replica: Replica) => Promise<void>): Promise<void> {
  const cluster = await startControlPlane();
  for (let round = 0; round < rounds; round++) {
    const release = await installRelease(cluster, DELEGATING, { node: [NODE] });
    if (round === 0) await addExceptions(cluster, 'default');
    const replica = await release.startReplica();
    await statusesWritten(cluster);
    replica.child.stdout.removeAllListeners('data').resume();
    const ca = atob((await cluster.get('secret', NAMESPACE, 'secretgate-tls')).data['ca.crt']);
    const options = { ca, servername: `secretgate.${NAMESPACE}.svc` };
    await use({
      pid: replica.child.pid,
      post: async (body) => assert.equal((await request(`${replica.url}/validate`, { ...options, body })).status, 200),
    });
    await release.uninstall();
  }
  await cluster.stop();
}

export async function memory(): Promise<void> {
  const [resting, bare, peak]: number[][] = [[], [], []];
  const floor = await startFloor([]);
  await withReplicas(3, async ({ pid, post }) => {
    for (const review of REVIEWS) await post(review);
    await sleep(30_000);
    resting.push(memoryOf(pid, 'VmRSS'));
    bare.push(memoryOf(floor.pid, 'VmRSS'));
    for (let wave = 0; wave < 10; wave++) await Promise.all(Array.from({ length: 50 }, () => post(LARGE)));
    peak.push(memoryOf(pid, 'VmHWM'));
  });
  await floor.stop();
  console.log("Memory in the chart's configuration");
  show('at rest', resting, 0, ' MiB');
  show('the floor, at rest', bare, 0, ' MiB');
  showRatio('against the floor', resting, bare);
  show(`peak, with 50 concurrent reviews of ${(LARGE.length / 1e6).toFixed(1)} MB`, peak, 0, ' MiB');
}

/** Ten minutes of reviews, each for a Secret of a new name, with a large one now and then. */
export async function soak(): Promise<void> {
  await withReplicas(1, async ({ pid, post }) => {
    console.log('Resident memory under steady load');
    let sent = 0;
    for (let minute = 1; minute <= 10; minute++) {
      const samples: number[] = [];
      for (const end = Date.now() + 60_000; Date.now() < end; await sleep(50)) {
        await Promise.all(
          REVIEWS.map((review) =>
            post(++sent % 500 === 0 ? LARGE : review.replaceAll(/"name":"(\w+)"/g, `"name":"$1-${sent}"`)),
          ),
        );
        samples.push(memoryOf(pid, 'VmRSS'));
      }
      show(`minute ${minute}, ${sent} reviews`, samples, 0, ' MiB');
    }
  });
}
