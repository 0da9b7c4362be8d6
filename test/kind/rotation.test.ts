import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { at, fromKey, later, mounted } from '../harness/following.ts';
import { clientFor } from '../harness/kubectl.ts';
import { secret, workload } from '../harness/manifests.ts';
import { must, until } from '../harness/processes.ts';
import { secretgate } from '../harness/secretgate.ts';

const { kubeconfig, busybox } = inject('node');
const cluster = clientFor(kubeconfig);
const namespace = `rotation-${process.pid}`;
const kubectl = async (...args) => (await must(cluster.kubectl(['-n', namespace, ...args]))).stdout;
const WAYS = {
  env: { env: [{ name: 'PW', valueFrom: { secretKeyRef: { name: 'db', key: 'pw' } } }] },
  subpath: { volumeMounts: [{ name: 'db', mountPath: '/db/pw', subPath: 'pw' }] },
  volume: { volumeMounts: [{ name: 'db', mountPath: '/db' }] },
};

async function seen() {
  const read = (container) =>
    kubectl('exec', 'deploy/web', '-c', container, '--', 'sh', '-c', 'echo ${PW:-$(cat /db/pw)}').catch(() => 'down');
  return Object.fromEntries(await Promise.all(Object.keys(WAYS).map(async (way) => [way, (await read(way)).trim()])));
}

async function said(name = 'db', ...flags) {
  const { status, stdout } = await secretgate([
    'rotation',
    `${namespace}/${name}`,
    '--kubeconfig',
    kubeconfig,
    '--format=json',
    ...flags,
  ]);
  const { containers } = JSON.parse(stdout);
  return {
    status,
    ...Object.fromEntries(containers.map(({ container, state }) => [container, state])),
    restart: containers.find(({ restart }) => restart)?.restart,
  };
}

async function setPassword(pw) {
  const now = Date.now();
  await until('the two seconds that order two times', () => Date.now() > now + 3000);
  await cluster.put(secret(namespace, 'db', { stringData: { pw } }));
}

beforeAll(() => cluster.namespace(namespace));
afterAll(() => cluster.kubectl(['delete', 'namespace', namespace, '--wait=false']));

test('rotation agrees with what each container sees', async () => {
  await setPassword('old');
  const command = ['sh', '-c', 'until [ -e /end ]; do sleep 2; done'];
  const containers = Object.entries(WAYS).map(([name, way]) => ({ name, image: busybox, command, ...way }));
  // The second volume names no Secret that exists, and no container mounts it. secret-missing relies on such a Pod starting.
  const volumes = [
    { name: 'db', secret: { secretName: 'db' } },
    { name: 'spare', secret: { secretName: 'absent' } },
  ];
  await cluster.put(workload('Deployment', { containers, volumes, terminationGracePeriodSeconds: 1 }, { namespace }));
  await expect.poll(seen).toEqual({ env: 'old', subpath: 'old', volume: 'old' });
  await expect.poll(said).toEqual({ status: 0, env: 'current', subpath: 'current', volume: 'current' });

  await setPassword('new');
  expect(await said()).toMatchObject({ status: 1, volume: 'file pending' });
  await expect.poll(said).toMatchObject({ volume: 'file updated' });
  expect(await seen()).toEqual({ env: 'old', subpath: 'old', volume: 'new' });
  const restart = `kubectl rollout restart deployment/web -n ${namespace}`;
  expect(await said()).toEqual({ status: 1, env: 'behind', subpath: 'behind', volume: 'file updated', restart });

  await kubectl('exec', 'deploy/web', '-c', 'subpath', '--', 'sh', '-c', ': > /end');
  await expect.poll(seen).toEqual({ env: 'old', subpath: 'new', volume: 'new' });
  await expect.poll(said).toMatchObject({ status: 1, env: 'behind', subpath: 'current' });

  await kubectl(...restart.split(' ').slice(1));
  await expect.poll(said).toEqual({ status: 0, env: 'current', subpath: 'current', volume: 'current' });
  expect(await seen()).toEqual({ env: 'new', subpath: 'new', volume: 'new' });
});

