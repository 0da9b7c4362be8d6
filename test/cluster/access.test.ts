import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { CANARY, leaksIn, objectOf, ownerReference, workload } from '../harness/manifests.ts';
import { must, until } from '../harness/processes.ts';
import { secretgate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

const RBAC = 'rbac.authorization.k8s.io';
const pick = fc.constantFrom;
const some = (...choices) => fc.uniqueArray(pick(...choices), { minLength: 1, maxLength: 2 });
const rules = fc.array(
  fc.record({
    apiGroups: some('', '', '*', 'apps', 'batch', 'example.com'),
    resources: some(
      'secrets',
      'secrets',
      '*',
      'pods',
      'pods/exec',
      '*/exec',
      'secrets/status',
      'deployments',
      'cronjobs',
      'configmaps',
    ),
    verbs: some('get', 'list', 'watch', 'create', 'update', '*'),
    resourceNames: pick([], [], [], ['db'], ['other'], ['*']),
  }),
  { minLength: 1, maxLength: 3 },
);

/** The questions that together make up each way, as SubjectAccessReview attributes. */
const WAYS = {
  ...Object.fromEntries(['get', 'list', 'watch'].map((verb) => [verb, [{ verb, resource: 'secrets', name: 'db' }]])),
  'create pods': [{ verb: 'create', resource: 'pods' }],
  'create deployments': [{ verb: 'create', group: 'apps', resource: 'deployments' }],
  'create cronjobs': [{ verb: 'create', group: 'batch', resource: 'cronjobs' }],
  exec: ['create', 'get'].map((verb) => ({ verb, resource: 'pods', subresource: 'exec', name: 'any-pod' })),
};

onCluster('audit beyond Secrets', () => {
  let cluster;
  const audit = (...flags) => secretgate(['audit', '--kubeconfig', cluster.kubeconfig, ...flags]);
  beforeAll(async () => {
    cluster = await startControlPlane({ controllers: true });
    for (const name of ['shop', 'elsewhere']) await cluster.namespace(name);
  });
  afterAll(() => cluster?.stop());

  test('a fresh cluster without the CRDs is clean, its bootstrap roles included', async () => {
    const { findings, notChecked, summary } = JSON.parse(
      (await must(audit('--format=json', '--fail-on=record'))).stdout,
    );
    expect([findings, notChecked, summary.objects > 50]).toEqual([[], [], true]);
  });

  test('gives a workload one finding and its Pods none, and reads a previous API version', async () => {
    const container = {
      name: 'a',
      image: 'a',
      envFrom: [{ secretRef: { name: 'db' } }],
      volumeMounts: [{ name: 'v', mountPath: '/a', subPath: 'a' }],
    };
    const spec = { containers: [container], volumes: [{ name: 'v', secret: { secretName: 'db' } }] };
    let ownerReferences;
    for (const kind of ['Deployment', 'ReplicaSet', 'Pod']) {
      await cluster.put(workload(kind, spec, { ownerReferences }));
      ownerReferences = [ownerReference(await cluster.get(kind, 'shop', 'web'))];
    }
    await cluster.define('ExternalSecret', 'external-secrets.io', ['v1beta1']);
    const status = { conditions: [{ type: 'Ready', status: 'False', reason: CANARY, message: CANARY }] };
    await cluster.put(
      objectOf('external-secrets.io/v1beta1', 'ExternalSecret', 'shop', 'db', {
        spec: { target: { immutable: true } },
        status,
      }),
    );
    const { stdout } = await audit('-n', 'shop', '--format=json');
    expect(JSON.parse(stdout).findings.map(({ kind, rule }) => `${kind} ${rule}`)).toEqual([
      'Deployment secret-sub-path',
      'Deployment secret-env',
      'Deployment secret-missing',
      'ExternalSecret external-secret-immutable',
      'ExternalSecret sync-failing',
    ]);
    expect(leaksIn(stdout)).toEqual([]);
  });

  test('--who-can agrees with SubjectAccessReview on seeded roles and bindings', async () => {
    const setting = fc.record({
      rules,
      role: pick('Role', 'ClusterRole', 'aggregated'),
      scope: pick('shop', 'shop', 'elsewhere', undefined),
      subject: pick('User', 'Group', 'ServiceAccount'),
    });
    const cases = fc
      .sample(setting, { seed: 20_270_115, numRuns: 150 })
      .map((chosen, index) => ({ ...chosen, name: `s${index}` }));
    const objects = cases.flatMap(({ rules, role, scope, subject, name }) => {
      const kind = role === 'Role' && scope ? 'Role' : 'ClusterRole';
      const make = (type, own, fields) =>
        objectOf(`${RBAC}/v1`, type, type.startsWith('Cluster') ? undefined : scope, own, fields);
      const subjects = [
        { kind: subject, name, namespace: subject === 'ServiceAccount' && !scope ? 'shop' : undefined },
      ];
      const binding = make(scope ? 'RoleBinding' : 'ClusterRoleBinding', name, {
        subjects,
        roleRef: { apiGroup: RBAC, kind, name },
      });
      if (role !== 'aggregated') return [make(kind, name, { rules }), binding];
      const aggregationRule = { clusterRoleSelectors: [{ matchLabels: { into: name } }] };
      return [
        make(kind, `${name}-part`, { rules, metadata: { labels: { into: name } } }),
        make(kind, name, { aggregationRule }),
        binding,
      ];
    });
    await cluster.put(...objects);
    await until('aggregation', async () =>
      (await cluster.api('GET', `/apis/${RBAC}/v1/clusterroles`)).body.items.every((role) => role.rules),
    );

    const { grants } = JSON.parse((await must(audit('--who-can', 'shop/db', '--format=json'))).stdout);
    const seen = new Set();
    for (const { name, subject, scope, role } of cases) {
      const who = {
        User: { user: name },
        Group: { groups: [name] },
        ServiceAccount: { user: `system:serviceaccount:${scope ?? 'shop'}:${name}` },
      }[subject];
      const ask = async (attributes) => {
        const spec = { ...who, resourceAttributes: { namespace: 'shop', ...attributes } };
        return (await cluster.api('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec })).body.status
          .allowed;
      };
      const grant = grants.find((candidate) => candidate.subject.name === name);
      for (const [way, questions] of Object.entries(WAYS)) {
        const allowed = (await Promise.all(questions.map(ask))).includes(true);
        expect(grant?.ways.includes(way) ?? false, `${name} ${way}`).toBe(allowed);
        if (allowed) seen.add(way).add(role);
      }
      if (grant)
        expect([grant.binding.name, grant.subject.namespace]).toEqual([
          name,
          subject === 'ServiceAccount' ? 'shop' : undefined,
        ]);
    }
    expect(seen).toEqual(new Set([...Object.keys(WAYS), 'Role', 'ClusterRole', 'aggregated']));
    expect((await audit('--who-can', 'shop/db')).stdout).toMatch(
      /Group system:masters: get, list, watch.*\n +by ClusterRoleBinding cluster-admin to ClusterRole cluster-admin/,
    );
  });

  test('--who-can says when it could not read the bindings, and absent CRDs are still no gap', async () => {
    await cluster.put(objectOf('v1', 'ServiceAccount', 'shop', 'nobody'));
    const kubeconfig = await cluster.kubeconfigOf('shop', 'nobody');
    expect(await audit('--who-can', 'shop/db', '--kubeconfig', kubeconfig)).toMatchObject({
      status: 2,
      stdout: expect.stringContaining('the list is incomplete'),
    });
    const { notChecked } = JSON.parse((await audit('--format=json', '--kubeconfig', kubeconfig)).stdout);
    expect(notChecked.map(({ resource }) => resource).filter((resource) => resource.endsWith('secrets'))).toEqual([
      'secrets',
      'externalsecrets',
    ]);
  });
});
