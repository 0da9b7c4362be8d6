// Pods without a kubelet, and the commands that follow a Secret.
import { expect } from 'vitest';
import { timeOf } from '../../src/text/time.ts';
import { parseJson } from '../../src/yaml/json.ts';
import { CANARY, leaksIn, objectOf, secret, workload } from './manifests.ts';
import { until } from './processes.ts';
import { secretgate } from './secretgate.ts';

export const at = (seconds) => timeOf(Date.now() + seconds * 1000);
export const app = (more) => ({ name: 'app', image: 'app', ...more });
export const fromKey = (name, key = 'password', more = {}) => ({
  name: 'PW',
  valueFrom: { secretKeyRef: { name, key, ...more } },
});
export const readingEnv = (name, key) => ({ containers: [app({ env: [fromKey(name, key)] })] });
export const mounted = (secretName, mount = {}) => ({
  containers: [app({ volumeMounts: [{ name: 'v', mountPath: '/v', ...mount }] })],
  volumes: [{ name: 'v', secret: { secretName } }],
});
export const rbac = (kind, namespace, name, rest) =>
  objectOf('rbac.authorization.k8s.io/v1', kind, namespace, name, rest);
export const condition = (type, status) => ({ conditions: [{ type, status, message: CANARY }] });

/** Stored times have an order only if they are two whole seconds apart. */
export function later() {
  const end = (Math.floor(Date.now() / 1000) + 2) * 1000;
  return until('the clock to move on', () => Date.now() > end);
}

export function following(cluster) {
  let namespaces = 0;
  async function call(method, path, body, options) {
    const answer = await cluster.api(method, path, body, options);
    expect(answer.status, answer.body?.message).toBeLessThan(300);
    return answer.body;
  }
  const pods = (namespace) => `/api/v1/namespaces/${namespace}/pods`;
  const secrets = (namespace) => `/api/v1/namespaces/${namespace}/secrets`;
  const setStart = (namespace, name, startedAt, restartCount = 0) =>
    call('PATCH', `${pods(namespace)}/${name}/status`, {
      status: {
        phase: 'Running',
        containerStatuses: [{ name: 'app', image: 'app', restartCount, state: { running: { startedAt } } }],
      },
    });
  async function ask(args, kubeconfig = cluster.kubeconfig) {
    const result = await secretgate([...args, '--kubeconfig', kubeconfig]);
    expect(leaksIn(result.stdout + result.stderr)).toEqual([]);
    return { ...result, json: parseJson(result.stdout) };
  }
  return {
    call,
    pods,
    secrets,
    setStart,
    ask,
    json: async (...args) => (await ask([...args, '--format=json'])).json,
    async namespace(name = `follow-${++namespaces}`) {
      await call('POST', '/api/v1/namespaces', { metadata: { name } });
      await call('POST', `/api/v1/namespaces/${name}/serviceaccounts`, { metadata: { name: 'default' } });
      return name;
    },
    /** A server-side apply. */
    apply: (manager, namespace, name, fields = { data: { password: CANARY } }) =>
      call(
        'PATCH',
        `${secrets(namespace)}/${name}?fieldManager=${manager}&force=true`,
        secret(namespace, name, fields),
        {
          headers: { 'content-type': 'application/apply-patch+yaml' },
        },
      ),
    async running(namespace, name, spec, startedAt, metadata) {
      await call('POST', pods(namespace), workload('Pod', spec, { namespace, name, ...metadata }));
      await setStart(namespace, name, startedAt);
    },
    /** A kubeconfig that may read all of one namespace, and nothing else. */
    async teamOf(namespace, resources = ['*']) {
      await cluster.put(
        rbac('Role', namespace, 'team', { rules: [{ apiGroups: ['*'], resources, verbs: ['get', 'list'] }] }),
        rbac('RoleBinding', namespace, 'team', {
          roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'team' },
          subjects: [{ kind: 'ServiceAccount', namespace, name: 'default' }],
        }),
      );
      return cluster.kubeconfigOf(namespace, 'default');
    },
  };
}

/** The tools' kinds, with no schema. */
export async function defineTools(cluster) {
  const external = 'external-secrets.io';
  await cluster.define('Widget', 'example.com');
  await cluster.define('IngressController', 'operator.openshift.io');
  await Promise.all(
    [
      ['ExternalSecret', external],
      ['SecretStore', external],
      ['ClusterSecretStore', external, ['v1'], 'Cluster'],
      ['PushSecret', external, ['v1alpha1']],
      ['VaultStaticSecret', 'secrets.hashicorp.com', ['v1beta1']],
      ['SecretProviderClass', 'secrets-store.csi.x-k8s.io'],
      ['HelmRelease', 'helm.toolkit.fluxcd.io', ['v2']],
      ['Gateway', 'networking.istio.io'],
    ].map((kind) => cluster.define(...kind)),
  );
}
