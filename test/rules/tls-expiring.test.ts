import { expect, test } from 'vitest';
import { DAY } from '../../src/text/time.ts';
import { issueAuthority } from '../../src/webhook/certificates/issue.ts';
import { storedFinding } from '../harness/audit.ts';
import { secret } from '../harness/manifests.ts';
import { NOW } from '../harness/reviews.ts';
import { certificate } from '../harness/secretgate.ts';

const ending = (days) => certificate(undefined, { now: NOW - 10 * DAY, lifetime: (days + 10) * DAY });
const good = await ending(31);

test.each([
  [good, undefined],
  [{ cert: good.cert + good.ca, key: good.key }, undefined],
  [{ cert: '', key: '' }, undefined],
  [await ending(29), 'its certificate ends on 2027-02-13.'],
  [await ending(-1), 'its certificate ended on 2027-01-14.'],
  [{ cert: good.cert, key: (await ending(31)).key }, 'tls.key does not match the certificate.'],
  [{ cert: 'x', key: 'y' }, 'tls.crt holds no readable certificate.'],
])('case %#', async ({ cert, key }, cause) => {
  const stored = secret('a', 'b', { type: 'kubernetes.io/tls', data: { 'tls.crt': cert, 'tls.key': key } });
  expect((await storedFinding('tls-expiring', stored))?.cause).toBe(cause);
});

const soon = await ending(9);
const causeFor = async (data, type, lookups) =>
  (await storedFinding('tls-expiring', secret('a', 'b', { type, data }), lookups))?.cause;

test('it reads the chain, ca.crt and Opaque Secrets, and tells the wrong order from the wrong key', async () => {
  const tls = (cert, more) => causeFor({ 'tls.crt': cert, 'tls.key': good.key, ...more }, 'kubernetes.io/tls');
  const oldCa = (await issueAuthority(NOW - 10 * DAY, 15 * DAY)).cert;
  expect(await tls(good.ca + good.cert)).toContain('wrong order');
  expect(await tls(good.cert + oldCa)).toContain('a certificate of its chain ends');
  expect(await tls(good.cert, { 'ca.crt': oldCa })).toContain('"ca.crt" ends');
  expect(await tls(good.cert, { 'ca.crt': oldCa + good.ca })).toBeUndefined();
  expect(await causeFor({ client: soon.cert })).toContain('"client" ends');
});

test.each([
  [1, false],
  [-1, true],
  [10, true],
])('a renewal in %i days: %s', async (days, fires) => {
  const cause = await causeFor({ 'tls.crt': soon.cert, 'tls.key': soon.key }, 'kubernetes.io/tls', {
    renewal: async () => NOW + days * DAY,
  });
  expect(cause !== undefined).toBe(fires);
});
