import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { clusterAt } from '../../src/cluster/client.ts';
import { credentialsFor } from '../../src/cluster/kubeconfig.ts';
import { certificatesFromIntermediate, clientCertificates } from '../harness/client-certificates.ts';
import { startControlPlane } from '../harness/control-plane.ts';
import { fakeServer } from '../harness/http.ts';
import { objectOf, secret } from '../harness/manifests.ts';
import { freePort, must, run, scratch, scratchFile, start, until } from '../harness/processes.ts';
import { BINARY, certificate, listening, secretgate, startWebhook } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

const SECRET_PATH = '/api/v1/namespaces/default/secrets/db';
const READ_WITH_KUBECTL = ['get', `--raw=${SECRET_PATH}`];
const READ_WITH_SECRETGATE = ['compare', 'default/db', 'default/db'];
const UNTRUSTED = 'cannot reach the API server: its certificate is not trusted';

const configOf = (cluster, user) => ({
  apiVersion: 'v1',
  kind: 'Config',
  'current-context': 'test',
  clusters: [{ name: 'test', cluster }],
  users: [{ name: 'test', user }],
  contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
});
const clientOf = (file) => clusterAt(credentialsFor({ files: [file] }));
const twenty = (make) => Promise.all(Array.from({ length: 20 }, make));

/** A credential plugin that prints each of these statuses in turn, and from then on the last. */
function pluginGiving(...statuses) {
  const apiVersion = 'client.authentication.k8s.io/v1';
  const folder = scratch({
    answers: statuses.map((status) => `${JSON.stringify({ apiVersion, kind: 'ExecCredential', status })}\n`).join(''),
    runs: '',
    plugin: '#!/bin/sh\ncd "$(dirname "$0")"; echo >> runs; head -n "$(wc -l < runs)" answers | tail -n 1\n',
  });
  chmodSync(join(folder, 'plugin'), 0o755);
  return {
    exec: { apiVersion, command: join(folder, 'plugin'), interactiveMode: 'Never' },
    runs: () => readFileSync(join(folder, 'runs')).length,
  };
}