test('the volume of an immutable Secret keeps its value when the Secret is replaced, and rotation says so', async () => {
  const frozen = (pw) => secret(namespace, 'frozen-v1', { stringData: { pw }, immutable: true });
  const file = (name) => kubectl('exec', 'cold', '--', 'cat', `/${name}/pw`).catch(() => 'down');
  const names = ['frozen-v1', 'db'];
  const container = {
    name: 'app',
    image: busybox,
    command: ['sleep', '3600'],
    volumeMounts: names.map((name) => ({ name, mountPath: `/${name}` })),
  };
  const volumes = names.map((name) => ({ name, secret: { secretName: name } }));
  await cluster.put(
    frozen('old'),
    workload(
      'Pod',
      { containers: [container], volumes, terminationGracePeriodSeconds: 1 },
      { namespace, name: 'cold' },
    ),
  );
  await expect.poll(() => file('frozen-v1')).toBe('old');

  await setPassword('first');
  await kubectl('delete', 'secret', 'frozen-v1');
  await cluster.put(frozen('new'));
  // Two changes of its neighbour show that the kubelet has been over this Pod's volumes since.
  for (const pw of ['second', 'third']) {
    await setPassword(pw);
    await kubectl('annotate', 'pod', 'cold', '--overwrite', `sync=${pw}`);
    await expect.poll(() => file('db')).toBe(pw);
  }
  expect(await file('frozen-v1')).toBe('old');
  expect(await said('frozen-v1')).toMatchObject({ status: 1, app: 'behind' });
});

test('a node hands the old value of a replaced immutable Secret to restarted and new containers, and rotation gives no yes', async () => {
  const frozen = (pw) => secret(namespace, 'kept', { stringData: { pw }, immutable: true });
  const container = {
    name: 'app',
    image: busybox,
    command: ['sh', '-c', 'until [ -e /end ]; do sleep 2; done'],
    env: [{ name: 'PW', valueFrom: { secretKeyRef: { name: 'kept', key: 'pw' } } }],
    volumeMounts: [{ name: 'kept', mountPath: '/kept' }],
  };
  const volumes = [{ name: 'kept', secret: { secretName: 'kept' } }];
  const pod = (name) =>
    workload('Pod', { containers: [container], volumes, terminationGracePeriodSeconds: 1 }, { namespace, name });
  const held = (name) => kubectl('exec', name, '--', 'sh', '-c', 'printf "$PW "; cat /kept/pw').catch(() => 'down');
  await cluster.put(frozen('old'), pod('first'));
  await expect.poll(() => held('first')).toBe('old old');

  await later();
  await kubectl('delete', 'secret', 'kept');
  await cluster.put(frozen('new'));
  await later();
  await kubectl('exec', 'first', '--', 'sh', '-c', ': > /end');
  await expect
    .poll(async () => (await cluster.get('pod', namespace, 'first')).status.containerStatuses[0].restartCount)
    .toBe(1);
  await cluster.put(pod('second'));
  for (const name of ['first', 'second']) await expect.poll(() => held(name)).not.toBe('down');
  expect([await held('first'), await held('second')]).toEqual(['old old', 'old old']);
  expect(await said('kept')).toMatchObject({ status: 1, restart: undefined });

  await kubectl('delete', 'pod', 'first', 'second');
  await cluster.put(pod('third'));
  await expect.poll(() => held('third')).not.toBe('down');
  expect([await held('third'), (await said('kept')).status]).toEqual(['new new', 0]);
});

const SLEEP = ['sleep', '3600'];
const podOf = (name, spec) => workload('Pod', { terminationGracePeriodSeconds: 1, ...spec }, { namespace, name });
const putValue = (name, password) =>
  later().then(() => cluster.put(secret(namespace, name, { stringData: { password } })));
const printed = (pod, script) => kubectl('exec', pod, '-c', 'app', '--', 'sh', '-c', script).catch(() => 'down');
function mounting(name, command, mount) {
  const { containers, volumes } = mounted(name, mount);
  return { containers: [{ ...containers[0], image: busybox, command }], volumes };
}

