import supertest from 'supertest';
import { expect, onTestFinished, test } from 'vitest';
import { NO_CLUSTER } from '../../src/cluster/lookups.ts';
import { createLogger } from '../../src/logging/logger.ts';
import { withLabels } from '../../src/policy/policy.ts';
import { LiveNamespaces } from '../../src/webhook/live-namespaces.ts';
import { Metrics } from '../../src/webhook/metrics.ts';
import { webhookListener } from '../../src/webhook/routes.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, secret } from '../harness/manifests.ts';
import { NOW, policyOf, reviewOf } from '../harness/reviews.ts';

/** The routes, behind a watch that has listed no Namespace. `deliver` sends it an event. */
async function watching() {
  const telemetry = { log: createLogger('silent', { write() {} }), metrics: new Metrics() };
  let lines;
  async function call(_path, options) {
    if (!options.lines) return { body: { items: [], metadata: { resourceVersion: '1' } } };
    ({ lines } = options);
    lines.opened();
    return new Promise(() => {});
  }
  const namespaces = new LiveNamespaces({ call }, telemetry);
  const policy = policyOf({ namespaceLabels: true });
  namespaces.follow(policy);
  onTestFinished(() => namespaces.follow(policyOf()));
  await expect.poll(() => namespaces.state).toBe('following');
  return {
    deliver: (object) => lines.take(JSON.stringify({ type: 'ADDED', object })),
    async allows(whileWaiting) {
      function arrivalOf(namespace) {
        const arrival = namespaces.arrivalOf(namespace);
        setImmediate(whileWaiting);
        return arrival;
      }
      const listener = webhookListener({
        ...telemetry,
        policy: () => withLabels(policy, namespaces.choiceIn),
        arrivalOf,
        lookups: NO_CLUSTER,
        clock: () => NOW,
      });
      const review = reviewOf({ object: secret('new', 'db', { data: { password: CANARY } }), ...WRITERS.argo });
      return (await supertest(listener).post('/validate').send(review).expect(200)).body.response.allowed;
    },
  };
}

test('a review that overtakes its Namespace is judged by the labels of that', async () => {
  const { deliver, allows } = await watching();
  expect(await allows(() => deliver({ metadata: { name: 'new', labels: { 'secretgate/level': 'strict' } } }))).toBe(
    false,
  );
});

test('if the Namespace does not come, the review is judged without labels', async () => {
  expect(await (await watching()).allows(() => {})).toBe(true);
});
