import { afterEach, expect, test } from 'vitest';
import { fakeServer } from '../harness/http.ts';
import { SOPS, token } from '../harness/manifests.ts';
import { recorded, reviewOf } from '../harness/reviews.ts';
import { kubeconfigFor, startWebhook } from '../harness/secretgate.ts';

let api, webhook;
afterEach(async () => {
  await webhook.stop();
  api.stop();
});

const never = () => new Promise(() => {});
async function startWith(answer) {
  api = await fakeServer(answer);
  webhook = await startWebhook({ kubeconfig: kubeconfigFor(api.url) });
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
