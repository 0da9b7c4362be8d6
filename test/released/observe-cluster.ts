// What observe.ts observes, for the commands that need a cluster. The chart must be installed and settled.
import { HOUR, timeOf } from '../../src/text/time.ts';
import { forSecrets, keyed } from '../harness/encryption.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { objectOf, ownerReference, secret, token, tracking, workload } from '../harness/manifests.ts';
import { must, scratchFile } from '../harness/processes.ts';
import { certificate, secretgate } from '../harness/secretgate.ts';
import { fieldsOf, leaves } from './observe.ts';

const NS = 'sandbox-a';
const RBAC = 'rbac.authorization.k8s.io';
const stringData = { password: 'example-only' };

/** A user with these rules in the namespace, or with `kind: 'ClusterRole'` everywhere. */
function userWith(name, rules, kind = 'Role') {
  const namespace = kind === 'Role' ? NS : undefined;
  return [
    objectOf(`${RBAC}/v1`, kind, namespace, name, { rules }),
    objectOf(`${RBAC}/v1`, `${kind}Binding`, namespace, name, {
      roleRef: { apiGroup: RBAC, kind, name },
      subjects: [{ kind: 'User', name }],
    }),
  ];
}

async function populate(cluster) {
  await cluster.namespace(NS);
  await cluster.define('ExternalSecret', 'external-secrets.io');
  await cluster.define('Report', 'openreports.io', ['v1alpha1']);
  const hook = { ...tracking(NS, 'db'), 'helm.sh/hook': 'pre-install' };
  await must(cluster.apply(WRITERS.argo, secret(NS, 'db', { stringData, annotations: hook })));
  const labels = { 'kubernetes.io/legacy-token-last-used': '2026-03-01' };
  await cluster.put(token(NS, 'robot', 'robot', { labels }), token(NS, 'builder', 'builder'));

  const { cert, key } = await certificate();
  const env = [{ name: 'PASSWORD', valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } }];
  const named = (resource, verb) => ({ apiGroups: [''], resources: [resource], verbs: [verb], resourceNames: ['a'] });
  const onPods = ['pods', 'pods/ephemeralcontainers'].map((resource) => named(resource, 'patch'));
  const streams = ['pods/exec', 'pods/attach', 'nodes/proxy'].map((resource) => named(resource, 'create'));
  await cluster.put(
    secret(NS, 'tls', { labels: { 'secretgate/protected': 'true' }, data: { 'tls.crt': cert, 'tls.key': key } }),
    secret(NS, 'fed', { data: stringData }),
    objectOf('external-secrets.io/v1', 'ExternalSecret', NS, 'fed', {
      spec: { secretStoreRef: { name: 'vault' } },
      status: { conditions: [{ type: 'Ready', status: 'False' }] },
    }),
    workload('Pod', { containers: [{ name: 'app', image: 'app', env }] }, { namespace: NS }),
    objectOf('v1', 'ConfigMap', NS, 'settings', {
      metadata: { ownerReferences: [ownerReference(await cluster.get('secret', NS, 'db'))] },
      data: { source: 'db' },
    }),
    ...userWith('all', [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }], 'ClusterRole'),
    ...userWith('named', [...onPods, ...streams], 'ClusterRole'),
  );
  const state = { running: { startedAt: timeOf(Date.now() - HOUR) } };
  await cluster.api('PATCH', `/api/v1/namespaces/${NS}/pods/web/status`, {
    status: { phase: 'Running', containerStatuses: [{ name: 'app', image: 'app', state }] },
  });
}

/** The JSON fields whose values are words of secretgate's own, on which a program may branch. */
const WORDS = /\.(?:how|state|verdict|origin\.type|protection|policy\.source|checks\[\]\.check|ways\[\]):/;

/** Such a way ends in its first example, which is the cluster's to choose. */
const withoutExample = (fact) => fact.replace(/ (?:User|Group|ServiceAccount) \S+$/, ' SUBJECT');

export async function clusterCommands(cluster, { policyText }) {
  await populate(cluster);
  const policy = ['--policy', scratchFile(policyText)];
  const ask = (...args) => secretgate(args, { env: { KUBECONFIG: cluster.kubeconfig } });
  const lines = {
    audit: ['audit', '-n', NS, ...policy, '--fail-on=warn', '--write-reports'],
    suggest: ['audit', '-n', NS, '--policy', scratchFile({}), '--suggest-allowlist'],
    'who-can': ['audit', '--who-can', `${NS}/db`],
    compare: ['compare', `${NS}/db`, `${NS}/robot`],
    doctor: ['doctor'],
    status: ['encryption', 'status', '--etcd', cluster.etcd.url, '--config', forSecrets(keyed('secretbox', 'a'))],
    rewrite: ['encryption', 'rewrite', '--yes'],
    explain: ['explain', `${NS}/db`],
    'explain a synced Secret': ['explain', `${NS}/fed`],
    rotation: ['rotation', `${NS}/db`],
    inventory: ['inventory', '-n', NS],
  };
  const facts = [];
  for (const [title, args] of Object.entries(lines)) {
    const result = await ask(...args, '--format=json');
    const words = leaves(JSON.parse(result.stdout), String, title).filter((fact) => WORDS.test(fact));
    facts.push(`${title} exits with ${result.status}`, ...fieldsOf(title, result), ...words.map(withoutExample));
  }
  const [header] = (await ask('inventory', '-n', NS, '--format=csv')).stdout.split('\n');
  const { results, summary, source } = await cluster.get('report', NS, 'secretgate');
  // A failing ExternalSecret restores nothing, so it takes a healthy one to fill `restoredBy`.
  const status = { conditions: [{ type: 'Ready', status: 'True' }] };
  await cluster.api('PATCH', `/apis/external-secrets.io/v1/namespaces/${NS}/externalsecrets/fed`, { status });
  return [
    ...facts,
    ...fieldsOf('explain a synced Secret', await ask('explain', `${NS}/fed`, '--format=json')),
    ...header.split(',').map((column, index) => `CSV column ${index + 1} is ${column}`),
    ...leaves({ results, summary, source }, (value) => typeof value, 'Report'),
    ...results.map(
      (result) => `Report: ${result.rule} ${result.resources[0].name} ${result.result} ${result.severity}`,
    ),
  ];
}
