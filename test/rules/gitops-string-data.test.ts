import { expect, test } from 'vitest';
import { checkFinding } from '../harness/check.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { LAST_APPLIED, secret } from '../harness/manifests.ts';
import { findingOf, recorded } from '../harness/reviews.ts';

const RULE = 'gitops-string-data';
const object = secret('shop', 'db', { stringData: { password: 'x' } });
const annotated = (value) =>
  recorded('argocd-string-data', ({ object }) => (object.metadata.annotations[LAST_APPLIED] = value));

test.each([
  ['argocd-string-data', 'Argo CD app "shop" sets key "password" through stringData.'],
  ['argocd-string-data-update', 'Argo CD app "shop" sets key "password" through stringData.'],
  ['helm-controller-string-data', 'Flux sets key "password" through stringData.'],
  ['argocd-data', undefined],
  ['flux-data', undefined],
  ['person-string-data', undefined],
])('the recorded review %s gives: %s', async (name, cause) => {
  expect(recorded(name).request.object.stringData).toBeUndefined();
  expect((await findingOf(RULE, recorded(name)))?.cause).toBe(cause);
});

test.each([
  ['system:serviceaccount:openshift-gitops:openshift-gitops-argocd-application-controller', 'argocd'],
  ['system:serviceaccount:kube-system:argocd-manager', 'argocd'],
  ['system:serviceaccount:flux-system:flux-operator', 'flux'],
  ['system:serviceaccount:cattle-fleet-system:fleet-agent', 'fleet'],
  ['system:serviceaccount:config-management-system:ns-reconciler-shop', 'config-sync'],
  ['system:serviceaccount:argocd:argocd-server', undefined],
  ['argocd-application-controller', undefined],
])('%s is the source %s', async (user, source) => {
  expect((await findingOf(RULE, { object, user }))?.source).toBe(source);
});

test.each([{ user: 'ci-7' }, { groups: ['robots'] }, { manager: 'deploy' }])(
  'an added source matches on %j',
  async (writer) => {
    const policy = {
      gitopsSources: [{ name: 'pipeline', users: ['ci-*'], groups: ['robots'], fieldManagers: ['deploy'] }],
    };
    expect((await findingOf(RULE, { object, ...writer }, { policy })).cause).toMatch(/^GitOps source "pipeline" sets/);
  },
);

test('a client that names no field manager is still held to its own annotation', async () => {
  expect(
    await findingOf(
      RULE,
      recorded('argocd-string-data', ({ options }) => delete options.fieldManager),
    ),
  ).toBeDefined();
});

test.each(['__proto__', 'constructor'])('the key %s is a key like any other', async (key) => {
  const stringData = Object.fromEntries([[key, 'x']]);
  expect((await findingOf(RULE, { object: secret('shop', 'db', { stringData }), ...WRITERS.argo })).keys).toEqual([
    key,
  ]);
});

test.each([
  '{"kind":"Secret","stringData":{"password"',
  'null',
  '[]',
  '{"kind":"Secret","metadata":7,"stringData":"password"}',
  '{"kind":"Secret","metadata":{"name":"other"},"stringData":{"password":"x"}}',
  '{"kind":"Secret","metadata":{"name":"db","namespace":"other"},"stringData":{"password":"x"}}',
])('the annotation %s is no evidence', async (value) => {
  expect(await findingOf(RULE, annotated(value))).toBeUndefined();
});

test('an empty or unchanged value is not written', async () => {
  expect(
    await findingOf(RULE, { object: secret('shop', 'db', { stringData: { password: '' } }), ...WRITERS.argo }),
  ).toBeUndefined();
  expect(
    await findingOf(RULE, { object, old: secret('shop', 'db', { data: { password: 'x' } }), ...WRITERS.argo }),
  ).toBeUndefined();
});

test.each([
  [{ password: 'x' }, /^If that value is in Git, rotate it\./],
  [{ url: 'x', password: 'y' }, /^Only key "password" looks like a credential\. If that value is in Git, rotate it\./],
  [{ url: 'x' }, /^Nothing there looks like a credential\.(?!.*rotate).*plain-configuration/],
])('advises rotation only for credentials: %j', async (stringData, fix) => {
  expect((await findingOf(RULE, { object: secret('shop', 'db', { stringData }), ...WRITERS.argo })).fix).toMatch(fix);
});

test('in a file, a value composed of placeholders is no value, and one with a literal password is', async () => {
  const stringData = { url: 'postgres://${USER}:${PASSWORD}@db/shop', other: 'postgres://${USER}:hunter2@db/shop' };
  expect((await checkFinding(RULE, secret('shop', 'db', { stringData }))).keys).toEqual(['other']);
});
