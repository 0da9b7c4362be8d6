const OF = 'namespace="$namespace"';
const rate = (series: string, by: string, filter = ''): string =>
  `sum by (${by}) (rate(secretgate_${series}{${OF}${filter}}[$__rate_interval]))`;

/** The title, the query, the legend and the unit. */
type Panel = readonly [string, string, string, string];

const STATS: readonly Panel[] = [
  ['Replicas by mode', `count by (mode) (secretgate_policy_info{${OF}})`, '{{mode}}', 'none'],
  ['Policy loads', `min(secretgate_policy_last_reload_successful{${OF}})`, '', 'bool_yes_no'],
  ['Certificate ends in', `min(secretgate_certificate_expiry_timestamp_seconds{${OF}}) - time()`, '', 's'],
  [
    'Next exemption lapses in',
    `min(secretgate_allowlist_next_expiry_timestamp_seconds{${OF}} < +Inf) - time()`,
    '',
    's',
  ],
];
const GRAPHS: readonly Panel[] = [
  [
    'Denied, or would be',
    rate('findings_total', 'action, rule, source', ',action=~"deny|would-deny"'),
    '{{action}} {{rule}} {{source}}',
    'ops',
  ],
  [
    'Warned, recorded or exempted',
    rate('findings_total', 'action, rule', ',action!~"deny|would-deny"'),
    '{{action}} {{rule}}',
    'ops',
  ],
  ['Reviews', rate('admission_reviews_total', 'route, result'), '{{route}} {{result}}', 'ops'],
  [
    'Review time, 99th percentile',
    `histogram_quantile(0.99, ${rate('admission_review_duration_seconds_bucket', 'le, route')})`,
    '{{route}}',
    's',
  ],
  ['Internal errors', rate('internal_errors_total', 'stage'), '{{stage}}', 'ops'],
  ['Memory', `secretgate_process_resident_memory_bytes{${OF}}`, '{{pod}}', 'bytes'],
];

/** The chart's Grafana dashboard. */
export function dashboard(): object {
  const datasource = { type: 'prometheus', uid: '${datasource}' };
  const panel = (type: string, [title, expr, legendFormat, unit]: Panel, gridPos: object): object => ({
    type,
    title,
    gridPos,
    datasource,
    targets: [{ refId: 'A', expr, legendFormat, instant: type === 'stat' }],
    fieldConfig: { defaults: { unit, color: { mode: 'palette-classic' } }, overrides: [] },
  });
  const panels = [
    ...STATS.map((stat, index) => panel('stat', stat, { x: 6 * index, y: 0, w: 6, h: 4 })),
    ...GRAPHS.map((graph, index) =>
      panel('timeseries', graph, { x: 12 * (index % 2), y: 4 + 8 * Math.floor(index / 2), w: 12, h: 8 }),
    ),
  ];
  const list = [
    { name: 'datasource', type: 'datasource', query: 'prometheus' },
    {
      name: 'namespace',
      type: 'query',
      datasource,
      query: 'label_values(secretgate_policy_info, namespace)',
      refresh: 2,
    },
  ];
  return {
    uid: 'secretgate',
    title: 'secretgate',
    schemaVersion: 39,
    time: { from: 'now-6h', to: 'now' },
    templating: { list },
    panels: panels.map((one, index) => ({ id: index + 1, ...one })),
  };
}
