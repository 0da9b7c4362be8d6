import { must, run, scratch, until } from './processes.ts';

const account = (name) => `system:serviceaccount:${name}`;

/** The identities of tools that cannot be run here. kubectl with their user and field manager stands in for them. */
export const WRITERS = {
  argo: { user: account('argocd:argocd-application-controller'), manager: 'argocd-controller' },
  impersonated: { user: account('team:deployer'), manager: 'argocd-controller' },
  flux: { user: account('flux-system:kustomize-controller'), manager: 'kustomize-controller', serverSide: true },
  helmController: { user: account('flux-system:helm-controller'), manager: 'helm-controller', serverSide: true },
  fleet: { user: account('team:deployer'), manager: 'fleetagent' },
  externalSecrets: {
    user: account('external-secrets:external-secrets'),
    manager: 'externalsecrets.external-secrets.io/db',
  },
  sealedSecrets: { user: account('kube-system:sealed-secrets-controller') },
  velero: { user: account('velero:velero') },
  person: { user: 'developer' },
};

export const flagsOf = ({ user, manager }) => ['--as', user, ...(manager ? ['--field-manager', manager] : [])];

/** kubectl and helm for one cluster. */
export function clientFor(kubeconfig) {
  const home = scratch();
  const env = { KUBECONFIG: kubeconfig, KUBECACHEDIR: home, HELM_CACHE_HOME: home, HELM_CONFIG_HOME: home };
  const kubectl = (args, object) =>
    run('kubectl', object ? [...args, '-f', '-'] : args, { env, input: object && JSON.stringify(object) });
  let namespaces = 0;
  const client = {
    kubeconfig,
    kubectl,
    helm: (args) => run('helm', args, { env }),
    apply(writer, object, ...flags) {
      const how = writer.serverSide ? ['--server-side', '--force-conflicts'] : [];
      return kubectl(['apply', '--validate=false', ...flagsOf(writer), ...how, ...flags], object);
    },
    /** As the administrator. */
    put: (...items) =>
      must(kubectl(['apply', '--server-side', '--force-conflicts'], { apiVersion: 'v1', kind: 'List', items })),
    async get(kind, namespace, name) {
      const { stdout } = await must(
        kubectl(['get', kind, name, '-n', namespace, '-o=json', '--show-managed-fields', '--ignore-not-found']),
      );
      return stdout ? JSON.parse(stdout) : undefined;
    },
    async namespace(name = `test-${++namespaces}`) {
      await must(kubectl(['create', 'namespace', name]));
      return name;
    },
    async define(kind, group, versions = ['v1'], scope = 'Namespaced') {
      const plural = `${kind.toLowerCase()}${kind.endsWith('s') ? 'es' : 's'}`;
      const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
      await client.put({
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: `${plural}.${group}` },
        spec: {
          group,
          scope,
          names: { kind, plural },
          versions: versions.map((name, index) => ({ name, served: true, storage: index === 0, schema })),
        },
      });
      await until(`${kind} to be served`, () => must(kubectl(['get', `${plural}.${group}`])));
    },
    /** Lets the stand-in writers write, and defines Flux Kustomizations. */
    async prepare() {
      await client.put({
        apiVersion: 'rbac.authorization.k8s.io/v1',
        kind: 'ClusterRoleBinding',
        metadata: { name: 'test-writers' },
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
        subjects: Object.values(WRITERS).map(({ user }) => ({ kind: 'User', name: user })),
      });
      await client.define('Kustomization', 'kustomize.toolkit.fluxcd.io');
    },
  };
  return client;
}
