import { afterEach, expect, test } from 'vitest';
import { forSecrets, IDENTITY } from '../harness/encryption.ts';
import { fakeServer } from '../harness/http.ts';
import { CANARY, leaksIn } from '../harness/manifests.ts';
import { must, start, until } from '../harness/processes.ts';
import { BINARY, kubeconfigFor, secretgate } from '../harness/secretgate.ts';

// A real API server cannot be made to conflict or throttle on cue.
let api;
afterEach(() => api.stop());

const version = (resourceVersion) => ({ body: { metadata: { resourceVersion } } });
const failure = (status, details) => ({ status, headers: { 'retry-after': '0' }, body: { message: CANARY, details } });

async function rewrite(patches, ...flags) {
  api = await fakeServer(({ method, url }) => {
    if (url.pathname.endsWith('/secrets'))
      return { body: { metadata: {}, rows: Object.keys(patches).map((name) => ({ cells: [name] })) } };
    return method === 'GET' ? version('1') : patches[url.pathname.split('/').at(-1)].shift();
  });
  return start(process.execPath, [
    BINARY,
    'encryption',
    'rewrite',
    '-n',
    'a',
    '--kubeconfig',
    kubeconfigFor(api.url),
    ...flags,
  ]);
}

test('retries conflicts and 429s, passes over the deleted, and counts each outcome', async () => {
  const patches = {
    busy: [failure(409), failure(429), version('2')],
    current: [version('1')],
    gone: [failure(404, { kind: 'secrets', name: 'gone' })],
    refused: [failure(403)],
  };
  const { status, output } = await (await rewrite(patches, '--yes')).ended;
  expect([status, leaksIn(output)]).toEqual([1, []]);
  expect(output).toContain(
    'failed: a/refused: the API server answered 403 Forbidden; RBAC or an admission webhook refused it',
  );
  expect(output).toContain('1 rewritten, 1 already current, 1 deleted meanwhile, 1 failed.');
  for (const { url, headers } of api.requests)
    expect([headers.accept, url.searchParams.get('includeObject')]).toEqual([
      expect.stringContaining('as=Table'),
      'None',
    ]);
});

test('does nothing without a confirmation', async () => {
  expect(await (await rewrite({ a: [] })).ended).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('pass --yes'),
  });
  expect(api.requests).toEqual([]);
});

test('when interrupted, it gives the totals so far and does not claim to have finished', async () => {
  const running = await rewrite(
    Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`s${index}`, [version('2')]])),
    '--yes',
    '--rate=1',
  );
  await until('the first patch', () => api.requests.some(({ method }) => method === 'PATCH'));
  expect(await running.stop('SIGINT')).toBe(2);
  expect(running.stdout).toMatch(
    new RegExp(`^${api.requests.filter(({ method }) => method === 'PATCH').length} rewritten.*\nInterrupted`),
  );
});

test.each([
  [{ body: 'kubernetes_build_info{major="1",minor="30+"} 1\n' }, 'lacks the metric'],
  [failure(403), '403 Forbidden for /metrics'],
])('an API server that does not say which file it has is not taken for proof (%#)', async (metrics, doubt) => {
  api = await fakeServer(({ url }) => (url.pathname === '/metrics' ? metrics : { body: { metadata: {} } }));
  const flags = ['--yes', '--config', forSecrets(IDENTITY), '--kubeconfig', kubeconfigFor(api.url)];
  expect((await must(secretgate(['encryption', 'rewrite', ...flags]))).stdout).toMatch(
    new RegExp(`Not proved: .*${doubt}`),
  );
});
