import { expect, test } from 'vitest';
import { checkFinding } from '../harness/check.ts';
import { objectOf } from '../harness/manifests.ts';

const scoped = (scope, value = 'true') => ({
  metadata: { annotations: { [`sealedsecrets.bitnami.com/${scope}`]: value } },
});

test.each([
  [scoped('cluster-wide'), 'warn'],
  [{ spec: { template: scoped('cluster-wide') } }, 'warn'],
  [scoped('cluster-wide', 'false'), undefined],
  [scoped('namespace-wide'), undefined],
  [{}, undefined],
])('%j gives %s', async (fields, action) => {
  expect(
    (await checkFinding('sealed-secret-scope', objectOf('bitnami.com/v1alpha1', 'SealedSecret', 'shop', 'db', fields)))
      ?.action,
  ).toBe(action);
});
