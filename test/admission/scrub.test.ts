import { expect, test } from 'vitest';
import { MARKER } from '../../src/kinds/last-applied.ts';
import { LAST_APPLIED, secret } from '../harness/manifests.ts';
import { reviewOf, webhookApp } from '../harness/reviews.ts';

async function scrubbed(manifest, policy) {
  const annotations = {
    [LAST_APPLIED]: typeof manifest === 'string' ? manifest : JSON.stringify({ kind: 'Secret', ...manifest }),
  };
  const { patch, allowed } = await webhookApp(policy).answer(
    '/mutate',
    reviewOf({ object: secret('a', 'b', { annotations }) }),
  );
  expect(allowed).toBe(true);
  return patch && JSON.parse(JSON.parse(atob(patch))[0].value);
}

test('values go and keys stay, in data too', async () => {
  expect(await scrubbed({ stringData: { a: 'x', empty: '', gone: null }, data: { b: 'eA==' } })).toEqual({
    kind: 'Secret',
    stringData: { a: MARKER, empty: '', gone: null },
    data: { b: MARKER },
  });
});

test('a manifest with data alone is scrubbed only under "all"', async () => {
  expect(await scrubbed({ data: { b: 'eA==' } })).toBeUndefined();
  expect((await scrubbed({ data: { b: 'eA==' } }, { scrubLastApplied: 'all' })).data).toEqual({ b: MARKER });
});

test.each([
  ['under "none"', { stringData: { a: 'x' } }, { scrubLastApplied: 'none' }],
  ['in warn mode', { stringData: { a: 'x' } }, { mode: 'warn' }],
  ['a second time', { stringData: { a: MARKER } }],
  ['in a malformed annotation', '{"kind":"Secret","stringData":'],
  ['in a manifest of another kind', { kind: 'ExternalSecret', stringData: { a: 'x' } }],
  [
    'in a manifest nested past the limit',
    `{"kind":"Secret","stringData":{"a":"x"},"x":${'['.repeat(50_000)}${']'.repeat(50_000)}}`,
  ],
  [
    'if the markers would not fit',
    { stringData: Object.fromEntries(Array.from({ length: 12_000 }, (_, key) => [`k${key}`, 'x'])) },
  ],
])('nothing is patched %s', async (_, manifest, policy) => {
  expect(await scrubbed(manifest, policy)).toBeUndefined();
});
