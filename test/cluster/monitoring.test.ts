import { loadAll } from 'js-yaml';
import { beforeAll, expect, test } from 'vitest';
import { Metrics } from '../../src/webhook/metrics.ts';
import { must, run, scratch } from '../harness/processes.ts';
import { onPath } from '../harness/programs.ts';
import { CHART } from '../harness/release.ts';
import { onCluster } from '../harness/suite.ts';

const series = (name, labels = '') => `secretgate_${name}{job="secretgate",namespace="gate"${labels}}`;
const DENIED = series('findings_total', ',action="deny",rule="r",source="argocd"');

// Under CI a missing promtool is a failure.
onCluster("Prometheus' own tools on the chart", { skip: !onPath('promtool') && !process.env.CI }, () => {
  let rendered;
  beforeAll(async () => {
    const { stdout } = await must(
      run('helm', [
        'template',
        'secretgate',
        CHART,
        '-n=gate',
        '--kube-version=1.34.0',
        '--set=prometheusRule.enabled=true,dashboard.enabled=true',
      ]),
    );
    rendered = loadAll(stdout).filter(Boolean);
  });
  /** Asserts how many series each query gives at a minute. */
  async function promtool(groups, input, expected) {
    const tests = [
      {
        interval: '1m',
        input_series: Object.entries(input).map(([name, values]) => ({ series: name, values })),
        promql_expr_test: expected.map(([expr, minute, value]) => ({
          expr: `count(${expr}) or vector(0)`,
          eval_time: `${minute}m`,
          exp_samples: [{ labels: '{}', value }],
        })),
      },
    ];
    const cwd = scratch({
      'rules.yaml': { groups },
      'test.yaml': { rule_files: ['rules.yaml'], evaluation_interval: '1m', tests },
    });
    expect(await run('promtool', ['test', 'rules', 'test.yaml'], { cwd })).toMatchObject({ status: 0 });
  }
  const firing = (name) => `ALERTS{alertname="Secretgate${name}",alertstate="firing"}`;
  const alerts = () => rendered.find(({ kind }) => kind === 'PrometheusRule').spec.groups;

  test('one refused sync alerts, the very first too, and the alert ends', () =>
    promtool(
      alerts(),
      { [DENIED]: '_x9 1x190 2x100' },
      [
        [5, 0],
        [11, 1],
        [150, 0],
        [203, 1],
        [290, 0],
      ].map((at) => [firing('DenyingGitOps'), ...at]),
    ));

  test('each other alert fires on its fault, and not before', () => {
    const input = {
      'up{job="secretgate",namespace="gate"}': '1x99 0x99',
      [series('policy_last_reload_successful')]: '1x99 0x99',
      [series('watch_up', ',resource="secretexceptions"')]: '1x99 0x99',
      [series('certificate_last_reload_successful')]: '1x99 0x99',
      [series('certificate_expiry_timestamp_seconds')]: '9000000x99 90000x99',
      [series('allowlist_next_expiry_timestamp_seconds')]: '9000000x99 90000x99',
    };
    const names = [
      'Down',
      'PolicyBroken',
      'WatchBroken',
      'CertificateFailing',
      'CertificateExpiring',
      'AllowlistExpiring',
    ];
    return promtool(
      alerts(),
      input,
      names.flatMap((name) => [
        [firing(name), 90, 0],
        [firing(name), 190, 1],
      ]),
    );
  });

  test("each of the dashboard's queries gives data from the metrics that exist", () => {
    const { panels } = JSON.parse(
      rendered.find(({ metadata }) => metadata.name === 'secretgate-dashboard').data['secretgate.json'],
    );
    const queries = panels.map(({ targets }) =>
      targets[0].expr.replaceAll('$namespace', 'gate').replaceAll('$__rate_interval', '5m'),
    );
    const names = new Metrics().registry.getMetricsAsArray().map(({ name }) => name.replace('secretgate_', ''));
    const input = [
      ...names.map((name) => series(name)),
      DENIED,
      ...['0.1', '+Inf'].map((le) => series('admission_review_duration_seconds_bucket', `,le="${le}"`)),
    ];
    return promtool(
      [],
      Object.fromEntries(input.map((name) => [name, '1+1x20'])),
      queries.map((query) => [query, 15, 1]),
    );
  });
});
