import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { request } from './http.ts';
import { clientFor } from './kubectl.ts';
import { freePort, must, scratch, start, until } from './processes.ts';
import { certificate, kubeconfigFor } from './secretgate.ts';

const CONTROLLERS = 'garbagecollector,namespace,serviceaccount,serviceaccount-token,clusterrole-aggregation';

const flags = (options) => Object.entries(options).map(([name, value]) => `--${name}=${value}`);

async function startEtcd(folder, tls) {
  const [url, peer] = [
    `${tls ? 'https' : 'http'}://127.0.0.1:${await freePort()}`,
    `http://127.0.0.1:${await freePort()}`,
  ];
  const etcd = start(
    'etcd',
    flags({
      'data-dir': join(folder, 'etcd'),
      'listen-client-urls': url,
      'advertise-client-urls': url,
      'listen-peer-urls': peer,
      'initial-advertise-peer-urls': peer,
      'initial-cluster': `default=${peer}`,
      ...(tls && { 'cert-file': tls.cert, 'key-file': tls.key, 'trusted-ca-file': tls.ca, 'client-cert-auth': true }),
    }),
  );
  return Object.assign(etcd, { url });
}

/** Real etcd, kube-apiserver and, if asked for, kube-controller-manager, as processes on loopback. */
export async function startControlPlane({ controllers = false, etcdTls, apiServerFlags = {} } = {}) {
  const [tls, token, port] = [await certificate(), randomUUID(), await freePort()];
  const folder = scratch({
    'tls.crt': tls.cert,
    'tls.key': tls.key,
    'accounts.key': generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
      type: 'pkcs1',
      format: 'pem',
    }),
    'tokens.csv': `${token},admin,admin,system:masters\n`,
  });
  const url = `https://127.0.0.1:${port}`;
  const kubeconfig = kubeconfigFor(url, { ca: tls.ca, token });
  const etcd = await startEtcd(folder, etcdTls);
  const processes = [etcd];

  function api(method, path, body, { as, headers, ...options } = {}) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const identity = { authorization: `Bearer ${token}`, ...(as && { 'impersonate-user': as }) };
    return request(url + path, {
      method,
      body,
      ca: tls.ca,
      ...options,
      headers: { 'content-type': type, ...identity, ...headers },
    });
  }

  let apiServer;
  /** Resolves to whether it came up. */
  async function restartApiServer(extra = {}) {
    await apiServer?.stop();
    const options = {
      'etcd-servers': etcd.url,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': port,
      'cert-dir': folder,
      'tls-cert-file': 'tls.crt',
      'tls-private-key-file': 'tls.key',
      'token-auth-file': 'tokens.csv',
      'authorization-mode': 'RBAC',
      'service-account-key-file': 'accounts.key',
      'service-account-signing-key-file': 'accounts.key',
      'service-account-issuer': 'https://kubernetes.default.svc',
      // Every ClusterIP is then a loopback address, on which a test can stand in for a Service.
      'service-cluster-ip-range': '127.96.0.0/16',
      'endpoint-reconciler-type': 'none',
      'disable-admission-plugins': 'ServiceAccount',
      ...(etcdTls && { 'etcd-cafile': etcdTls.ca, 'etcd-certfile': etcdTls.cert, 'etcd-keyfile': etcdTls.key }),
    };
    apiServer = start('kube-apiserver', flags({ ...options, ...apiServerFlags, ...extra }), { cwd: folder });
    processes.push(apiServer);
    // Readiness is not asked for: it stays false while stored Secrets cannot be decrypted.
    const up = async (path) => (await api('GET', path)).status === 200;
    await until(
      'the API server',
      async () => apiServer.status !== undefined || ((await up('/livez')) && up('/api/v1/namespaces/default')),
    );
    return apiServer.status === undefined;
  }

  const stop = () => Promise.all(processes.map((child) => child.stop()));
  const client = clientFor(kubeconfig);
  try {
    if (!(await restartApiServer())) throw new Error(`kube-apiserver ended:\n${apiServer.output}\n${etcd.output}`);
    await client.prepare();
  } catch (error) {
    await stop();
    throw error;
  }

  /** The garbage collector is slow to notice a new CRD, so a test that needs one starts the controllers after it. */
  function startControllers() {
    const options = {
      kubeconfig,
      controllers: CONTROLLERS,
      'secure-port': 0,
      'leader-elect': false,
      'use-service-account-credentials': true,
      'service-account-private-key-file': 'accounts.key',
    };
    processes.push(start('kube-controller-manager', flags(options), { cwd: folder }));
  }
  if (controllers) startControllers();

  /** A kubeconfig with no more rights than a service account has. */
  async function kubeconfigOf(namespace, account) {
    const { stdout } = await must(client.kubectl(['create', 'token', account, '-n', namespace]));
    return kubeconfigFor(url, { ca: tls.ca, token: stdout.trim() });
  }

  return {
    ...client,
    url,
    api,
    etcd,
    minorVersion: async () => parseInt((await api('GET', '/version')).body.gitVersion.split('.')[1]),
    apiServerLog: () => apiServer.output,
    restartApiServer,
    startControllers,
    kubeconfigOf,
    stop,
  };
}
