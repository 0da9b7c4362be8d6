import { expect, test } from 'vitest';
import { MARKER } from '../../src/kinds/last-applied.ts';
import { storedFinding } from '../harness/audit.ts';
import { LAST_APPLIED, secret } from '../harness/manifests.ts';

test.each([
  [LAST_APPLIED, { stringData: { a: 'x' } }, true],
  [LAST_APPLIED, { data: { a: 'eA==' } }, true],
  ['kapp.k14s.io/original', { data: { a: 'eA==' } }, true],
  [LAST_APPLIED, { stringData: { a: MARKER, b: '' } }, false],
  [LAST_APPLIED, { kind: 'ExternalSecret', data: { a: 'x' } }, false],
])('%s holding %j', async (annotation, manifest, fires) => {
  const annotations = { [annotation]: JSON.stringify({ kind: 'Secret', ...manifest }) };
  expect((await storedFinding('last-applied-values', secret('a', 'b', { annotations })))?.action).toBe(
    fires ? 'warn' : undefined,
  );
});
