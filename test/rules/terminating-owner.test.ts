import { expect, test, vi } from 'vitest';
import { secret } from '../harness/manifests.ts';
import { findingOf } from '../harness/reviews.ts';

const RULE = 'terminating-owner';
const owned = (apiVersion = 'bitnami.com/v1alpha1', kind = 'SealedSecret') =>
  secret('shop', 'db', { metadata: { ownerReferences: [{ apiVersion, kind, name: 'db', uid: '1' }] } });
const old = secret('shop', 'db');

test.each([
  ['terminating', 'deny'],
  ['gone', 'deny'],
  ['unreadable', 'warn'],
  ['alive', undefined],
])('a new owner that is %s gives %s', async (state, action) => {
  expect((await findingOf(RULE, { old, object: owned() }, { lookups: { owner: async () => state } }))?.action).toBe(
    action,
  );
});

test.each([
  ['a create', { object: owned() }],
  ['an owner that it already had', { old: owned(), object: owned() }],
  ['another kind', { old, object: owned('apps/v1', 'Deployment') }],
  ['that kind in another group', { old, object: owned('example.com/v1') }],
])('nothing is read for %s', async (_, write) => {
  const owner = vi.fn(async () => 'gone');
  expect(await findingOf(RULE, write, { lookups: { owner } })).toBeUndefined();
  expect(owner).not.toHaveBeenCalled();
});
