import { afterAll, expect, inject, test } from 'vitest';
import { later } from '../harness/following.ts';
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

async function said(name = 'db') {
  const { status, stdout } = await secretgate([
    'rotation',
    `${namespace}/${name}`,
    '--kubeconfig',
    kubeconfig,
    '--format=json',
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

afterAll(() => cluster.kubectl(['delete', 'namespace', namespace, '--wait=false']));

test('rotation agrees with what each container sees', async () => {
  await cluster.namespace(namespace);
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
  await expect.poll(seen).toEqual({ env: 'old', subpath: 'old', volume: 'new' });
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
