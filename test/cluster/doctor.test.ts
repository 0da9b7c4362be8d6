import { afterAll, beforeAll, expect, test } from 'vitest';
import { DAY, dayOf } from '../../src/text/time.ts';
import { startControlPlane } from '../harness/control-plane.ts';
import { encoded } from '../harness/manifests.ts';
import { must } from '../harness/processes.ts';
import { installRelease, NAMESPACE } from '../harness/release.ts';
import { certificate, secretgate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

onCluster('doctor', () => {
  let cluster, release;
  const CONFIGURATION = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/secretgate';
  const edit = (path, value, object = CONFIGURATION) =>
    cluster.api('PATCH', object, [{ op: 'add', path, value }], {
      headers: { 'content-type': 'application/json-patch+json' },
    });
  const report = async () => (await release.doctor()).stdout;
  const as = (account) => ['--as', `system:serviceaccount:${NAMESPACE}:${account}`];

  beforeAll(async () => {
    cluster = await startControlPlane();
  });
  afterAll(() => Promise.all([release?.stopAll(), cluster?.stop()]));

  test('says so when secretgate is not installed', async () => {
    const { status, stdout } = await secretgate(['doctor', '--kubeconfig', cluster.kubeconfig]);
    expect([status, stdout]).toEqual([1, expect.stringContaining('not installed, or was switched off')]);
  });

  test('fails a release whose replicas never started, also as helm test', async () => {
    await cluster.namespace(NAMESPACE);
    await must(cluster.kubectl(['label', 'namespace', NAMESPACE, 'pod-security.kubernetes.io/enforce=restricted']));
    release = await installRelease(cluster);
    await expect
      .poll(report)
      .toMatch(
        /fail +endpoints: .* 0 ready[^]*fail +certificate: .* no certificate[^]*refused unjudged: no replica accepts[^]*failing open/,
      );
    const { helm, doctor } = await release.helmTest();
    expect([helm.status, doctor.status]).toEqual([1, 1]);
    expect(
      (await must(cluster.kubectl(['get', 'clusterroles,roles,serviceaccounts', '-A', '-o=name']))).stdout,
    ).not.toMatch(/doctor|canary/);
    await must(cluster.kubectl(['delete', 'pod', 'secretgate-doctor', '-n', NAMESPACE]));
  });

  test('replicas that start together agree on one certificate', async () => {
    await Promise.all([release.startReplica(), release.startReplica(), release.startReplica()]);
    await release.settled();
    for (const replica of release.replicas)
      expect(await replica.metric('certificate_reloads_total', 'success')).toBe(1);
    const { managedFields } = (await cluster.get('secret', NAMESPACE, 'secretgate-tls')).metadata;
    expect(managedFields.map(({ manager }) => manager)).toContain('secretgate');
  });

  test('passes a healthy release, also as helm test under an account that is gone afterwards', async () => {
    await cluster.put({
      apiVersion: 'discovery.k8s.io/v1',
      kind: 'EndpointSlice',
      metadata: { namespace: NAMESPACE, name: 'secretgate', labels: { 'kubernetes.io/service-name': 'secretgate' } },
      addressType: 'FQDN',
      endpoints: ['a', 'b'].map((pod) => ({ addresses: [`${pod}.invalid`], conditions: { ready: true } })),
    });
    const { checks } = JSON.parse((await must(release.doctor('--format=json', '--fail-on=warn'))).stdout);
    expect(checks.map(({ check, status }) => `${check} ${status}`)).toEqual(
      [
        'configurations',
        'namespaces',
        'endpoints',
        'certificate',
        'policy',
        'watches',
        'allowlist',
        ...Array(4).fill('canary'),
        'protection',
      ].map((check) => `${check} ok`),
    );
    const { helm, doctor } = await release.helmTest();
    expect([helm.status, doctor.status], helm.output + doctor.output).toEqual([0, 0]);
    expect(
      (await must(cluster.kubectl(['get', 'clusterroles,roles,serviceaccounts,secrets', '-A', '-o=name']))).stdout,
    ).not.toMatch(/doctor|canary/);
  });

  test('finds the release by its namespace, and takes no other for it', async () => {
    await must(release.doctor('-n', NAMESPACE));
    expect(await release.doctor('-n', 'default')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('is installed in "secretgate"'),
    });
  });

  test("the webhook's Pod meets the restricted profile", async () => {
    const { template } = (await cluster.get('deployment', NAMESPACE, 'secretgate')).spec;
    await must(
      cluster.kubectl(['create', '--dry-run=server', '-n', NAMESPACE], {
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: 'a' },
        spec: template.spec,
      }),
    );
  });

  test.each([
    ['get secret/secretgate-tls', 'yes'],
    ['get secret/other', 'no'],
    ['list secrets', 'no'],
    ['create secrets', 'no'],
    ['patch validatingwebhookconfiguration/secretgate', 'yes'],
    ['patch mutatingwebhookconfiguration/other', 'no'],
    ['create mutatingwebhookconfigurations', 'no'],
  ])("may the webhook's account %s? %s", async (action, answer) => {
    expect(
      (
        await cluster.kubectl(['auth', 'can-i', ...action.split(' '), '-n', NAMESPACE, ...as('secretgate')])
      ).stdout.trim(),
    ).toBe(answer);
  });

  test('cannot do its job without the rights, and does not call that healthy', async () => {
    const { status, stdout } = await secretgate([
      'doctor',
      '--name=secretgate',
      '--kubeconfig',
      await cluster.kubeconfigOf(NAMESPACE, 'secretgate'),
    ]);
    expect([status, stdout]).toEqual([2, expect.stringMatching(/unknown +canary: .* the API server answered 403/)]);
  });

  test('calls nothing ok that it may not look at', async () => {
    await release.upgrade({ policy: { exceptions: { delegated: { namespaces: ['*'], rules: ['legacy-token'] } } } });
    await release.settled();
    const reads = [
      'secrets,configmaps,endpointslices',
      'validatingwebhookconfigurations,mutatingwebhookconfigurations',
    ];
    for (const command of [
      'create serviceaccount narrow',
      `create clusterrole narrow --verb=get,list,create --resource=${reads.join()}`,
      'create clusterrolebinding narrow --clusterrole=narrow --serviceaccount=default:narrow',
    ])
      await must(cluster.kubectl(command.split(' ')));
    const { status, stdout } = await secretgate([
      'doctor',
      '--kubeconfig',
      await cluster.kubeconfigOf('default', 'narrow'),
    ]);
    expect([status, stdout.match(/^unknown +\w+/gm)]).toEqual([2, ['unknown  exceptions', 'unknown  protection']]);
  });

  const DELETION_POLICY = '/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies/secretgate';
  test.each([
    ['configurations', CONFIGURATION, '/webhooks/0/failurePolicy', 'Ignore'],
    ['configurations', CONFIGURATION, '/webhooks/0/rules/0/operations', ['CREATE']],
    ['protection', DELETION_POLICY, '/spec/matchConstraints/resourceRules/0/operations', ['UPDATE']],
    [
      'protection',
      DELETION_POLICY.replace('policies', 'policybindings'),
      '/spec/matchResources',
      { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'default' } } },
    ],
  ])('fails %s after an edit of %s%s that no dry run shows', async (check, object, path, value) => {
    await edit(path, value, object);
    expect(await report()).toMatch(new RegExp(`fail +${check}: .* edited`));
    await cluster.api('DELETE', object);
    await release.upgrade({});
    await release.settled();
  });

  test('notices a policy that the replicas have not loaded, and an entry about to lapse', async () => {
    const expires = dayOf(Date.now() + 5 * DAY);
    // These wait for the file, as replicas do that cannot watch the ConfigMap.
    const { length } = release.replicas;
    await release.stopAll();
    const nodeFlags = ['--import=data:text/javascript,delete process.env.SECRETGATE_POLICY_CONFIG_MAP'];
    while (release.replicas.length < length) await release.startReplica({ nodeFlags });
    await release.settled();
    await release.upgrade({
      policy: { allowlist: [{ rules: ['legacy-token'], names: ['a'], reason: 'Migration', expires }] },
    });
    expect(await report()).toMatch(/fail +policy: a replica has loaded another policy/);
    await release.settled();
    expect(await report()).toContain(`allowlist[0] ("Migration") expires on ${expires}`);
    expect((await release.doctor('--fail-on=warn')).status).toBe(1);
  });

  test('the replicas restore a caBundle that was overwritten', async () => {
    await edit('/webhooks/0/clientConfig/caBundle', btoa((await certificate()).ca));
    await release.settled();
  });

  test("only warns when a selector leaves out the release's own namespace", async () => {
    await release.upgrade({ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'default' } } });
    await release.settled();
    expect(await report()).toMatch(/warn +canary: a legacy token in "secretgate" never reached/);
  });

  test('notices a selector that leaves everything out', async () => {
    await edit('/webhooks/0/objectSelector', { matchLabels: { never: 'true' } });
    await expect.poll(report).toMatch(/fail +canary: a legacy token in "default" never reached \/validate/);
  });

  test('notices an edited filter, an edited ConfigMap and a wrong certificate', async () => {
    await release.stopAll();
    await edit('/webhooks/0/matchConditions/0/expression', 'false');
    await cluster.api('PATCH', `/api/v1/namespaces/${NAMESPACE}/configmaps/secretgate`, {
      data: { 'policy.yaml': 'mode: warn' },
    });
    const { cert, key } = await certificate(['other.example'], { now: Date.now() - 100 * DAY });
    await cluster.api('PATCH', `/api/v1/namespaces/${NAMESPACE}/secrets/secretgate-tls`, {
      data: encoded({ 'tls.crt': cert, 'tls.key': key }),
    });
    const output = await report();
    for (const words of [
      'were edited after',
      'built from another policy',
      'does not name secretgate.secretgate.svc',
      'expired on',
      'does not trust',
    ]) {
      expect(output).toContain(words);
    }
    expect(output).not.toContain(key.split('\n')[1]);
  });
});
