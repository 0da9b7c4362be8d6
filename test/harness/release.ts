import { once } from 'node:events';
import { mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { request } from './http.ts';
import { freePort, must, scratch, scratchFile, start, until } from './processes.ts';
import { ROOT } from './programs.ts';
import { BINARY, listening, secretgate } from './secretgate.ts';

export const CHART = join(ROOT, 'charts/secretgate');
export const NAMESPACE = 'secretgate';

/** Lays out a volume as the kubelet does, and swaps its symbolic link on each change. */
function project(folder, files) {
  const version = scratch(files);
  mkdirSync(folder, { recursive: true });
  symlinkSync(version, join(folder, '..next'));
  renameSync(join(folder, '..next'), join(folder, '..data'));
  for (const name of Object.keys(files)) {
    symlinkSync(`..data/${name}`, join(folder, '..next'));
    renameSync(join(folder, '..next'), join(folder, name));
  }
}

/**
 * The unmodified chart, installed by Helm. There is no node, so this plays the kubelet (it runs the Deployment's
 * arguments as processes, with its volumes and its service account) and kube-proxy (it forwards the ClusterIP).
 */
export async function installRelease(cluster, values = {}, { node = [process.execPath], chart = CHART } = {}) {
  const ports = { port: await freePort(), metricsPort: await freePort(), service: { port: await freePort() } };
  const read = async (path) => (await cluster.api('GET', path)).body;
  const core = `/api/v1/namespaces/${NAMESPACE}`;
  const helm = (...args) => cluster.helm([...args, '-n', NAMESPACE]);
  const valuesFile = (chosen) => scratchFile({ ...ports, shutdownDelaySeconds: 1, ...chosen });
  const notes = (await must(helm('install', 'secretgate', chart, '--create-namespace', '-f', valuesFile(values))))
    .stdout;

  const endpoints = new Set();
  const sockets = new Set();
  let [turn, started] = [0, 0];
  const proxy = createServer({ noDelay: true }, (client) => {
    const target = [...endpoints][turn++ % endpoints.size];
    if (!target) return client.resetAndDestroy();
    const upstream = connect({ host: target.ip, port: ports.port, noDelay: true });
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from);
      from
        .on('error', () => to.destroy())
        .on('close', () => sockets.delete(from))
        .pipe(to);
    }
  });
  const { clusterIP } = (await read(`${core}/services/secretgate`)).spec;

  async function projectVolumes(root, pod) {
    for (const { name, mountPath } of pod.containers[0].volumeMounts ?? []) {
      const { configMap, secret } = pod.volumes.find((volume) => volume.name === name);
      const { data } = await read(
        configMap ? `${core}/configmaps/${configMap.name}` : `${core}/secrets/${secret.secretName}`,
      );
      project(
        root + mountPath,
        configMap ? data : Object.fromEntries(Object.entries(data).map(([key, value]) => [key, atob(value)])),
      );
    }
  }

  async function launch(pod, ip, nodeFlags = []) {
    const root = scratch();
    await projectVolumes(root, pod);
    const [{ args, env: variables = [], volumeMounts = [] }] = pod.containers;
    const env = Object.fromEntries(
      variables.map(({ name, value, valueFrom }) => [
        name,
        value ?? { 'status.podIP': ip }[valueFrom.fieldRef.fieldPath],
      ]),
    );
    const expanded = args.map((arg) =>
      volumeMounts.reduce(
        (text, { mountPath }) => text.replace(mountPath, root + mountPath),
        arg.replace(/\$\((\w+)\)/g, (_, name) => env[name]),
      ),
    );
    const KUBECONFIG = await cluster.kubeconfigOf(NAMESPACE, pod.serviceAccountName);
    const [program, ...flags] = node;
    return Object.assign(
      start(program, [...flags, ...nodeFlags, BINARY, ...expanded], { cwd: root, env: { ...env, KUBECONFIG } }),
      {
        root,
        pod,
        ip,
      },
    );
  }

  const release = {
    notes,
    helm,
    ports,
    clusterIP,
    replicas: [],
    /** With `direct`, the replica listens on the ClusterIP itself. */
    async startReplica({ direct, nodeFlags } = {}) {
      const { spec } = (await read(`/apis/apps/v1/namespaces/${NAMESPACE}/deployments/secretgate`)).spec.template;
      const replica = await launch(spec, direct ? clusterIP : `127.0.1.${++started}`, nodeFlags);
      release.replicas.push(replica);
      await listening(replica);
      await until(
        'readiness',
        async () =>
          (await request(`http://${replica.ip}:${ports.metricsPort}/readyz`, { agent: false })).status === 200,
      );
      if (direct) return replica;
      endpoints.add(replica);
      if (!proxy.listening) await once(proxy.listen(ports.service.port, clusterIP), 'listening');
      return replica;
    },
    async stopReplica(replica, signal = 'SIGTERM') {
      const stopped = replica.stop(signal);
      // As in a cluster, the endpoint goes only after the signal has been sent.
      if (signal === 'SIGTERM') await until('the replica to drain', () => replica.stdout.includes('shutting down'));
      endpoints.delete(replica);
      release.replicas.splice(release.replicas.indexOf(replica), 1);
      if (endpoints.size === 0) proxy.close();
      return stopped;
    },
    async stopAll() {
      await Promise.all([...release.replicas].map((replica) => release.stopReplica(replica, 'SIGKILL')));
      for (const socket of sockets) socket.destroy();
    },
    syncVolumes: () => Promise.all(release.replicas.map(({ root, pod }) => projectVolumes(root, pod))),
    upgrade: (next, ...flags) => must(helm('upgrade', 'secretgate', CHART, '-f', valuesFile(next), ...flags)),
    doctor: (...flags) => secretgate(['doctor', '--kubeconfig', cluster.kubeconfig, ...flags]),
    /** Waits until the filter, the certificate and every replica's policy are all in effect. */
    async settled() {
      await release.syncVolumes();
      await until('doctor to pass', () => must(release.doctor()));
      const { metadata } = await read(
        '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/secretgate',
      );
      for (const replica of release.replicas) {
        await until(
          'the policy to load',
          async () => (await replica.policyDigest()) === metadata.annotations['secretgate/policy-sha256'],
        );
      }
    },
    async metric(...query) {
      return (await Promise.all(release.replicas.map((replica) => replica.metric(...query)))).reduce(
        (sum, value) => sum + value,
        0,
      );
    },
    /** Runs `helm test`, and the Pod that it creates. */
    async helmTest() {
      const path = `${core}/pods/secretgate-doctor`;
      const tested = helm('test', 'secretgate');
      const pod = await until('the test Pod', async () =>
        ((found) => found.status?.phase === 'Pending' && found)(await read(path)),
      );
      const doctor = await (await launch(pod.spec)).ended;
      await cluster.api('PATCH', `${path}/status`, { status: { phase: doctor.status === 0 ? 'Succeeded' : 'Failed' } });
      return { helm: await tested, doctor };
    },
    async uninstall() {
      await release.stopAll();
      await must(helm('uninstall', 'secretgate'));
    },
  };
  return release;
}