test('what an init container rendered stays old, and rotation waits for a new Pod', async () => {
  const volumeMounts = [{ name: 'rendered', mountPath: '/etc/app' }];
  const render = ['sh', '-c', 'printf $PW > /etc/app/pw'];
  const pod = podOf('rendering', {
    initContainers: [{ name: 'render', image: busybox, command: render, env: [fromKey('input')], volumeMounts }],
    containers: [{ name: 'app', image: busybox, command: SLEEP, volumeMounts }],
    volumes: [{ name: 'rendered', emptyDir: {} }],
  });
  const held = () => printed('rendering', 'cat /etc/app/pw');
  await putValue('input', 'old');
  await later().then(() => cluster.put(pod));
  await expect.poll(held).toBe('old');
  await putValue('input', 'new');
  expect([await held(), await said('input')]).toMatchObject(['old', { status: 1, render: 'behind' }]);
  await kubectl('delete', 'pod', 'rendering');
  await later().then(() => cluster.put(pod));
  await expect.poll(held).toBe('new');
  await expect.poll(() => said('input')).toMatchObject({ status: 0 });
});

test('a container keeps the value of an earlier version that was pruned, and rotation gives no yes', async () => {
  await putValue('login-v1', 'old');
  await cluster.put(
    podOf('earlier', { containers: [{ name: 'app', image: busybox, command: SLEEP, env: [fromKey('login-v1')] }] }),
  );
  await expect.poll(() => printed('earlier', 'printf $PW')).toBe('old');
  await putValue('login-v2', 'new');
  await kubectl('delete', 'secret', 'login-v1');
  expect([await printed('earlier', 'printf $PW'), (await said('login-v2')).status]).toEqual(['old', 2]);
  await kubectl('delete', 'pod', 'earlier');
  expect((await said('login-v2')).status).toBe(0);
});

test('the volume of a Pod that is being deleted stays old, and rotation gives no yes', async () => {
  await putValue('drained', 'old');
  await cluster.put(podOf('draining', { ...mounting('drained', SLEEP), terminationGracePeriodSeconds: 300 }));
  await expect.poll(() => printed('draining', 'cat /v/password')).toBe('old');
  await kubectl('delete', 'pod', 'draining', '--wait=false');
  await putValue('drained', 'new');
  const changedAt = Date.now();
  await until('a kubelet to have had its time', () => Date.now() > changedAt + 120_000, 180_000);
  expect([await printed('draining', 'cat /v/password'), (await said('drained')).status]).toEqual(['old', 2]);
  await kubectl('delete', 'pod', 'draining', '--force');
});

test('rotation gives no yes for a volume on a node that has stopped answering', async () => {
  const ready = (type) => ({ type, status: 'True', lastHeartbeatTime: at(0), lastTransitionTime: at(0) });
  const node = {
    metadata: { name: namespace },
    spec: { unschedulable: true },
    status: { conditions: [ready('Ready')] },
  };
  const pods = { 'lost-ready': true, 'lost-unready': false };
  for (const name of Object.keys(pods)) await putValue(name, 'old');
  await cluster.put(
    { apiVersion: 'v1', kind: 'Node', ...node },
    ...Object.keys(pods).map((name) => podOf(name, { ...mounted(name), nodeName: namespace })),
  );
  for (const [name, isReady] of Object.entries(pods)) {
    const status = {
      phase: 'Running',
      conditions: ['Ready', 'ContainersReady'].map((type) => ({ type, status: isReady ? 'True' : 'False' })),
      containerStatuses: [{ name: 'app', image: 'app', ready: isReady, state: { running: { startedAt: at(0) } } }],
    };
    await kubectl('patch', 'pod', name, '--subresource=status', '-p', JSON.stringify({ status }));
    await putValue(name, 'new');
  }
  // A cluster may give a node as long as ten minutes.
  for (const name of Object.keys(pods))
    await expect
      .poll(() => said(name, '--volume-delay=0'), { timeout: 780_000, interval: 5000 })
      .toMatchObject({ status: 2, app: 'unknown' });
  await kubectl('delete', 'pod', ...Object.keys(pods), '--force');
  await kubectl('delete', 'node', namespace);
});

