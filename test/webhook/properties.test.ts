import { once } from 'node:events';
import { createServer } from 'node:http';
import fc from 'fast-check';
import jsonpatch from 'jsonpatch';
import { afterAll, expect, test } from 'vitest';
import { MARKER } from '../../src/kinds/last-applied.ts';
import { request } from '../harness/http.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, fluxLabels, LAST_APPLIED, leaksIn, secret, tracking } from '../harness/manifests.ts';
import { recorded, reviewOf, webhookApp } from '../harness/reviews.ts';

const RUNS = { seed: 20_270_115, numRuns: 400 };
const DENY_ALL = {
  rules: { 'gitops-inline-data': 'deny', 'immutable-unversioned': 'deny', 'unresolved-placeholder': 'deny' },
  scrubLastApplied: 'all',
};

async function served(policy) {
  const app = webhookApp(policy);
  const server = createServer(app.listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  afterAll(() => server.close());
  const post = (route, body) =>
    request(`http://127.0.0.1:${server.address().port}${route}`, { body: JSON.stringify(body) });
  return { ...app, post, answer: async (route, review) => (await post(route, review)).body.response };
}
const [strict, warning] = [await served(DENY_ALL), await served({ ...DENY_ALL, mode: 'warn' })];

const pick = fc.constantFrom;
const route = pick('/validate', '/mutate');
const name = fc.oneof(
  pick('a', 'b', '__proto__', 'token', 'is immutable', 'immutable field', 'immutable', 'field is'),
  fc.string({ unit: 'binary', maxLength: 20 }),
);
const values = fc.dictionary(name, pick(CANARY, `${CANARY}\n"`, `<path:${CANARY}#a>`, '', MARKER), { maxKeys: 3 });
const manifest = fc
  .record({
    name,
    data: values,
    stringData: values,
    type: pick(undefined, undefined, 'kubernetes.io/service-account-token', 'example.com/other'),
    immutable: fc.boolean(),
    labels: pick({}, fluxLabels('a', 'b'), { 'secretgate/protected': 'true' }),
    trace: pick('own', 'own', 'cut', 'none'),
  })
  .map(({ name, trace, ...fields }) => {
    const applied = JSON.stringify(secret('shop', name, fields));
    const annotations = {
      ...tracking('shop', name),
      note: CANARY,
      [LAST_APPLIED]: { own: applied, cut: applied.slice(0, -5) }[trace],
    };
    return JSON.parse(
      JSON.stringify(
        secret('shop', name, {
          ...fields,
          data: { ...fields.data, ...fields.stringData },
          stringData: undefined,
          annotations,
        }),
      ),
    );
  });
const writer = pick(...Object.values(WRITERS));
const review = fc
  .tuple(manifest, manifest, pick('create', 'update', 'update', 'delete'), writer)
  .map(([object, old, operation, who]) =>
    reviewOf({
      ...who,
      object: operation === 'delete' ? undefined : object,
      old: operation === 'create' ? undefined : old,
    }),
  );

function pathsIn(value, path = []) {
  return typeof value === 'object' && value !== null
    ? Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])])
    : [];
}
const damaged = fc
  .tuple(pick(...pathsIn(recorded('argocd-string-data-update'))), fc.jsonValue({ maxDepth: 2 }))
  .map(([path, value]) => {
    const whole = recorded('argocd-string-data-update');
    path.slice(0, -1).reduce((parent, key) => parent[key], whole)[path.at(-1)] = value;
    return whole;
  });

test('any JSON gets a well-formed answer, and no rule crashes', () =>
  fc.assert(
    fc.asyncProperty(route, fc.oneof(fc.jsonValue(), damaged, damaged, review), async (path, body) => {
      const answer = await strict.post(path, body);
      const wellFormed = {
        kind: 'AdmissionReview',
        response: { uid: body?.request?.uid, allowed: expect.any(Boolean) },
      };
      expect(answer).toMatchObject(
        answer.status === 200 ? { body: wellFormed } : { status: 400, body: { error: expect.any(String) } },
      );
      expect(strict.lines.splice(0).join()).not.toContain('"level":"error"');
    }),
    { ...RUNS, numRuns: 1200 },
  ));

test('no value reaches any output, and every denial is a 403 without the phrases on which Flux deletes', async () => {
  let denials = 0;
  const property = fc.asyncProperty(route, review, async (path, body) => {
    const response = await strict.answer(path, body);
    expect(leaksIn(JSON.stringify(response) + atob(response.patch ?? '') + strict.lines.splice(0).join())).toEqual([]);
    if (response.allowed) return;
    denials++;
    expect(response.status).toMatchObject({
      code: 403,
      reason: 'Forbidden',
      message: expect.not.stringMatching(/is immutable|immutable field|\p{Cc}/u),
    });
  });
  await fc.assert(property, RUNS);
  expect([denials > 100, leaksIn(await strict.metrics.registry.metrics())]).toEqual([true, []]);
});

test('warn mode never denies or mutates, and warns exactly where enforcing would deny', () =>
  fc.assert(
    fc.asyncProperty(route, review, async (path, body) => {
      const { allowed, patch, warnings = [] } = await warning.answer(path, body);
      expect([allowed, patch]).toEqual([true, undefined]);
      expect(warnings.some((text) => text.includes('would be denied'))).toBe(
        !(await strict.answer(path, body)).allowed,
      );
      for (const text of warnings) expect(text).toMatch(/^\P{Cc}{1,120}$/u);
    }),
    RUNS,
  ));

test('the patch applies, changes only the annotation, keeps its keys and is idempotent', async () => {
  let patches = 0;
  const property = fc.asyncProperty(manifest, async (object) => {
    const { patch } = await strict.answer('/mutate', reviewOf({ object }));
    if (!patch) return;
    patches++;
    const patched = jsonpatch.apply_patch(object, JSON.parse(Buffer.from(patch, 'base64')));
    const [before, after] = [object, patched].map(({ metadata }) => metadata.annotations[LAST_APPLIED]);
    expect(JSON.stringify(patched)).toBe(
      JSON.stringify(object).replace(JSON.stringify(before), () => JSON.stringify(after)),
    );
    expect([pathsIn(JSON.parse(after)), leaksIn(after)]).toEqual([pathsIn(JSON.parse(before)), []]);
    expect((await strict.answer('/mutate', reviewOf({ object: patched }))).patch).toBeUndefined();
  });
  await fc.assert(property, RUNS);
  expect(patches).toBeGreaterThan(100);
});

test('a write that changes no value is never denied by a GitOps rule', () =>
  fc.assert(
    fc.asyncProperty(route, manifest, manifest, writer, async (path, old, { metadata }, who) => {
      const response = await strict.answer(path, reviewOf({ ...who, old, object: { ...old, metadata } }));
      expect(JSON.stringify(response)).not.toContain('gitops-');
    }),
    RUNS,
  ));
