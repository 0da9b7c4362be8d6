import { chmodSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { proxyFor } from '../../src/cluster/proxy.ts';
import { startControlPlane } from '../harness/control-plane.ts';
import { CANARY, leaksIn, secret } from '../harness/manifests.ts';
import { run, scratch } from '../harness/processes.ts';
import { BINARY, secretgate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

onCluster('a kubeconfig, beside kubectl', () => {
  let cluster, admin, proxy;
  const tunnels = [];
  beforeAll(async () => {
    cluster = await startControlPlane();
    admin = load(readFileSync(cluster.kubeconfig, 'utf8'));
    await cluster.put(secret('default', 'db', { data: { a: 'b' } }));
    proxy = createServer().on('connect', ({ url }, socket) => {
      tunnels.push(url);
      const upstream = connect(new URL(cluster.url).port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
      for (const end of [socket, upstream]) end.on('error', () => undefined);
      socket.pipe(upstream).pipe(socket);
    });
    await new Promise((ready) => proxy.listen(0, '127.0.0.1', ready));
  });
  afterAll(() => {
    proxy?.close();
    return cluster?.stop();
  });

  /** Whether kubectl and secretgate can read a Secret, and what secretgate said. */
  async function both(user, { server, env, plugin = '' } = {}) {
    const config = {
      ...admin,
      users: [{ name: 'test', user }],
      clusters: [{ name: 'test', cluster: { ...admin.clusters[0].cluster, ...server } }],
    };
    const folder = scratch({ config, token: `${admin.users[0].user.token}\n`, 'bin/plugin': `#!/bin/sh\n${plugin}` });
    chmodSync(join(folder, 'bin/plugin'), 0o755);
    const flags = ['--kubeconfig', join(folder, 'config')];
    const theirs = await run('kubectl', ['get', '--raw=/api/v1/namespaces/default/secrets/db', ...flags], { env });
    const ours = await secretgate(['compare', 'default/db', 'default/db', ...flags], { env });
    return { works: [theirs.status === 0, ours.status === 0], said: ours.stderr };
  }
  const exec = (more) => ({
    exec: {
      apiVersion: 'client.authentication.k8s.io/v1',
      command: './bin/plugin',
      interactiveMode: 'IfAvailable',
      ...more,
    },
  });
  const ANSWER = `printf '{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"%s"}}' $(cat $(dirname $0)/../token)`;

  test.each([
    ['tokenFile', { tokenFile: 'token' }, '', true],
    ['as-groups', { tokenFile: 'token', as: 'someone', 'as-groups': ['a', 'system:masters'] }, '', true],
    ['as alone', { tokenFile: 'token', as: 'someone' }, '', false],
    ['a relative plugin', exec(), ANSWER, true],
    [
      'a plugin that needs the cluster',
      exec({ provideClusterInfo: true }),
      `echo "$KUBERNETES_EXEC_INFO" | grep -q '"server":"https:' && ${ANSWER}`,
      true,
    ],
    ['a plugin that needs a terminal', exec({ interactiveMode: 'Always' }), ANSWER, false],
  ])('%s', async (_, user, plugin, works) => expect((await both(user, { plugin })).works).toEqual([works, works]));

  test('a plugin can prompt on a terminal', async () => {
    const folder = scratch({
      config: { ...admin, users: [{ name: 'test', user: exec({ interactiveMode: 'Always' }) }] },
      token: admin.users[0].user.token,
      'bin/plugin': `#!/bin/sh\necho Code: >&2; read code; [ "$code" = 42 ] && ${ANSWER}`,
    });
    chmodSync(join(folder, 'bin/plugin'), 0o755);
    const command = `'${process.execPath}' '${BINARY}' audit -n default --kubeconfig config`;
    expect(await run('script', ['-qec', command, '/dev/null'], { cwd: folder, input: '42\n' })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('Code:'),
    });
  });

  test.each([
    [exec(), `echo ${CANARY}; exit 3`, '"./bin/plugin" ended with exit status 3'],
    [exec(), `echo ${CANARY}`, 'printed no ExecCredential'],
    [exec({ command: './absent' }), '', '"./absent" could not be started'],
  ])('a failing plugin is named: %#', async (user, plugin, words) => {
    const { works, said } = await both(user, { plugin });
    expect([works, said, leaksIn(said)]).toEqual([[false, false], expect.stringContaining(words), []]);
  });

  test('HTTPS_PROXY is used, and never for loopback', async () => {
    const env = { HTTPS_PROXY: `127.0.0.1:${proxy.address().port}`, NO_PROXY: 'example.com', no_proxy: '' };
    expect([(await both({ tokenFile: 'token' }, { env })).works, tunnels]).toEqual([[true, true], []]);
    const server = { server: 'https://cluster.invalid:6443', 'tls-server-name': '127.0.0.1' };
    expect((await both({ tokenFile: 'token' }, { env, server })).works).toEqual([true, true]);
  });

  test.each([
    ['https://a.example.com', 'example.com', false],
    ['https://example.com', '.example.com', true],
    ['https://badexample.com', 'example.com', true],
    ['https://10.1.2.3:6443', 'x, 10.0.0.0/8', false],
    ['https://a.example.com:6443', 'a.example.com:443', true],
    ['https://a.example.com', '*', false],
  ])('%s with NO_PROXY=%s takes the proxy: %s', (server, NO_PROXY, proxied) => {
    expect(proxyFor(server, { https_proxy: 'proxy:3128', NO_PROXY })).toBe(proxied ? 'http://proxy:3128' : undefined);
  });
});
