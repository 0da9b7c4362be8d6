import { expect, test } from 'vitest';
import { renewalReader } from '../../src/cluster/renewals.ts';
import { secretSchema } from '../../src/kinds/secret.ts';
import { condition } from '../harness/following.ts';
import { secret } from '../harness/manifests.ts';

const renewalTime = '2030-01-01T00:00:00Z';
const issued = secretSchema.parse(
  secret('shop', 'tls', { annotations: { 'cert-manager.io/certificate-name': 'web' } }),
);

test.each([
  [{}, 'True', Date.parse(renewalTime)],
  [{}, 'False', undefined],
  [{ renewal: { policy: 'Disabled' } }, 'True', undefined],
])('a Certificate with %j that is Ready=%s is renewed at %s', async (spec, ready, time) => {
  const cluster = { call: async () => ({ body: { spec, status: { renewalTime, ...condition('Ready', ready) } } }) };
  expect(await renewalReader(cluster)(issued)).toBe(time);
});
