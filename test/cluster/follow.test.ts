import { afterAll, beforeAll, expect, test } from 'vitest';
import { timeOf } from '../../src/text/time.ts';
import { parseJson } from '../../src/yaml/json.ts';
import { startControlPlane } from '../harness/control-plane.ts';
import { app, at, fromKey, mounted, rbac } from '../harness/following.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, kustomization, leaksIn, objectOf, ownerReference, secret, workload } from '../harness/manifests.ts';
import { followPage } from '../harness/manual.ts';
import { must, scratch, until } from '../harness/processes.ts';
import { secretgate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

onCluster('following a Secret', () => {
  let cluster;
  const ask = async (args, kubeconfig = cluster.kubeconfig) => {
    const result = await secretgate([...args, '--kubeconfig', kubeconfig]);
    expect(leaksIn(result.stdout + result.stderr)).toEqual([]);
    return { ...result, json: parseJson(result.stdout) };
  };
  const json = async (...args) => (await ask([...args, '--format=json'])).json;
  const byHand = (namespace, name, more) =>
    must(cluster.apply(WRITERS.person, secret(namespace, name, { data: { password: CANARY }, ...more })));
  const setStart = (namespace, name, startedAt) =>
    cluster.api('PATCH', `/api/v1/namespaces/${namespace}/pods/${name}/status`, {
      status: {
        phase: 'Running',
        containerStatuses: [{ name: 'app', image: 'app', state: { running: { startedAt } } }],
      },
    });
  async function running(namespace, name, spec, startedAt, owner) {
    await cluster.put(
      workload('Pod', spec, {
        namespace,
        name,
        ownerReferences: owner && [ownerReference(await cluster.get(owner, namespace, 'web'))],
      }),
    );
    await setStart(namespace, name, startedAt);
  }
  async function deployed(namespace, spec, startedAt) {
    await cluster.put(workload('Deployment', spec, { namespace }));
    await cluster.put(
      workload('ReplicaSet', spec, {
        namespace,
        ownerReferences: [ownerReference(await cluster.get('deployment', namespace, 'web'))],
      }),
    );
    for (const name of ['web-1', 'web-2']) await running(namespace, name, spec, startedAt, 'replicaset');
  }
  async function namespaced(name) {
    const namespace = await cluster.namespace(name);
    await cluster.put(objectOf('v1', 'ServiceAccount', namespace, 'default'));
    return namespace;
  }

  beforeAll(async () => {
    cluster = await startControlPlane();
    await cluster.prepare();
    await Promise.all(
      [
        ['ExternalSecret', 'external-secrets.io'],
        ['Gateway', 'gateway.example.com'],
        ['Widget', 'example.com'],
        ['Certificate', 'cert-manager.io'],
      ].map((kind) => cluster.define(...kind)),
    );
  });
  afterAll(() => cluster?.stop());

  test('every way of referring to a Secret counts, and only what nothing refers to is unused', async () => {
    const [ns, other] = [await namespaced(), await namespaced()];
    const widget = (spec) => (name) => objectOf('example.com/v1', 'Widget', ns, `w-${name}`, { spec: spec(name) });
    const pod = (kind, spec) => (name) =>
      workload(
        kind,
        { restartPolicy: kind === 'CronJob' ? 'Never' : undefined, ...spec(name) },
        { namespace: ns, name: `p-${name}` },
      );
    const storageClass = (name, value) =>
      objectOf('storage.k8s.io/v1', 'StorageClass', undefined, name, {
        provisioner: 'x',
        parameters: {
          'csi.storage.k8s.io/provisioner-secret-name': value,
          'csi.storage.k8s.io/provisioner-secret-namespace': ns,
        },
      });
    const SURE = {
      cron: (name) => ((job) => ({ ...job, spec: { ...job.spec, schedule: '@daily' } }))(pod('CronJob', mounted)(name)),
      pull: pod('Deployment', (name) => ({ containers: [app()], imagePullSecrets: [{ name }] })),
      csi: pod('Deployment', (name) => ({
        containers: [app()],
        volumes: [{ name: 'v', csi: { driver: 'x', nodePublishSecretRef: { name } } }],
      })),
      account: (name) => objectOf('v1', 'ServiceAccount', ns, 'robot', { imagePullSecrets: [{ name }] }),
      ingress: (secretName) =>
        objectOf('networking.k8s.io/v1', 'Ingress', ns, 'web', {
          spec: { tls: [{ secretName }], defaultBackend: { service: { name: 'web', port: { number: 80 } } } },
        }),
      role: (name) =>
        rbac('Role', ns, 'reader', {
          rules: [{ apiGroups: [''], resources: ['secrets'], verbs: ['get'], resourceNames: [name] }],
        }),
      gateway: (name) =>
        objectOf('gateway.example.com/v1', 'Gateway', other, 'edge', {
          spec: { listeners: [{ tls: { certificateRefs: [{ name, namespace: ns }] } }] },
        }),
      disk: (name) =>
        objectOf('v1', 'PersistentVolume', undefined, 'pv', {
          spec: {
            capacity: { storage: '1Gi' },
            accessModes: ['ReadWriteOnce'],
            csi: { driver: 'x', volumeHandle: 'x', nodeStageSecretRef: { name, namespace: ns } },
          },
        }),
      storage: (name) => storageClass('fixed', name),
      flux: (name) => kustomization(ns, 'apps', { postBuild: { substituteFrom: [{ kind: 'Secret', name }] } }),
      pair: widget((name) => ({ basicAuth: { password: { name, key: 'password' } } })),
      nested: widget((name) => ({ image: { name: 'web', pullSecrets: [name] }, service: { name: 'web' } })),
      listed: widget((name) => ({ secrets: [name] })),
      injected: (name) =>
        objectOf('v1', 'ConfigMap', other, 'ca', {
          metadata: { annotations: { 'cert-manager.io/inject-ca-from-secret': `${ns}/${name}` } },
        }),
    };
    const POSSIBLE = {
      flag: (name) =>
        workload('Deployment', { containers: [app({ args: [`--certificate=${ns}/${name}`] })] }, { namespace: other }),
      annotated: (name) =>
        objectOf('v1', 'ConfigMap', ns, 'a', { metadata: { annotations: { 'example.com/auth': name } } }),
      configured: (name) =>
        objectOf('v1', 'ConfigMap', ns, 'b', { data: { 'config.yaml': `token: $${name}:password\nother: ${CANARY}` } }),
      'claim-a': () => storageClass('templated', 'claim-${pvc.name}'),
    };
    const referrers = Object.entries({ ...SURE, ...POSSIBLE });
    await Promise.all([
      ...referrers.map(([name]) => byHand(ns, name)),
      byHand(ns, 'web'),
      byHand(ns, 'selected', { labels: { grafana_datasource: '1' } }),
      byHand(ns, 'argocd-secret'),
      byHand(ns, 'typed', { type: 'example.com/licence' }),
    ]);
    await cluster.put(...referrers.map(([name, make]) => make(name)));

    const { secrets, totals } = await json('inventory');
    const having = (field) => secrets.filter((row) => row[field].length > 0).map(({ name }) => name);
    expect([having('users'), having('possibleUsers')]).toEqual([
      Object.keys(SURE).sort(),
      Object.keys(POSSIBLE).sort(),
    ]);
    expect(totals).toEqual({ manual: referrers.length + 4 });
    const unused = ({ findings }) => findings.filter(({ rule }) => rule === 'secret-unused').map(({ name }) => name);
    expect([unused(await json('audit')), unused(await json('audit', '-n', ns))]).toEqual([['web'], ['web']]);

    const groups = ['', 'apps', 'rbac.authorization.k8s.io', 'external-secrets.io'];
    await cluster.put(
      rbac('ClusterRole', undefined, 'as-released', {
        rules: [{ apiGroups: groups, resources: ['*'], verbs: ['list'] }],
      }),
      rbac('ClusterRoleBinding', undefined, 'as-released', {
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'as-released' },
        subjects: [{ kind: 'ServiceAccount', namespace: ns, name: 'robot' }],
      }),
    );
    const limited = await ask(['audit', '--format=json'], await cluster.kubeconfigOf(ns, 'robot'));
    expect([limited.status, unused(limited.json)]).toEqual([0, []]);
    expect(limited.json.notes.join()).toContain('may not list');
  });

  test('a missing Secret or key, and a stale container, are each reported once on the workload', async () => {
    const ns = await namespaced();
    await byHand(ns, 'db');
    await deployed(
      ns,
      {
        containers: [
          app({
            env: [fromKey('db'), fromKey('db', 'user'), fromKey('gone'), fromKey('spare', 'a', { optional: true })].map(
              (one, index) => ({ ...one, name: `V${index}` }),
            ),
          }),
        ],
      },
      at(-60),
    );
    const { findings } = await json('audit', '-n', ns);
    expect(
      findings.filter(({ rule }) => /missing|stale/.test(rule)).map(({ kind, message }) => `${kind} ${message}`),
    ).toEqual([
      expect.stringMatching(/^Deployment it needs key "user"/),
      expect.stringMatching(/^Deployment it needs Secret "gone"/),
      expect.stringMatching(
        /^Deployment 2 containers may hold an old value.*no later than.*rollout restart deployment\/web/,
      ),
    ]);
  });

  test('rotation follows the chain, with rights in one namespace', async () => {
    const ns = await namespaced();
    await byHand(ns, 'db');
    const rotate = (...flags) => ask(['rotation', `${ns}/db`, '--volume-delay=2s', ...flags]);
    await running(ns, 'files', mounted('db'), at(-60));
    expect(await ask(['rotation', `${ns}/db`])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('needs no restart'),
    });
    expect(await rotate('--wait=1m')).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/plain volume again cannot be seen[^]*outside the cluster/),
    });
    await running(ns, 'bare', mounted('db', { subPath: 'password' }), at(-60));
    expect(await rotate()).toMatchObject({
      status: 1,
      stdout: expect.stringContaining(`kubectl get pod bare -n ${ns}`),
    });
    const changed = Date.parse((await json('rotation', `${ns}/db`)).changedAt);
    for (const [seconds, status] of [
      [-2, 1],
      [-1, 2],
      [1, 2],
      [2, 0],
    ]) {
      await setStart(ns, 'bare', timeOf(changed + seconds * 1000));
      expect([seconds, (await rotate()).status]).toEqual([seconds, status]);
    }
    expect((await rotate('--since', timeOf(changed + 5000))).status).toBe(1);

    const external = (condition, refreshTime = at(0)) =>
      cluster.put(
        objectOf('external-secrets.io/v1', 'ExternalSecret', ns, 'feed', {
          spec: { target: { name: 'db' }, secretStoreRef: { name: 'vault' } },
          status: { refreshTime, conditions: [{ type: 'Ready', message: CANARY, ...condition }] },
        }),
      );
    for (const condition of [{ status: 'False' }, { status: 'True', reason: 'SecretDeleted' }]) {
      await external(condition);
      expect((await rotate()).status).toBe(1);
    }
    await external({ status: 'True' }, at(-600));
    expect([
      (await rotate()).status,
      (await rotate('--since', '5m')).status,
      (await rotate('--since', '15m')).status,
    ]).toEqual([0, 1, 0]);

    await cluster.put(
      rbac('Role', ns, 'team', {
        rules: [{ apiGroups: [''], resources: ['secrets', 'pods'], verbs: ['get', 'list'] }],
      }),
      rbac('RoleBinding', ns, 'team', {
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'team' },
        subjects: [{ kind: 'ServiceAccount', namespace: ns, name: 'default' }],
      }),
    );
    const team = await cluster.kubeconfigOf(ns, 'default');
    for (const command of [['rotation', '--volume-delay=2s'], ['explain']])
      expect(await ask([...command, `${ns}/db`], team)).toMatchObject({
        status: 0,
        stdout: expect.stringMatching(/may not list them: .*(?:externalsecrets|deployments)/),
      });
    expect(await ask(['rotation', `${ns}/none`])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('there is no Secret'),
    });

    await cluster.put(
      objectOf('v1', 'ConfigMap', ns, 'child', {
        metadata: { ownerReferences: [ownerReference(await cluster.get('secret', ns, 'db'))] },
      }),
    );
    expect(await json('explain', `${ns}/db`)).toMatchObject({
      origin: { type: 'external-secret', name: 'feed', store: 'SecretStore vault' },
      users: [
        { name: 'bare', uses: [{ how: 'subPath', keys: ['password'] }] },
        { name: 'files', uses: [{ how: 'volume' }] },
      ],
      deletion: { breaks: ['Pod bare', 'Pod files'], takes: ['ConfigMap child'] },
    });
  });

  test('names stay text in CSV', async () => {
    const ns = await namespaced();
    await must(cluster.apply({ user: 'developer', manager: '=cmd,"x"' }, secret(ns, '1e5', { data: { a: CANARY } })));
    expect((await ask(['inventory', '-n', ns, '--format=csv'])).stdout).toContain(
      `${ns},'1e5,controller,"made by =cmd,""x""",Opaque,`,
    );
  });

  test('the manual takes a password through a rotation', async () => {
    await byHand(await namespaced('shop'), 'db');
    await deployed('shop', { containers: [app({ env: [fromKey('db')] })] }, at(-60));
    // There is no kubelet, so this restarts the containers once the Deployment asks for it.
    const kubelet = until(
      'the restart',
      async () => (await cluster.get('deployment', 'shop', 'web')).spec.template.metadata.annotations,
    ).then(() => Promise.all(['web-1', 'web-2'].map((name) => setStart('shop', name, at(3)))));
    const output = await followPage('docs/secrets.md', {
      cwd: scratch({ 'new-password': `${CANARY}2` }),
      env: { KUBECONFIG: cluster.kubeconfig },
    });
    await kubelet;
    expect(output).toContain('be revoked? Yes');
    expect(leaksIn(output)).toEqual([]);
  });
});
