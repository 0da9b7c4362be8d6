import { loadAll } from 'js-yaml';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { Metrics } from '../../src/webhook/metrics.ts';
import { must, run, scratchFile } from '../harness/processes.ts';
import { CHART } from '../harness/release.ts';
import { policyOf } from '../harness/reviews.ts';
import { onCluster } from '../harness/suite.ts';

const render = (values = {}, ...flags) =>
  run('helm', ['template', 'gate', CHART, '--kube-version=1.30.0', '-f', scratchFile(values), ...flags]);
const objectsOf = async (values, ...flags) =>
  Object.fromEntries(
    loadAll((await must(render(values, '--skip-tests', ...flags))).stdout)
      .filter(Boolean)
      .map((object) => [object.kind, object]),
  );
const EXTRAS = {
  networkPolicy: { enabled: true },
  serviceMonitor: { enabled: true, labels: { a: 'b' } },
  prometheusRule: { enabled: true },
};

onCluster('rendering the chart', () => {
  test('twice gives the same bytes', async () => {
    const values = { ...EXTRAS, policy: { rules: { 'legacy-token': 'warn', 'gitops-inline-data': 'deny' } } };
    expect((await must(render(values))).stdout).toBe((await render(values)).stdout);
  });

  test.each([
    [{ replicas: 3 }, 'replicas'],
    [{ policy: { mdoe: 'warn' } }, 'mdoe'],
    [{ policy: { rules: { 'legacy-tokens': 'warn' } } }, 'legacy-tokens'],
    [{ policy: { allowlist: [{ rules: ['legacy-token'], apps: ['a'], reason: 'r' }] } }, 'allowlist'],
    [{ policy: { allowlist: [{ rules: ['legacy-token'], reason: 'r' }] } }, 'allowlist'],
    [{ policy: { namespaceModes: [{ namespaces: ['a'] }] } }, 'namespaceModes'],
    [{ policy: { requirements: [{ namespaces: ['a'] }] } }, 'requirements'],
    [{ policy: { requirements: [{ namespaces: ['a'], origins: ['helm'], stores: ['A/b'] }] } }, 'requirements'],
    [{ tls: { mode: 'existing' } }, 'tls.existing.secretName'],
    [{ tls: { mutual: { enabled: true, clientCA: 'x' } } }, 'tls.mutual.clientNames'],
    [{ tls: { selfManaged: { caLifetime: '24h' } } }, 'caLifetime'],
    [{ hostNetwork: true }, "the kubelet's"],
  ])('refuses %j', async (values, words) => {
    expect(await render(values)).toMatchObject({ status: 1, stderr: expect.stringContaining(words) });
  });

  test('hands the program the policy as it was written', async () => {
    const values =
      'policy:\n  allowlist:\n    - { rules: [legacy-token], names: ["no", "*"], reason: "{{ a }}", expires: 2027-06-30 }';
    const { ConfigMap } = await objectsOf(values, '--set=policy.mode=warn');
    expect(policyOf(ConfigMap.data['policy.yaml'])).toMatchObject({
      mode: 'warn',
      entries: [{ names: ['no', '*'], reason: '{{ a }}', expires: '2027-06-30' }],
    });
  });

  test('passes the settings on', async () => {
    const values = {
      hostNetwork: true,
      port: 10260,
      failurePolicy: 'Ignore',
      namespaceSelector: { matchLabels: { a: 'b' } },
      image: { repository: 'example.com/gate' },
    };
    const { Deployment, ValidatingWebhookConfiguration } = await objectsOf(values);
    expect(Deployment.spec.template.spec).toMatchObject({
      hostNetwork: true,
      containers: [{ image: `example.com/gate:${manifest.version}`, args: expect.arrayContaining(['--port=10260']) }],
    });
    expect(ValidatingWebhookConfiguration.webhooks.filter(({ rules }) => rules)).toMatchObject(
      Array(2).fill({ failurePolicy: 'Ignore', namespaceSelector: values.namespaceSelector }),
    );
  });

  test('alerts only on metrics that exist', async () => {
    const { PrometheusRule, ServiceMonitor, NetworkPolicy } = await objectsOf(EXTRAS);
    const used = new Set(JSON.stringify(PrometheusRule.spec).match(/secretgate_\w+/g));
    expect(used.size).toBe(6);
    for (const name of used) expect(new Metrics().registry.getSingleMetric(name), name).toBeDefined();
    expect(ServiceMonitor.metadata.labels.a).toBe('b');
    expect(NetworkPolicy.spec.ingress).toHaveLength(2);
  });
});
