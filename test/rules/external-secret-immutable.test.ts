import { describe, expect, test } from 'vitest';
import { checkFinding } from '../harness/check.ts';
import { objectOf } from '../harness/manifests.ts';

const target = { immutable: true };

describe.each(['v1', 'v1beta1'])('%s', (version) => {
  test.each([
    [{ target }, 'warn'],
    [{ target, refreshInterval: '15m' }, 'warn'],
    [{ target, refreshPolicy: 'OnChange' }, 'warn'],
    [{ target, refreshInterval: '0h0m0s' }, undefined],
    [{ target, refreshInterval: 0 }, undefined],
    [{ target, refreshPolicy: 'CreatedOnce' }, undefined],
    [{ refreshInterval: '15m' }, undefined],
  ])('%j gives %s', async (spec, action) => {
    const manifest = objectOf(`external-secrets.io/${version}`, 'ExternalSecret', 'shop', 'db', { spec });
    expect((await checkFinding('external-secret-immutable', manifest))?.action).toBe(action);
  });
});
