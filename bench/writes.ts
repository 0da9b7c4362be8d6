import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { startControlPlane } from '../test/harness/control-plane.ts';
import { LAST_APPLIED, secret, tracking } from '../test/harness/manifests.ts';
import { freePort, must, until } from '../test/harness/processes.ts';
import { installRelease, NAMESPACE } from '../test/harness/release.ts';
import {
  addExceptions,
  type Contender,
  DELEGATING,
  NODE,
  startFloor,
  startOpa,
  startSecretgate,
  statusesWritten,
} from './contenders.ts';
import { alternate, median, show, showRatio } from './figures.ts';

const [ROUNDS, WRITES] = [9, 150];
const API = '/apis/admissionregistration.k8s.io/v1';

/** Each has a namespace of this name, so that they can take turns write by write on one API server. */
const CONTENDERS = {
  none: 'no webhook',
  inert: 'the chart\'s entries with "false" as conditions',
  chart: 'the chart',
  direct: 'secretgate, sent every write',
  floor: 'the floor, sent every write',
  opa: 'OPA, sent every write',
};

const only = (...values: string[]): object => ({
  matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In', values }],
});

export async function writes(): Promise<void> {
  const cluster = await startControlPlane();
  for (const name of Object.keys(CONTENDERS)) await cluster.namespace(name);
  const port = await freePort();
  const policy = { ...DELEGATING.policy, level: 'strict' };
  const values = { policy, port, service: { port }, namespaceSelector: only('chart', NAMESPACE) };
  const release = await installRelease(cluster, values, { node: [NODE] });
  const log = (await release.startReplica({ direct: true })).child.stdout;
  await addExceptions(cluster, 'chart');
  await statusesWritten(cluster);
  const peers: Record<string, Contender> = {
    opa: await startOpa([]),
    floor: await startFloor([]),
    direct: await startSecretgate([], { level: 'strict' }),
  };

  async function copy(kind: string, name: string, entries: number, changes: object): Promise<void> {
    const path = `${API}/${kind}webhookconfigurations`;
    const { webhooks } = (await cluster.api('GET', `${path}/secretgate`)).body;
    const changed = webhooks.slice(0, entries).map((entry: object, index: number) => ({
      ...entry,
      ...changes,
      name: `entry${index}.${name}.internal`,
      namespaceSelector: only(name),
    }));
    assert.equal((await cluster.api('POST', path, { metadata: { name }, webhooks: changed })).status, 201);
  }
  for (const kind of ['mutating', 'validating'])
    await copy(kind, 'inert', 2, { matchConditions: [{ name: 'never', expression: 'false' }] });
  for (const [name, peer] of Object.entries(peers)) {
    await copy('validating', name, 1, {
      matchConditions: [],
      clientConfig: { url: `https://127.0.0.1:${peer.port}${peer.path}`, caBundle: btoa(peer.ca) },
    });
  }
  await until('doctor to pass', () => must(release.doctor('--canary-namespace=chart')));

  let serial = 0;
  const create = (namespace: string, judged: boolean) => async (): Promise<number> => {
    const name = `s${serial++}`;
    const manifest = secret(namespace, name, {
      // The level strict would refuse a credential, and a refused write never gets to etcd.
      data: { endpoint: 'db.example.com' },
      annotations: judged ? tracking(namespace, name) : {},
    });
    if (judged) manifest.metadata.annotations[LAST_APPLIED] = JSON.stringify(manifest);
    const start = performance.now();
    const { status, headers } = await cluster.api(
      'POST',
      `/api/v1/namespaces/${namespace}/secrets?fieldManager=${judged ? 'argocd-controller' : 'operator'}`,
      manifest,
    );
    const time = performance.now() - start;
    assert.deepEqual([status, 'warning' in headers], [201, judged && namespace === 'opa']);
    return time;
  };

  /** Seconds spent so far, by the API server's clock and the webhook's. */
  async function timers(): Promise<Record<string, number>> {
    const rows = (await cluster.api('GET', '/metrics')).text.split('\n');
    const sum = (metric: string, name: string): number =>
      rows
        .filter((row) => row.startsWith(`apiserver_admission_${metric}_seconds_sum`) && row.includes(name))
        .reduce((total, row) => total + Number(row.split(' ').at(-1)), 0);
    return {
      "time in the chart's conditions": sum('match_condition_evaluation', '.secretgate.'),
      'time in the empty conditions': sum('match_condition_evaluation', '.inert.'),
      'call of secretgate': sum('webhook_admission_duration', '.secretgate.'),
      'time in its rules': await release.metric('admission_review_duration_seconds_sum'),
      'call of the floor': sum('webhook_admission_duration', '.floor.'),
      'call of OPA': sum('webhook_admission_duration', '.opa.'),
    };
  }

  // In a cluster that has been up for a while, the webhooks' code is compiled and their connections are open.
  await alternate(1500, { chart: create('chart', true), direct: create('direct', true), floor: create('floor', true) });
  async function measure(judged: boolean, title: string): Promise<void> {
    const rounds: Record<string, number[]>[] = [];
    const turns = Object.fromEntries(Object.keys(CONTENDERS).map((name) => [name, create(name, judged)]));
    const [before, findings] = [await timers(), await release.metric('findings_total')];
    while (rounds.length < ROUNDS) {
      // The webhook's log waits in its pipe, so that reading it does not delay this process's clock.
      log.pause();
      rounds.push(await alternate(WRITES, turns));
      log.resume();
      await sleep(100);
    }
    const of = (name: string): number[] => rounds.map((round) => median(round[name]));
    assert.equal(await release.metric('findings_total'), findings + (judged ? ROUNDS * WRITES : 0));
    console.log(title);
    for (const [name, title] of Object.entries(CONTENDERS)) show(title, of(name), 2, ' ms');
    for (const name of ['chart', 'inert', 'floor']) showRatio(`${name} against no webhook`, of(name), of('none'));
    showRatio('chart against OPA', of('chart'), of('opa'));
    showRatio('secretgate against OPA, both sent every write', of('direct'), of('opa'));
    const above = rounds.map(({ chart, inert, none }) => (median(chart) - median(inert)) / median(none));
    show('chart above the empty conditions', above, 3);
    for (const [label, total] of Object.entries(await timers()))
      show(`mean ${label}`, [(1000 * (total - before[label])) / (ROUNDS * WRITES)], 2, ' ms');
  }
  await measure(true, 'A judged write');
  await measure(false, 'Creating an ordinary Secret');
  await release.upgrade({ ...values, policy: { ...policy, recordChanges: true } });
  await until('doctor to pass', () => must(release.doctor('--canary-namespace=chart')));
  await alternate(1500, { chart: create('chart', true) });
  await measure(true, 'A judged write, with recordChanges');
  await measure(false, 'Creating an ordinary Secret, with recordChanges');
  await Promise.all([...Object.values(peers).map(({ stop }) => stop()), release.stopAll(), cluster.stop()]);
}
