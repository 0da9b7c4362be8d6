import { afterEach, expect, test } from 'vitest';
import { fakeServer } from '../harness/http.ts';
import { SOPS, token } from '../harness/manifests.ts';
import { until } from '../harness/processes.ts';
import { recorded, reviewOf } from '../harness/reviews.ts';
import { kubeconfigFor, startWebhook } from '../harness/secretgate.ts';

let api, webhook;
afterEach(async () => {
  await webhook.stop();
  api.stop();
});

const never = () => new Promise(() => {});
async function startWith(answer, policy) {
  api = await fakeServer(answer);
  webhook = await startWebhook({ kubeconfig: kubeconfigFor(api.url), policy });
}
const verdict = async (review) => (await webhook.post('/validate', review)).body.response;

test('many writes of one Kustomization cost one read', async () => {
  await startWith(() => ({ body: { spec: SOPS } }));
  const responses = await Promise.all(Array.from({ length: 20 }, () => verdict(recorded('flux-data'))));
  expect(responses.every(({ allowed }) => allowed)).toBe(true);
  expect(
    api.requests.filter(({ url }) => url.pathname.includes('/kustomizations/')).map(({ url }) => url.pathname),
  ).toEqual(['/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/flux-system/kustomizations/apps']);
});

test('an API server that never answers holds up no review, and the Event queue stays bounded', async () => {
  await startWith(never);
  expect((await verdict(recorded('flux-data'))).status.message).toContain('could not be read');
  for (let index = 0; index < 300; index++)
    expect((await verdict(reviewOf({ object: token('ci', `t${index}`) }))).allowed).toBe(false);
  expect(await webhook.metric('events_total', 'dropped')).toBeGreaterThan(50);
});

test('an unreachable API server is logged, and the next request is served', async () => {
  await startWith(never);
  api.stop();
  expect((await verdict(recorded('flux-data'))).allowed).toBe(false);
  await expect.poll(() => webhook.stdout).toContain('cannot reach the API server: connection refused');
  expect((await verdict(recorded('argocd-data'))).allowed).toBe(true);
});

test.each([200, 403, 404])(
  'a replica is ready only once the list of exceptions has its answer, here %i',
  async (status) => {
    let answerList;
    const listed = new Promise((resolve) => (answerList = resolve));
    const policy = { exceptions: { delegated: { namespaces: ['*'], rules: ['gitops-string-data'] } } };
    await startWith(({ url }) => (url.searchParams.has('watch') ? never() : listed), policy);
    expect(await webhook.get('/readyz')).toMatchObject({ status: 503, text: 'reading the SecretExceptions\n' });
    answerList({ status, body: { metadata: { resourceVersion: '1' } } });
    await expect.poll(async () => (await webhook.get('/readyz')).status).toBe(200);
  },
);

test('with nothing delegated, a replica does not wait for the exceptions', async () => {
  await startWith(never);
  expect((await webhook.get('/readyz')).status).toBe(200);
});

test('a slow API server makes no queue of lookups', async () => {
  const AT_ONCE = 40;
  const reads = () => api.requests.filter(({ url }) => url.pathname.includes('/kustomizations/')).length;
  // None is answered until all have been asked for.
  await startWith(() => until('all reads', () => reads() === AT_ONCE / 2).then(() => ({ body: { spec: SOPS } })));
  const write = (index) =>
    recorded(
      'flux-data',
      ({ object }) => (object.metadata.labels['kustomize.toolkit.fluxcd.io/name'] = `apps-${index >> 1}`),
    );
  const responses = await Promise.all(Array.from({ length: AT_ONCE }, (_, index) => verdict(write(index))));
  expect(responses.filter(({ allowed }) => !allowed)).toEqual([]);
});

test("one namespace's Events leave room for another's", async () => {
  await startWith(never);
  for (let index = 0; index < 250; index++) await verdict(reviewOf({ object: token('ci', `t${index}`) }));
  const dropped = await webhook.metric('events_total', 'dropped');
  await verdict(reviewOf({ object: token('shop', 'robot') }));
  expect(dropped).toBeGreaterThan(0);
  expect(await webhook.metric('events_total', 'dropped')).toBe(dropped);
});