onCluster('credentials and CAs, on a real API server', () => {
  let cluster, direct, token, intermediate, people, accountToken;
  /** The API server serves this certificate to a client that asks for the name "api". */
  const serving = ({ files }) => ({ 'tls-sni-cert-key': `${files.api.cert},${files.api.key}:api` });
  const byName = (fields) => ({ server: cluster.url, 'tls-server-name': 'api', ...fields });

  beforeAll(async () => {
    intermediate = await certificatesFromIntermediate('api', 'etcd');
    people = await clientCertificates('developer');
    cluster = await startControlPlane({
      etcdTls: intermediate.files.etcd,
      apiServerFlags: { ...serving(intermediate), 'client-ca-file': people.files.developer.ca },
    });
    const admin = load(readFileSync(cluster.kubeconfig, 'utf8'));
    [direct, token] = [admin.clusters[0].cluster, admin.users[0].user.token];
    await cluster.put(
      secret('default', 'db', { data: { a: 'b' } }),
      objectOf('v1', 'ServiceAccount', 'default', 'pod'),
    );
    await must(
      cluster.kubectl([
        'create',
        'clusterrolebinding',
        'pod',
        '--clusterrole=cluster-admin',
        '--serviceaccount=default:pod',
      ]),
    );
    accountToken = (await must(cluster.kubectl(['create', 'token', 'pod']))).stdout.trim();
  });
  afterAll(() => cluster?.stop());

  /** Whether kubectl and secretgate can read a Secret. */
  async function both(server, user) {
    const flags = ['--kubeconfig', scratchFile(configOf(server, user))];
    const theirs = await run('kubectl', [...READ_WITH_KUBECTL, ...flags]);
    const ours = await secretgate([...READ_WITH_SECRETGATE, ...flags]);
    return [theirs.status === 0, ours.status === 0];
  }

  /** Resolves once a webhook's watch has brought it a policy that did not exist before. */
  async function expectToFollowPolicy(webhook) {
    const before = await webhook.policyDigest();
    const data = { 'policy.yaml': `mode: warn # ${crypto.randomUUID()}` };
    await cluster.put(objectOf('v1', 'ConfigMap', 'default', 'policy', { data }));
    await until('the new policy', async () => (await webhook.policyDigest()) !== before);
  }
  const WATCH_POLICY = '--policy-config-map=default/policy';
  const CANNOT_WATCH = "cannot watch the policy's ConfigMap";

  describe('a CA file that holds only an intermediate', () => {
    test('is trusted, and another intermediate of the same name is not', async () => {
      expect(await both(byName({ 'certificate-authority': intermediate.files.api.ca }), { token })).toEqual([
        true,
        true,
      ]);
      const other = await certificatesFromIntermediate();
      expect(await both(byName({ 'certificate-authority-data': btoa(other.ca) }), { token })).toEqual([false, false]);
    });

    test('is trusted through a proxy', async () => {
      let tunnels = 0;
      const proxy = createServer().on('connect', (_, socket) => {
        tunnels++;
        const upstream = connect(new URL(cluster.url).port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
        for (const end of [socket, upstream]) end.on('error', () => undefined);
        socket.pipe(upstream).pipe(socket);
      });
      await once(proxy.listen(0, '127.0.0.1'), 'listening');
      onTestFinished(() => void proxy.close());
      const server = byName({
        'certificate-authority': intermediate.files.api.ca,
        'proxy-url': `http://127.0.0.1:${proxy.address().port}`,
      });
      expect(await both(server, { token })).toEqual([true, true]);
      expect(tunnels).toBeGreaterThanOrEqual(2);
    });

    test('is trusted for etcd, as by the API server', async () => {
      const { ca, cert, key } = intermediate.files.etcd;
      const status = (trusted) =>
        secretgate([
          'encryption',
          'status',
          '--etcd',
          cluster.etcd.url,
          '--cacert',
          trusted,
          '--cert',
          cert,
          '--key',
          key,
        ]);
      expect(await status(ca)).toMatchObject({ status: 0, stdout: expect.stringContaining('1 Secret at revision') });
      expect((await status(people.files.developer.ca)).status).toBe(2);
    });
  });

  describe('a credential plugin', () => {
    test('is run again after a 401, as by kubectl', async () => {
      const [theirs, ours] = [0, 1].map(() => pluginGiving({ token: 'revoked' }, { token }));
      const flags = ({ exec }) => ['--kubeconfig', scratchFile(configOf(direct, { exec }))];
      await run('kubectl', [...READ_WITH_KUBECTL, ...flags(theirs)]);
      await must(secretgate(['explain', 'default/db', ...flags(ours)]));
      expect([theirs.runs(), ours.runs()]).toEqual([2, 2]);
    });

    test('is run again only once for many calls that are refused together', async () => {
      const { exec, runs } = pluginGiving({ token: 'revoked' }, { token });
      const client = clientOf(scratchFile(configOf(direct, { exec })));
      await twenty(() => client.call(SECRET_PATH, { deadline: 60_000 }));
      expect(runs()).toBe(2);
    });

    test('that is always refused ends in the 401', async () => {
      const { exec, runs } = pluginGiving({ token: 'revoked' });
      await expect(clientOf(scratchFile(configOf(direct, { exec }))).call(SECRET_PATH)).rejects.toThrow('401');
      expect(runs()).toBe(2);
    });

    test('may replace a refused client certificate', async () => {
      const statusOf = ({ pairs: { developer } }) => ({
        clientCertificateData: developer.cert,
        clientKeyData: developer.key,
      });
      const { exec } = pluginGiving(statusOf(await clientCertificates('developer')), statusOf(people));
      expect((await clientOf(scratchFile(configOf(direct, { exec }))).call(SECRET_PATH)).status).toBe(200);
    });

    test.each([
      ['token', () => ({ token })],
      [
        'certificate',
        () => ({ 'client-certificate': people.files.developer.cert, 'client-key': people.files.developer.key }),
      ],
    ])('is not run beside a fixed %s', async (_, fixed) => {
      const { exec, runs } = pluginGiving({ token: 'revoked' });
      expect([await both(direct, { exec, ...fixed() }), runs()]).toEqual([[true, true], 0]);
    });
  });

  // The account's folder is put in place in a mount namespace of the command's own, which some systems do not allow.
  describe.skipIf(spawnSync('unshare', ['-rm', 'true']).status !== 0)('in a Pod', () => {
    const MOUNT = `mount -t tmpfs tmpfs /var/run && mkdir -p /var/run/secrets/kubernetes.io &&
      ln -s "$ACCOUNT" /var/run/secrets/kubernetes.io/serviceaccount && exec "$@"`;
    function inPod(account, command) {
      const env = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: new URL(cluster.url).port };
      const cwd = scratch();
      return start('unshare', ['-rm', 'sh', '-c', MOUNT, 'sh', ...command], {
        cwd,
        env: { ...env, ACCOUNT: account, HOME: cwd },
      });
    }
    const clusterCa = () => atob(direct['certificate-authority-data']);
    const reading = [process.execPath, BINARY, ...READ_WITH_SECRETGATE];

    test("the Pod's account is used", async () => {
      const account = scratch({ token: accountToken, 'ca.crt': clusterCa(), namespace: 'default' });
      expect((await inPod(account, ['kubectl', ...READ_WITH_KUBECTL]).ended).status).toBe(0);
      expect((await inPod(account, reading).ended).status).toBe(0);
    });

    test('a missing CA file is named', async () => {
      expect((await inPod(scratch({ token: accountToken }), reading).ended).stderr).toContain(
        'cannot read /var/run/secrets/kubernetes.io/serviceaccount/ca.crt: no such file or folder',
      );
    });

    test('a CA that the kubelet replaces is taken up without a restart', async () => {
      const account = scratch({ token: accountToken, 'ca.crt': people.ca });
      const serve = [process.execPath, BINARY, 'serve', '--port=0', '--metrics-port=0', WATCH_POLICY];
      const webhook = await listening(inPod(account, serve));
      onTestFinished(() => webhook.stop());
      await until('the watch to fail', () => webhook.stdout.includes(CANNOT_WATCH));
      writeFileSync(join(account, 'ca.crt'), clusterCa());
      await expectToFollowPolicy(webhook);
    });
  });

  test('after the cluster changes its CA, running webhooks take it from their kubeconfig or its CA file', async () => {
    const caFile = scratchFile(intermediate.ca);
    const embedding = ({ ca }) =>
      JSON.stringify(configOf(byName({ 'certificate-authority-data': btoa(ca) }), { token }));
    const kubeconfigs = [
      scratchFile(embedding(intermediate)),
      scratchFile(configOf(byName({ 'certificate-authority': caFile }), { token })),
    ];
    const webhooks = await Promise.all(
      kubeconfigs.map((kubeconfig) => startWebhook({ kubeconfig, args: [WATCH_POLICY] })),
    );
    onTestFinished(() => Promise.all(webhooks.map((webhook) => webhook.stop())));
    for (const webhook of webhooks) await expectToFollowPolicy(webhook);

    const next = await clientCertificates('api');
    await cluster.restartApiServer(serving(next));
    for (const kubeconfig of kubeconfigs)
      await expect(clientOf(kubeconfig).call(SECRET_PATH)).rejects.toThrow(UNTRUSTED);
    writeFileSync(kubeconfigs[0], embedding(next));
    writeFileSync(caFile, next.ca);
    for (const webhook of webhooks) await expectToFollowPolicy(webhook);
  });
});

