import { expect, test } from 'vitest';
import { WRITERS } from '../harness/kubectl.ts';
import { secret } from '../harness/manifests.ts';
import { findingOf, recorded } from '../harness/reviews.ts';

const RULE = 'gitops-inline-data';

test.each([
  ['argocd-data', 'warn'],
  ['argocd-string-data', undefined],
  ['flux-data', undefined],
  ['person-immutable', undefined],
])('the recorded review %s gives %s', async (name, action) => {
  expect((await findingOf(RULE, recorded(name)))?.action).toBe(action);
});

test('names only the keys that no other rule covers', async () => {
  const object = secret('shop', 'db', { data: { a: '1' }, stringData: { b: '2' } });
  expect((await findingOf(RULE, { object, ...WRITERS.argo })).keys).toEqual(['a']);
});
