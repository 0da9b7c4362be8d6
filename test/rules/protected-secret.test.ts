import { expect, test } from 'vitest';
import { storedFinding } from '../harness/audit.ts';
import { secret } from '../harness/manifests.ts';
import { findingOf, reviewOf } from '../harness/reviews.ts';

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
  ['removing one key', { old: db(), object: db({ data: { a: '1' } }) }, undefined],
  ['removing the label', { old: db(), object: db({ labels: {} }) }, undefined],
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
