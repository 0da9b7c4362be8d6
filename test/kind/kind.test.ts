import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { TABLE_POLICY, verdictOf, verdictTable } from '../cluster/verdict-table.ts';
import { app, at, fromKey, later } from '../harness/following.ts';
import { request } from '../harness/http.ts';
import { clientFor, WRITERS } from '../harness/kubectl.ts';
import { CANARY, exception, secret, workload } from '../harness/manifests.ts';
import { freePort, must, run, scratch, scratchFile, start, until } from '../harness/processes.ts';
import { ROOT } from '../harness/programs.ts';
import { CHART } from '../harness/release.ts';
import { secretgate } from '../harness/secretgate.ts';

const { kubeconfig, image, releasedImage, busybox } = inject('node');
const cluster = clientFor(kubeconfig);
const helm = (...args) => cluster.helm([...args, '-n', 'secretgate']);
const kubectl = async (...args) => (await must(cluster.kubectl(['-n', 'secretgate', ...args]))).stdout;
const doctor = () => until('doctor to pass', () => must(secretgate(['doctor', '--kubeconfig', kubeconfig])), 300_000);

const POLICY = {
  ...TABLE_POLICY,
  exceptions: { delegated: { namespaces: ['default'], rules: ['gitops-string-data'] } },
};

function install(chart, from, more) {
  const [repository, tag] = from.split(/:(?=[^:]*$)/);
  // An emulated node is slow, and the timeout must not be what fails a write.
  const values = { image: { repository, tag }, timeoutSeconds: 25, policy: POLICY, ...more };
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

/** Judged writes, one after another, for as long as something takes. Every other one needs its exception. None may fail. */
async function underLoad(work) {
  let [running, writes] = [true, 0];
  const failures = [];
  const load = (async () => {
    while (running) {
      const { status, stderr } = await cluster.apply(
        WRITERS.argo,
        secret('default', 'load', { [writes % 2 ? 'stringData' : 'data']: { [`a${writes % 2}`]: `${writes++}` } }),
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

test('an upgrade from 0.2.0 fails no write, and keeps the exceptions', async () => {
  const released = scratch();
  await must(run('sh', ['-c', `git archive 4446a93 charts | tar x -C '${released}'`], { cwd: ROOT }));
  await install(join(released, 'charts/secretgate'), releasedImage);
  await until('the released webhook to enforce', async () => (await verdict()).startsWith('deny'), 300_000);
  await cluster.put(exception('default', 'load'));
  const stored = () => cluster.get('secretexception', 'default', 'load');
  await expect.poll(async () => (await stored()).status?.state).toBe('Active');
  const { spec, metadata } = await stored();
  await underLoad(() => install(CHART, image));
  await doctor();
  expect(await stored()).toMatchObject({ spec, metadata: { uid: metadata.uid }, status: { state: 'Active' } });
});

test('warn and enforce each take effect without a restart', async () => {
  for (const [mode, action] of [
    ['warn', 'allow'],
    ['enforce', 'deny'],
  ]) {
    await install(CHART, image, { policy: { ...POLICY, mode } });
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

test('with recorded changes and the old value, rotation says yes just when no container of any copy holds that', async () => {
  await install(CHART, image, { policy: { ...POLICY, recordChanges: true } });
  await doctor();
  // An earlier test leaves a Helm record that cannot be unpacked, and so cannot be shown to lack the old value.
  await must(cluster.kubectl(['delete', 'secret', '-A', '--field-selector=metadata.name=sh.helm.release.v1.shop.v1']));
  const [old, fresh] = [`${CANARY}-old`, `${CANARY}-new`];
  const reflector = (marks) => ({
    annotations: Object.fromEntries(marks.map(([mark, text]) => [`reflector.v1.k8s.emberstack.com/${mark}`, text])),
  });
  const holders = {
    source: (password) =>
      secret('source', 'db', { data: { password }, ...reflector([['reflection-allowed', 'true']]) }),
    marked: (password) => secret('marked', 'db', { data: { password }, ...reflector([['reflects', 'source/db']]) }),
    unmarked: (password) => secret('unmarked', 'db', { data: { password: `postgres://app:${password}@db` } }),
  };
  const namespaces = Object.keys(holders);
  const spec = {
    containers: [app({ image: busybox, command: ['sleep', '3600'], env: [fromKey('db')] })],
    terminationGracePeriodSeconds: 1,
  };
  const held = async (namespace) =>
    (await cluster.kubectl(['exec', 'web', '-n', namespace, '--', 'sh', '-c', 'echo "$PW"'])).stdout;
  async function startPod(namespace) {
    await later();
    await must(cluster.kubectl(['delete', 'pod', 'web', '-n', namespace, '--ignore-not-found']));
    await until('the Pod to be admitted', () => cluster.put(workload('Pod', spec, { namespace })));
    await expect.poll(() => held(namespace)).toContain(CANARY);
  }
  for (const namespace of namespaces) await cluster.put(holders[await cluster.namespace(namespace)](old));
  await Promise.all(namespaces.map(startPod));

  await later();
  const flags = ['--since', at(0), '--key=password', '--old-value', scratchFile(old), '--kubeconfig', kubeconfig];
  await later();
  const answers = [];
  async function ask() {
    const isHeld = (await Promise.all(namespaces.map(held))).some((value) => value.includes(old));
    answers.push([isHeld, (await secretgate(['rotation', 'source/db', ...flags])).status]);
  }
  await must(cluster.kubectl(['label', 'secret', 'db', '-n', 'source', 'tier=db']));
  await ask();
  for (const namespace of namespaces) {
    await cluster.put(holders[namespace](fresh));
    await ask();
    await startPod(namespace);
    await ask();
  }
  expect((await cluster.get('secret', 'source', 'db')).metadata.annotations['secretgate/changed-at']).toContain(
    '"password"',
  );
  expect(answers).toEqual([...Array(6).fill([true, 1]), [false, 0]]);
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
