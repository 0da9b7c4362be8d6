import { describe, expect, test } from 'vitest';
import { storedFinding } from '../harness/audit.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { secret } from '../harness/manifests.ts';
import { findingOf, reviewOf, webhookApp } from '../harness/reviews.ts';

const RULE = 'protected-secret';
const labels = { 'secretgate/protected': 'true' };
const db = (fields) => secret('shop', 'db', { data: { a: '1', b: '2' }, labels, ...fields });

test.each([
  ['labelled', db(), 'kubectl label secret db -n shop secretgate/protected-'],
  [
    'a sealing key',
    db({ labels: { 'sealedsecrets.bitnami.com/sealed-secrets-key': 'active' } }),
    'sealed-secrets-key-',
  ],
  ['listed', secret('argocd', 'argocd-secret'), 'take it out of protectedSecrets'],
])('deleting one that is %s is denied, with the way to do it on purpose', async (_, old, fix) => {
  const policy = { protectedSecrets: [{ namespaces: ['argocd'], names: ['argocd-*'] }] };
  expect(await findingOf(RULE, { old }, { policy })).toMatchObject({
    action: 'deny',
    fix: expect.stringContaining(fix),
  });
});

test.each([
  ['removing all keys', { old: db(), object: db({ data: undefined }) }, 'deny'],
  ['blanking all values and the label at once', { old: db(), object: db({ data: { a: '' }, labels: {} }) }, 'deny'],
  ['removing one key', { old: db(), object: db({ data: { a: '1' } }) }, 'warn'],
  ['blanking one key', { old: db(), object: db({ data: { a: '1', b: '' } }) }, 'warn'],
  ['changing one key', { old: db(), object: db({ data: { a: '1', b: '3' } }) }, undefined],
  ['removing the label', { old: db(), object: db({ labels: {} }) }, 'record'],
  ['updating one that was empty', { old: db({ data: {} }), object: db({ data: {} }) }, undefined],
  ['deleting one labelled false', { old: db({ labels: { 'secretgate/protected': 'false' } }) }, undefined],
  [
    'deleting one that is already going',
    { old: db({ metadata: { deletionTimestamp: '2027-01-01T00:00:00Z' } }) },
    undefined,
  ],
])('%s', async (_, write, action) => {
  expect((await findingOf(RULE, write))?.action).toBe(action);
});

test.each([
  ['db', 'deny', 'dangling owner reference'],
  ['', 'record', 'restore it'],
])(
  'a controller manager without service account credentials is told apart by the name %j',
  async (name, action, fix) => {
    const review = reviewOf({ old: db(), user: 'system:kube-controller-manager' });
    review.request.name = name;
    expect(await findingOf(RULE, review)).toMatchObject({ name: 'db', action, fix: expect.stringContaining(fix) });
  },
);

test.each([
  [['gone'], 'warn'],
  [['gone', 'alive'], undefined],
  [['unreadable'], undefined],
  [[], undefined],
])('an audit of one whose owners are %j gives %s', async (states, action) => {
  const ownerReferences = states.map((name) => ({ kind: 'SealedSecret', name }));
  expect(
    (await storedFinding(RULE, db({ metadata: { ownerReferences } }), { owner: async (_, { name }) => name }))?.action,
  ).toBe(action);
});

describe('a sealing key', () => {
  const pair = { 'tls.crt': 'a', 'tls.key': 'b' };
  const labelled = (data) => db({ data, labels: { 'sealedsecrets.bitnami.com/sealed-secrets-key': 'active' } });
  const byName = (fields) => secret('kube-system', 'sealed-secrets-key', { data: pair, ...fields });

  test.each([
    ['losing tls.key', { old: labelled(pair), object: labelled({ 'tls.crt': 'a' }) }, 'deny'],
    ['with tls.key blanked', { old: labelled(pair), object: labelled({ ...pair, 'tls.key': '' }) }, 'deny'],
    ['with tls.key replaced', { old: labelled(pair), object: labelled({ ...pair, 'tls.key': 'c' }) }, 'warn'],
    ['by name, deleted', { old: byName() }, 'deny'],
    ['by name, losing tls.key', { old: byName(), object: byName({ data: { 'tls.crt': 'a' } }) }, 'deny'],
    ['by name, deleted once lifted', { old: byName({ labels: { 'secretgate/protected': 'false' } }) }, undefined],
  ])('%s', async (_, write, action) => {
    expect((await findingOf(RULE, write))?.action).toBe(action);
  });

  test('keeps tls.key when it is listed in the policy as well', async () => {
    const policy = { protectedSecrets: [{ names: ['db'] }] };
    expect(
      (await findingOf(RULE, { old: labelled(pair), object: labelled({ 'tls.crt': 'a' }) }, { policy })).action,
    ).toBe('deny');
  });
});

describe('a rewrite without the label', () => {
  const CONTROLLER = 'system:serviceaccount:kube-system:sealed-secrets-controller';
  const metadata = {
    ownerReferences: [{ apiVersion: 'example.com/v1', kind: 'Database', name: 'db', uid: '1', controller: true }],
  };
  const write = { old: db({ metadata }), object: db({ metadata, labels: undefined }) };

  test.each([
    ['from Sealed Secrets', { user: CONTROLLER }, {}, true],
    ['from the operator that owns it', { user: 'system:serviceaccount:db:operator' }, {}, true],
    [
      'from a pipeline with kubectl',
      { user: 'system:serviceaccount:ci:deployer', manager: 'kubectl-label' },
      {},
      false,
    ],
    ['from a person', WRITERS.person, {}, false],
    ['from Argo CD', WRITERS.argo, {}, false],
    ['in warn mode', { user: CONTROLLER }, { mode: 'warn' }, false],
    ['with the rule at warn', { user: CONTROLLER }, { rules: { [RULE]: 'warn' } }, false],
    [
      'from an allowlisted controller',
      { user: CONTROLLER },
      { allowlist: [{ rules: [RULE], users: [CONTROLLER], reason: 'r' }] },
      false,
    ],
  ])('%s gets it back: %#', async (_, writer, policy, kept) => {
    const app = webhookApp(policy);
    const review = reviewOf({ ...write, ...writer });
    const { allowed, patch } = await app.answer('/mutate', review);
    expect([allowed, patch && JSON.parse(atob(patch))]).toEqual([
      true,
      kept ? [{ op: 'add', path: '/metadata/labels', value: labels }] : undefined,
    ]);
    expect(await app.answer('/validate', review)).toMatchObject({
      allowed: true,
      auditAnnotations: { [RULE]: expect.stringContaining('lifts its protection') },
    });
  });
});
