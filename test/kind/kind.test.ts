import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { TABLE_POLICY, verdictOf, verdictTable } from '../cluster/verdict-table.ts';
import { request } from '../harness/http.ts';
import { clientFor, WRITERS } from '../harness/kubectl.ts';
import { secret } from '../harness/manifests.ts';
import { freePort, must, run, scratch, scratchFile, start, until } from '../harness/processes.ts';
import { ROOT } from '../harness/programs.ts';
import { CHART } from '../harness/release.ts';
import { secretgate } from '../harness/secretgate.ts';

const { kubeconfig, image, releasedImage } = inject('node');
const cluster = clientFor(kubeconfig);
const helm = (...args) => cluster.helm([...args, '-n', 'secretgate']);
const kubectl = async (...args) => (await must(cluster.kubectl(['-n', 'secretgate', ...args]))).stdout;
const doctor = () => until('doctor to pass', () => must(secretgate(['doctor', '--kubeconfig', kubeconfig])), 300_000);

function install(chart, from, more) {
  const [repository, tag] = from.split(/:(?=[^:]*$)/);
  // An emulated node is slow, and the timeout must not be what fails a write.
  const values = { image: { repository, tag }, timeoutSeconds: 25, policy: TABLE_POLICY, ...more };
  return must(
    helm(
      'upgrade',
      '--install',
      'secretgate',
      chart,
      '--create-namespace',
      '--wait',
      '--timeout=10m',
      '-f',
      scratchFile(values),
    ),
  );
}

/** Judged writes, one after another, for as long as something takes. None may fail. */
async function underLoad(work) {
  let [running, writes] = [true, 0];
  const failures = [];
  const load = (async () => {
    while (running) {
      const { status, stderr } = await cluster.apply(
        WRITERS.argo,
        secret('default', 'load', { data: { a: `${writes++}` } }),
      );
      if (status !== 0) failures.push(stderr);
      // Leaves an emulated node some of the processor.
      await sleep(400);
    }
  })();
  await work().finally(() => (running = false));
  await load;
  console.log(`${failures.length} of ${writes} writes failed`);
  expect([failures, writes > 5]).toEqual([[], true]);
}
const verdict = async () =>
  verdictOf(
    await cluster.apply(WRITERS.argo, secret('default', 'probe', { stringData: { a: 'b' } }), '--dry-run=server'),
  );

beforeAll(() => cluster.prepare());

test('an upgrade from 0.1.0 fails no write, and brings the CRD', async () => {
  const released = scratch();
  await must(run('sh', ['-c', `git archive 4d63343 charts | tar x -C '${released}'`], { cwd: ROOT }));
  await install(join(released, 'charts/secretgate'), releasedImage);
  await until('the released webhook to enforce', async () => (await verdict()).startsWith('deny'), 300_000);
  await underLoad(() => install(CHART, image));
  await doctor();
  expect(await kubectl('get', 'crd', '-o=name')).toContain('secretexceptions');
});

test('warn and enforce each take effect without a restart', async () => {
  for (const [mode, action] of [
    ['warn', 'allow'],
    ['enforce', 'deny'],
  ]) {
    await install(CHART, image, { policy: { ...TABLE_POLICY, mode } });
    await expect.poll(verdict).toBe(`${action} gitops-string-data`);
  }
  await doctor();
});

describe('verdicts', () => verdictTable(() => cluster));

test('helm test shows its log, and the metrics can be forwarded', async () => {
  expect((await must(helm('test', 'secretgate', '--logs'))).stdout).toContain('canary');
  const port = await freePort();
  const forward = start('kubectl', [
    '--kubeconfig',
    kubeconfig,
    '-n',
    'secretgate',
    'port-forward',
    'deploy/secretgate',
    `${port}:9090`,
  ]);
  await expect
    .poll(async () => (await request(`http://127.0.0.1:${port}/metrics`, { agent: false })).text)
    .toContain('secretgate_policy_info');
  await forward.stop();
});

test('a lost certificate is renewed, and a deleted replica replaced, with no failed write', async () => {
  const certificate = async () => (await cluster.get('secret', 'secretgate', 'secretgate-tls')).data['tls.crt'];
  const before = await certificate();
  await underLoad(async () => {
    await kubectl(
      'patch',
      'secret',
      'secretgate-tls',
      '--type=merge',
      '-p',
      '{"data":{"tls.crt":null,"tls.key":null}}',
    );
    await expect.poll(async () => ![undefined, before].includes(await certificate())).toBe(true);
    const [pod] = (await kubectl('get', 'pods', '-l', 'app.kubernetes.io/component=webhook', '-o=name')).split('\n');
    await kubectl('delete', pod);
    await kubectl('rollout', 'status', 'deploy/secretgate', '--timeout=5m');
  });
});

test('the others go on judging when a replica is killed', async () => {
  const [pod] = (await kubectl('get', 'pods', '-l', 'app.kubernetes.io/component=webhook', '-o=name')).split('\n');
  await kubectl('delete', pod, '--force', '--grace-period=0');
  await expect.poll(verdict).toBe('deny gitops-string-data');
});

test('the audit CronJob writes Reports', async () => {
  await Promise.all([
    cluster.define('Report', 'openreports.io', ['v1alpha1']),
    cluster.define('ClusterReport', 'openreports.io', ['v1alpha1'], 'Cluster'),
  ]);
  await install(CHART, image, { audit: { enabled: true } });
  await kubectl('create', 'job', 'now', '--from=cronjob/secretgate-audit');
  await kubectl('wait', 'job/now', '--for=condition=Complete', '--timeout=8m');
  expect((await cluster.get('reports.openreports.io', 'default', 'secretgate')).results).not.toEqual([]);
});

test('after an uninstall nothing is judged', async () => {
  await must(helm('uninstall', 'secretgate'));
  await expect.poll(verdict).toBe('allow');
});
