import { afterEach, expect, test } from 'vitest';
import { fakeServer } from '../harness/http.ts';
import { CANARY, leaksIn, token } from '../harness/manifests.ts';
import { scratchFile } from '../harness/processes.ts';
import { kubeconfigFor, secretgate } from '../harness/secretgate.ts';

// A real API server cannot be made to throttle or to fail on cue.
let api;
afterEach(() => api?.stop());

const page = (names, next = '') => ({
  body: {
    metadata: { continue: next },
    items: names.map((name) => token('ci', name, CANARY, { data: { token: CANARY } })),
  },
});
const failure = (status, more) => ({
  status,
  headers: { 'retry-after': '0' },
  body: { kind: 'Status', message: CANARY, ...more },
});

async function audit(answers, format = 'json') {
  api = await fakeServer(({ url }) => (url.pathname === '/api/v1/secrets' ? answers.shift() : page([])));
  const result = await secretgate(['audit', '--format', format, '--kubeconfig', kubeconfigFor(api.url)]);
  expect(leaksIn(result.output)).toEqual([]);
  const asked = api.requests
    .filter(({ url }) => url.pathname === '/api/v1/secrets')
    .map(({ url }) => Object.fromEntries(url.searchParams));
  return { ...result, asked, names: () => JSON.parse(result.stdout).findings.map(({ name }) => name) };
}

test('survives a 429 and an expired token, with or without a new one, and reports nothing twice', async () => {
  const answers = [
    page(['a'], '1'),
    failure(429),
    failure(410, { metadata: { continue: '2' } }),
    page(['b'], '3'),
    failure(410),
    page(['a', 'b', 'c']),
  ];
  const { status, asked, names } = await audit(answers);
  expect([status, names()]).toEqual([1, ['a', 'b', 'c']]);
  expect(asked.map((query) => query.continue)).toEqual([undefined, '1', '1', '2', '3', undefined]);
  expect(asked[0].fieldSelector).toBe('type!=helm.sh/release.v1');
});

test('asks for fewer items when a page is too large to hold', async () => {
  const { asked, names } = await audit([{ body: ' '.repeat(9 * 1024 * 1024) }, page(['a'])]);
  expect([asked.map(({ limit }) => limit), names()]).toEqual([['100', '13'], ['a']]);
});

test('names the limit, and quotes nothing, when even one item is too large', async () => {
  const { status, output, asked } = await audit(Array(4).fill({ body: CANARY + ' '.repeat(9 * 1024 * 1024) }));
  expect([status, asked.map(({ limit }) => limit)]).toEqual([2, ['100', '13', '2', '1']]);
  expect(output).toContain('larger than the limit of 8 MiB');
});

test.each(['text', 'json', 'sarif', 'junit', 'github'])(
  'in %s, a list that breaks off is not checked and quotes nothing',
  async (format) => {
    const { status, stdout } = await audit([page(['a'], '1'), failure(500)], format);
    expect(status).toBe(2);
    expect(stdout).toContain('the API server answered 500');
    expect(stdout).toContain('legacy-token');
  },
);

test.each([
  [failure(401), 'answered 401'],
  [{ body: `{"items": "${CANARY}` }, 'not a valid list'],
])('stops with the cause when the first answer is useless (%#)', async (answer, cause) => {
  expect(await audit([answer])).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
});

test.each([
  [[], 'no cluster is configured'],
  [['--kubeconfig', scratchFile(`token: "${CANARY}`)], 'not a valid kubeconfig'],
  [['--kubeconfig', kubeconfigFor('http://127.0.0.1:1'), '--context=other'], 'no context "other"'],
])('says what is wrong with its access (%#)', async (flags, cause) => {
  const { status, output } = await secretgate(['audit', ...flags]);
  expect([status, output, leaksIn(output)]).toEqual([2, expect.stringContaining(cause), []]);
});
