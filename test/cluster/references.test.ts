import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { app, condition, defineTools, following, mounted, readingEnv } from '../harness/following.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, objectOf, secret, tracking, workload } from '../harness/manifests.ts';
import { must, scratchFile } from '../harness/processes.ts';
import { onCluster } from '../harness/suite.ts';

const REPLICATOR = 'replicator.v1.mittwald.de';
const external = (namespace, name, spec, ready = 'True') =>
  objectOf('external-secrets.io/v1', 'ExternalSecret', namespace, name, { spec, status: condition('Ready', ready) });
const istio = (namespace, credentialName) =>
  objectOf('networking.istio.io/v1', 'Gateway', namespace, credentialName.slice(0, 2), {
    spec: { servers: [{ tls: { credentialName } }] },
  });

onCluster('what is said of a Secret and its users', () => {
  let cluster, the;
  const byHand = (namespace, name, fields) => the.apply('kubectl', namespace, name, fields);
  async function found(rule, namespace, ...flags) {
    const { findings } = await the.json('audit', ...flags);
    return findings.filter((finding) => finding.rule === rule && finding.namespace === namespace);
  }
  const namesOf = (findings) => findings.map(({ name }) => name);

  beforeAll(async () => {
    cluster = await startControlPlane();
    the = following(cluster);
    await defineTools(cluster);
  });
  afterAll(() => cluster?.stop());

  test('no Secret is called unused while its name stands anywhere, or the policy knows of a use', async () => {
    const [ns, other] = [await the.namespace(), await the.namespace()];
    const live = [
      'edge',
      'edge-cacert',
      'router',
      'upstream',
      'nested',
      'reloaded',
      'reload-7',
      'orders-superuser',
      'pulled',
    ];
    const dead = ['ci-deploy', 'labelled', 'nested-afar', 'spare', 'twin'];
    await Promise.all([...live, ...dead].map((name) => byHand(ns, name)));
    await byHand(ns, 'argocd-secret', { data: { config: `token_file: nested\npassword: ${CANARY}` } });
    await byHand(other, 'argocd-secret', { data: { config: `token_file: nested-afar ${ns}/nested-afar` } });
    await byHand(other, 'stub', { annotations: { [`${REPLICATOR}/replicate-from`]: `${ns}/pulled` } });
    await byHand(other, 'twin');
    const annotations = { 'secret.reloader.stakater.com/reload': 'reloaded, reload-\\d' };
    await cluster.put(
      istio(other, 'edge'),
      objectOf('operator.openshift.io/v1', 'IngressController', other, 'default', {
        spec: { defaultCertificate: { name: 'router' } },
      }),
      objectOf('external-secrets.io/v1', 'SecretStore', other, 'near', {
        spec: { provider: { kubernetes: { remoteNamespace: ns } } },
      }),
      external(other, 'down', { secretStoreRef: { name: 'near' }, dataFrom: [{ extract: { key: 'upstream' } }] }),
      workload('Deployment', { containers: [app()] }, { namespace: ns, annotations }),
      workload('Deployment', readingEnv('twin'), { namespace: other }),
      objectOf('example.com/v1', 'Widget', ns, 'orders', { metadata: { labels: { 'example.com/login': 'labelled' } } }),
    );
    const unused = await found('secret-unused', ns);
    expect([namesOf(unused), namesOf(await found('secret-unused', ns, '-n', ns))]).toEqual([dead, dead]);
    expect(unused[0].message).toMatch(/^no reference to it was found.*Keep a copy/);

    const references = [{ names: ['ci-*'] }, { kind: 'Widget', field: 'metadata.labels.example.com/login' }];
    const taught = await found('secret-unused', ns, '--policy', scratchFile({ references }));
    expect(namesOf(taught)).toEqual(['nested-afar', 'spare', 'twin']);
  });

  test('a missing Secret is reported for an Ingress and a Gateway, and not for a Pod whose CSI volume makes it', async () => {
    const ns = await the.namespace();
    const volumes = [
      { name: 'v', csi: { driver: 'secrets-store.csi.k8s.io', volumeAttributes: { secretProviderClass: 'vault' } } },
    ];
    const container = { ...mounted().containers[0], ...readingEnv('made').containers[0] };
    await cluster.put(
      objectOf('secrets-store.csi.x-k8s.io/v1', 'SecretProviderClass', ns, 'vault', {
        spec: { secretObjects: [{ secretName: 'made' }] },
      }),
      workload('Deployment', { containers: [container], volumes }, { namespace: ns, name: 'mounting' }),
      workload('Deployment', readingEnv('made'), { namespace: ns, name: 'bare' }),
      objectOf('networking.k8s.io/v1', 'Ingress', ns, 'web', {
        spec: { tls: [{ secretName: 'made' }], rules: [{ host: 'a.example' }] },
      }),
      istio(ns, 'nowhere'),
    );
    expect(namesOf(await found('secret-missing', ns))).toEqual(['bare', 'no', 'web']);
    expect(await the.ask(['explain', `${ns}/made`])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(
        /no Secret[^]*Cannot start[^]*Deployment bare[^]*Ingress web[^]*SecretProviderClass vault/,
      ),
    });
  });

  test.for([
    [{}, 'It would be made again by ExternalSecret db.', true],
    [{ target: { creationPolicy: 'Merge' } }, 'It would not be made again', false],
    [{ target: { creationPolicy: 'None' } }, 'Nothing is known', false],
    [{ target: { creationPolicy: 'Orphan' } }, 'only at its next refresh', true],
    [{ target: { creationPolicy: 'Orphan' }, refreshPolicy: 'CreatedOnce' }, 'It would not be made again', false],
    [{ target: { manifest: { apiVersion: 'v1', kind: 'ConfigMap' } } }, 'Nothing is known', false],
    [
      { dataFrom: [{ sourceRef: { generatorRef: { kind: 'Password', name: 'a' } } }] },
      'would generate different',
      false,
    ],
  ])('explain, of a deletion under %j', async ([spec, words, isRestored]) => {
    const ns = await the.namespace();
    await byHand(ns, 'db');
    await cluster.put(external(ns, 'db', spec));
    const { restoring, restoredBy } = (await the.json('explain', `${ns}/db`)).deletion;
    expect([restoring, restoredBy !== null]).toEqual([expect.stringContaining(words), isRestored]);
  });

  test('explain blames the ExternalSecret that fails, of two', async () => {
    const ns = await the.namespace();
    await byHand(ns, 'db');
    await cluster.put(
      external(ns, 'db', {}),
      external(ns, 'extra', { target: { name: 'db', creationPolicy: 'Merge' } }, 'False'),
    );
    expect((await the.ask(['explain', `${ns}/db`])).stdout).toMatch(
      /From +ExternalSecret db; ExternalSecret extra writes it too, and its last sync failed/,
    );
  });

  test("with Reloader's flag in another namespace, nothing is said to go unrestarted", async () => {
    const [ns, system] = [await the.namespace(), await the.namespace()];
    await cluster.put(workload('Deployment', readingEnv('db'), { namespace: ns }));
    expect(await found('secret-env', ns, '-n', ns)).toHaveLength(1);
    await cluster.put(
      workload(
        'Deployment',
        { containers: [app({ image: 'stakater/reloader:v1', args: ['--auto-reload-all=true'] })] },
        { namespace: system },
      ),
    );
    expect(await found('secret-env', ns, '-n', ns)).toEqual([]);
  });

  test.for([false, true])(
    "a replicator's values in a stub are not laid to Argo CD (server-side: %s)",
    async (serverSide) => {
      const [from, ns] = [await the.namespace(), await the.namespace()];
      await byHand(from, 'db', {
        data: { password: CANARY },
        annotations: {
          [`${REPLICATOR}/replication-allowed`]: 'true',
          [`${REPLICATOR}/replication-allowed-namespaces`]: ns,
        },
      });
      const annotations = { ...tracking(ns, 'db'), [`${REPLICATOR}/replicate-from`]: `${from}/db` };
      await must(
        cluster.apply({ ...WRITERS.argo, serverSide }, secret(ns, 'db', { annotations, stringData: { password: '' } })),
      );
      const rulesOf = async () =>
        (await the.json('audit')).findings.filter(({ namespace }) => namespace === ns).map(({ rule }) => rule);
      expect(await rulesOf()).toContain('stale-copy');
      await the.call('PATCH', `${the.secrets(ns)}/db?fieldManager=replicator`, { stringData: { password: CANARY } });
      expect(await rulesOf()).toEqual([]);
      expect(await the.json('explain', `${ns}/db`)).toMatchObject({
        origin: { type: 'copy', name: `${from}/db` },
        linked: [{ namespace: from, role: 'source' }],
      });
    },
  );
});