describe('a server whose certificate the kubeconfig does not lead to', () => {
  let server, tls, stale;
  beforeAll(async () => {
    [tls, stale] = [await certificate(), await certificate()];
    server = await fakeServer(() => ({}), { cert: tls.cert, key: tls.key });
  });
  afterAll(() => server.stop());
  const trusting = ({ ca }, { url = server.url, token = 'first' } = {}) =>
    JSON.stringify(configOf({ server: url, 'certificate-authority-data': btoa(ca) }, { token }));

  test('is reached by calls under way once the file has its CA, still as the same user', async () => {
    const file = scratchFile(trusting(stale));
    const client = clientOf(file);
    await expect(client.call('/')).rejects.toThrow(UNTRUSTED);
    writeFileSync(file, trusting(tls, { token: 'second' }));
    await twenty(() => client.call('/', { deadline: 60_000 }));
    expect(server.requests.map(({ headers }) => headers.authorization)).toEqual(Array(20).fill('Bearer first'));
  });

  test('is not trusted on the word of a CA that the file gives for another server', async () => {
    const file = scratchFile(trusting(stale));
    const client = clientOf(file);
    writeFileSync(file, trusting(tls, { url: `${server.url}/other` }));
    await expect(client.call('/')).rejects.toThrow(UNTRUSTED);
  });

  test('is reported as such when the kubeconfig came through a pipe, or has gone', async () => {
    const file = scratchFile(trusting(stale));
    const script = `"$0" "$@" --kubeconfig <(cat '${file}')`;
    const piped = await run('bash', ['-c', script, process.execPath, BINARY, ...READ_WITH_SECRETGATE]);
    expect(piped.stderr).toContain(UNTRUSTED);
    const client = clientOf(file);
    rmSync(file);
    await expect(client.call('/')).rejects.toThrow(UNTRUSTED);
  });

  test('stays untrusted under NODE_TLS_REJECT_UNAUTHORIZED=0', async () => {
    const env = { NODE_TLS_REJECT_UNAUTHORIZED: '0', KUBECONFIG: scratchFile(trusting(stale)) };
    expect((await secretgate(READ_WITH_SECRETGATE, { env })).stderr).toContain(UNTRUSTED);
  });
});

test('calls share a connection', async () => {
  const ports = new Set();
  const server = createServer((request, response) => {
    ports.add(request.socket.remotePort);
    response.end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const fields = { server: `http://127.0.0.1:${server.address().port}`, 'certificate-authority': scratchFile('CA') };
  const client = clientOf(scratchFile(configOf(fields, {})));
  for (let call = 0; call < 5; call++) await client.call('/');
  expect(ports.size).toBe(1);
});

test.each([
  ['certificate-authority', { 'certificate-authority': 'absent' }, {}],
  ['client-key', {}, { 'client-key': 'absent' }],
  ['tokenFile', {}, { tokenFile: 'absent' }],
])('a %s that cannot be read is named', async (_, server, user) => {
  const folder = scratch({ config: configOf({ server: `https://127.0.0.1:${await freePort()}`, ...server }, user) });
  expect(await secretgate(READ_WITH_SECRETGATE, { env: { KUBECONFIG: join(folder, 'config') } })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`cannot read ${join(folder, 'absent')}: no such file or folder`),
  });
});
