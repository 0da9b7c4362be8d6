import supertest from 'supertest';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { RULES } from '../../src/rules/index.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, leaksIn, secret, token } from '../harness/manifests.ts';
import { recorded, reviewOf, webhookApp } from '../harness/reviews.ts';

afterEach(() => vi.restoreAllMocks());

test('a denial is a 403 under the uid of its request, with a log line, a counter and an audit annotation', async () => {
  const app = webhookApp();
  const review = recorded('argocd-string-data');
  expect(
    (await app.post('/validate?timeout=5s', review).expect(200).expect('content-type', 'application/json')).body,
  ).toMatchObject({
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    response: {
      uid: review.request.uid,
      allowed: false,
      status: { code: 403, reason: 'Forbidden' },
      auditAnnotations: { 'gitops-string-data': expect.stringMatching(/^deny: Argo CD app "shop"/) },
    },
  });
  expect(JSON.parse(app.lines[0])).toMatchObject({
    rule: 'gitops-string-data',
    action: 'deny',
    request: { secret: { name: 'db' } },
  });
  expect(await app.metrics.registry.metrics()).toContain(
    'secretgate_findings_total{rule="gitops-string-data",action="deny",source="argocd",dry_run="false"} 1',
  );
});

test('an allowlisted write is recorded with its reason and shows the client nothing', async () => {
  const app = webhookApp({ allowlist: [{ rules: ['legacy-token'], names: ['robot'], reason: 'Ticket 12' }] });
  const response = await app.answer('/validate', recorded('person-legacy-token'));
  expect(response).toEqual({
    uid: response.uid,
    allowed: true,
    auditAnnotations: { 'legacy-token': expect.stringContaining('Ticket 12') },
  });
  expect(JSON.parse(app.lines[0])).toMatchObject({ action: 'allowlisted', reason: 'Ticket 12' });
});

test('all violations come in one message', async () => {
  const object = token('a', 'b', 'c', { stringData: { extra: 'x' } });
  const { status } = await webhookApp().answer('/validate', reviewOf({ object, ...WRITERS.argo }));
  expect(status.message).toMatch(/^\[gitops-string-data\].*; \[legacy-token\]/);
});

test("users' text cannot put the phrases on which Flux deletes into a denial", async () => {
  const name = 'field is immutable field';
  const app = webhookApp({ gitopsSources: [{ name, users: ['ci'] }] });
  const { status } = await app.answer(
    '/validate',
    reviewOf({ object: secret('a', name, { stringData: { [name]: 'x' } }), user: 'ci' }),
  );
  expect(status.message).not.toMatch(/is immutable|immutable field/);
});

test('a warning keeps its advice within 120 characters, however long the name', async () => {
  const object = token('a', `${'n'.repeat(240)}\n`, 'c', {
    immutable: true,
    stringData: { a: '${A}' },
    data: { b: 'x' },
  });
  const { warnings } = await webhookApp({ mode: 'warn' }).answer('/validate', reviewOf({ object, ...WRITERS.argo }));
  expect(warnings).toHaveLength(5);
  for (const warning of warnings) expect(warning).toMatch(/^[ -~]{40,119}[a-z"]$/);
});

test('answers and refusals are plain JSON, with no header that names the framework', async () => {
  const app = webhookApp();
  for (const [route, body] of [
    ['/validate', recorded('argocd-data')],
    ['/validate', '{'],
    ['/%zz', '{}'],
  ]) {
    const { headers } = await app.post(route, body);
    expect(Object.keys(headers).sort()).toEqual(['connection', 'content-length', 'content-type', 'date']);
    expect(headers['content-type']).toBe('application/json');
  }
});

test('a request that waits for a lookup no longer holds its review', async () => {
  let answer;
  const app = webhookApp({}, { decryption: () => new Promise((resolve) => (answer = resolve)) });
  let incoming;
  const answered = supertest((request, response) => app.listener((incoming = request), response))
    .post('/validate')
    .send(recorded('flux-data'))
    .then(({ status }) => status);
  await expect.poll(() => answer).toBeDefined();
  expect(incoming.body).toBeUndefined();
  answer('unreadable');
  expect(await answered).toBe(200);
});

test('a review of another kind is allowed', async () => {
  const review = recorded('argocd-string-data', (request) => (request.kind.kind = 'ConfigMap'));
  for (const route of ['/validate', '/mutate'])
    expect(await webhookApp().answer(route, review)).toEqual({ uid: review.request.uid, allowed: true });
});

describe('bad input gets a 4xx that names the cause and quotes nothing', () => {
  const edited = (edit) => JSON.stringify(recorded('argocd-data', edit));
  test.each([
    ['broken JSON', `{"data":"${CANARY}`, 400, 'not valid JSON'],
    ['no body', '', 400, 'not valid JSON'],
    ['other JSON', `["${CANARY}"]`, 400, 'not a valid AdmissionReview'],
    [
      'v1beta1',
      JSON.stringify({ ...recorded('argocd-data'), apiVersion: 'admission.k8s.io/v1beta1' }),
      400,
      'apiVersion must be admission.k8s.io/v1',
    ],
    ['no uid', edited((request) => delete request.uid), 400, 'request.uid must be text'],
    ['no object', edited((request) => delete request.object), 400, 'request.object is missing'],
    ['data that is no mapping', edited(({ object }) => (object.data = CANARY)), 400, 'data must be a mapping'],
    ['deep nesting', '['.repeat(1_000_000), 413, 'nested more than 100 levels'],
    ['a million items', `[${'{},'.repeat(1_000_000)}{}]`, 413, 'more than 500000 fields and items'],
  ])('%s', async (_, body, status, cause) => {
    const app = webhookApp();
    const { text } = await app.post('/validate', body).expect(status);
    expect(text).toContain(cause);
    expect(leaksIn(text + app.lines.join())).toEqual([]);
  });

  test('another content type, method or path', async () => {
    const client = supertest(webhookApp().listener);
    await client.post('/validate').type('text').send('{}').expect(415);
    await client.get('/validate').expect(405);
    await client.post('/metrics').send({}).expect(404);
  });
});

describe('a rule that throws', () => {
  const broken = (id) =>
    vi
      .spyOn(
        RULES.find((rule) => rule.id === id),
        'check',
      )
      .mockImplementation(() => {
        throw Object.assign(new TypeError(`${CANARY}\n    at ${CANARY}:1:1`), { body: CANARY });
      });

  test.each([
    ['denies if it is a deny rule in enforce mode', 'legacy-token', {}, 'argocd-data', false],
    ['warns in warn mode', 'legacy-token', { mode: 'warn' }, 'argocd-data', true],
    ['never denies a deletion', 'protected-secret', {}, 'person-delete', true],
    ['warns if it is a warn rule', 'immutable-unversioned', {}, 'argocd-data', true],
  ])('%s', async (_, id, policy, fixture, allowed) => {
    broken(id);
    const app = webhookApp(policy);
    const response = await app.answer('/validate', recorded(fixture));
    expect(response.allowed).toBe(allowed);
    expect(allowed ? response.warnings.join() : `${response.status.code} ${response.status.message}`).toContain(
      allowed ? `[${id}]` : `403 [${id}]`,
    );
    expect(app.lines.join()).toContain('unexpected TypeError');
    expect(leaksIn(JSON.stringify(response) + app.lines.join())).toEqual([]);
  });
});
