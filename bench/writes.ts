import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { startControlPlane } from '../test/harness/control-plane.ts';
import { LAST_APPLIED, secret, token, tracking } from '../test/harness/manifests.ts';
import { freePort, until } from '../test/harness/processes.ts';
import { installRelease } from '../test/harness/release.ts';
import { NODE, startOpa } from './contenders.ts';
import { alternate, median, show, showRatio } from './figures.ts';

const [ROUNDS, WRITES] = [15, 150];
const API = '/apis/admissionregistration.k8s.io/v1';
const COLLECTIONS = ['mutatingwebhookconfigurations', 'validatingwebhookconfigurations'];

/** Real creates on one API server, whose webhook configurations are swapped between rounds. */
export async function writes(): Promise<void> {
  const cluster = await startControlPlane();
  const port = await freePort();
  const release = await installRelease(cluster, { port, service: { port } }, { node: [NODE] });
  const replica = await release.startReplica({ direct: true });
  await release.settled();
  const opa = await startOpa([]);

  const stored = await Promise.all(
    COLLECTIONS.map(async (collection) => (await cluster.api('GET', `${API}/${collection}/secretgate`)).body),
  );
  const chart = stored.map(({ webhooks }) => ({ metadata: { name: 'secretgate' }, webhooks }));
  const clientConfig = { url: `https://127.0.0.1:${opa.port}/`, caBundle: btoa(opa.ca) };
  const peer = {
    metadata: { name: 'opa' },
    webhooks: [{ ...chart[1].webhooks[0], name: 'validate.opa.internal', clientConfig, matchConditions: [] }],
  };

  let serial = 0;
  async function create(judged: boolean): Promise<number> {
    const name = `s${serial++}`;
    const manifest = secret('default', name, {
      data: { password: 'example-only' },
      annotations: judged ? tracking('default', name) : {},
    });
    if (judged) manifest.metadata.annotations[LAST_APPLIED] = JSON.stringify(manifest);
    const start = performance.now();
    const { status } = await cluster.api(
      'POST',
      `/api/v1/namespaces/default/secrets?fieldManager=${judged ? 'argocd-controller' : 'operator'}`,
      manifest,
    );
    assert.equal(status, 201);
    return performance.now() - start;
  }

  const under = (configurations: (object | undefined)[], answer: string) => async () => {
    for (const [index, collection] of COLLECTIONS.entries()) {
      await cluster.api('DELETE', `${API}/${collection}`);
      if (configurations[index]) await cluster.api('POST', `${API}/${collection}`, configurations[index]);
    }
    await until(answer, async () =>
      (
        await cluster.api('POST', '/api/v1/namespaces/default/secrets?dryRun=All', token('default', 'probe'))
      ).text.includes(answer),
    );
    const medians: number[] = [];
    for (const judged of [false, true]) {
      const times: number[] = [];
      for (let index = 0; index < WRITES + 20; index++) times.push(await create(judged));
      medians.push(median(times.slice(20)));
    }
    // The Events of this round must not be sent during the next contender's.
    for (let sent = -1; sent !== (sent = await replica.metric('events_total'));) await sleep(200);
    return medians;
  };

  // In a cluster that has been up for a while, the webhook's code is compiled and its connections are open.
  await under(chart, 'fail-closed')();
  const results = await alternate(ROUNDS, {
    'no webhook': under([], '"kind":"Secret"'),
    chart: under(chart, 'fail-closed'),
    OPA: under([undefined, peer], 'validate.opa'),
  });
  for (const [index, title] of ['Creating an ordinary Secret', 'A judged write'].entries()) {
    const of = (name: string): number[] => results[name].map((medians) => medians[index]);
    console.log(title);
    for (const name of Object.keys(results)) show(name, of(name), 2, ' ms');
    showRatio('the chart against no webhook', of('chart'), of('no webhook'));
    showRatio('the chart against OPA', of('chart'), of('OPA'));
  }
  await Promise.all([opa.stop(), release.stopAll(), cluster.stop()]);
}
