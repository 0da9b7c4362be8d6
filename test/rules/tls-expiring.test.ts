import { expect, test } from 'vitest';
import { DAY } from '../../src/text/time.ts';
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