test('a container that starts after the change in an older Pod can get the old file, and rotation gives no yes', async () => {
  const { containers, volumes } = mounting('raced', SLEEP, { mountPath: '/pw', subPath: 'password' });
  // Like the pull of an image, this hook holds the next container up after the volumes have been filled.
  const postStart = { exec: { command: ['sh', '-c', 'until [ -e /go ]; do sleep 1; done'] } };
  const slow = {
    name: 'slow',
    image: busybox,
    command: ['sh', '-c', 'sleep 40; : > /go; sleep 3600'],
    lifecycle: { postStart },
  };
  await putValue('raced', 'old');
  await cluster.put(podOf('racing', { containers: [slow, ...containers], volumes }));
  await until('the first container', async () => (await kubectl('events', '--for=pod/racing')).includes('Started'));
  await putValue('raced', 'new');
  expect(await said('raced')).toMatchObject({ status: 1, app: 'file pending' });
  await expect.poll(() => printed('racing', 'cat /pw')).not.toBe('down');
  expect(await printed('racing', 'cat /pw')).toBe('old');
  await expect.poll(() => said('raced')).toMatchObject({ status: 2, app: 'unknown' });
});

test('a projected volume stays old while another of its sources is missing, and rotation gives no yes', async () => {
  const { containers } = mounting('projected', SLEEP);
  const sources = [{ secret: { name: 'projected' } }, { configMap: { name: 'beside' } }];
  const held = () => printed('projecting', 'cat /v/password');
  await putValue('projected', 'old');
  await kubectl('create', 'configmap', 'beside');
  await cluster.put(podOf('projecting', { containers, volumes: [{ name: 'v', projected: { sources } }] }));
  await expect.poll(held).toBe('old');
  await kubectl('delete', 'configmap', 'beside');
  await putValue('projected', 'new');
  const changedAt = Date.now();
  await until('a kubelet to have had its time', () => Date.now() > changedAt + 120_000, 180_000);
  expect([await held(), await said('projected')]).toMatchObject(['old', { status: 2, restart: undefined }]);

  await kubectl('create', 'configmap', 'beside');
  expect(await said('projected')).toMatchObject({ status: 1, app: 'file pending' });
  await expect.poll(() => said('projected')).toMatchObject({ status: 0 });
  expect(await held()).toBe('new');
});

test(
  'a projected volume stays old once the token of a deleted account has expired',
  { timeout: 1_500_000 },
  async () => {
    const { containers } = mounting('beside-token', SLEEP);
    // The shortest life that a token may have. Until it ends, the kubelet goes on with the one that it has.
    const expirationSeconds = 600;
    const sources = [
      { secret: { name: 'beside-token' } },
      { serviceAccountToken: { path: 'token', expirationSeconds } },
    ];
    const held = () => printed('with-token', 'cat /v/password');
    const seconds = (what, amount, from = Date.now()) =>
      until(what, () => Date.now() > from + amount * 1000, (amount + 60) * 1000);
    await putValue('beside-token', 'old');
    await kubectl('create', 'serviceaccount', 'web');
    const volumes = [{ name: 'v', projected: { sources } }];
    await cluster.put(podOf('with-token', { serviceAccountName: 'web', containers, volumes }));
    await expect.poll(held).toBe('old');
    await kubectl('delete', 'serviceaccount', 'web');
    await seconds('the token to expire', expirationSeconds);
    await putValue('beside-token', 'new');
    await seconds('a kubelet to have had its time', 120);
    expect([await held(), await said('beside-token')]).toMatchObject(['old', { status: 2 }]);

    await kubectl('create', 'serviceaccount', 'web');
    await expect.poll(() => said('beside-token')).toMatchObject({ status: 0 });
    expect(await held()).toBe('new');
  },
);
