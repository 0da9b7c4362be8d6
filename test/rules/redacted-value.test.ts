import { expect, test } from 'vitest';
import { MARKER } from '../../src/kinds/last-applied.ts';
import { secret } from '../harness/manifests.ts';
import { findingOf } from '../harness/reviews.ts';

const asData = { ...secret('shop', 'db'), data: { a: MARKER } };

test.each([
  ['the marker in data', { object: asData }, ['a']],
  ['the marker through stringData', { object: secret('shop', 'db', { stringData: { a: MARKER, b: 'x' } }) }, ['a']],
  ['a marker that was there already', { old: asData, object: asData }, undefined],
  ['a value that mentions it', { object: secret('shop', 'db', { stringData: { a: `see ${MARKER}` } }) }, undefined],
])('%s', async (_, write, keys) => {
  expect((await findingOf('redacted-value', write))?.keys).toEqual(keys);
});

test('the marker survives the round trip through bytes', () => {
  expect(Buffer.from(MARKER, 'base64').toString('base64')).toBe(MARKER);
});
