import { expect, test } from 'vitest';
import { certificatesIn, isSignedBy, leafOf } from '../../src/values/certificate.ts';
import { renew } from '../../src/webhook/certificates/renewal.ts';
import { DAY, HOUR, MINUTE } from '../../src/text/time.ts';
import { NOW } from '../harness/reviews.ts';

const wanted = { names: ['gate.gate.svc'], caLifetime: 300 * DAY, lifetime: 90 * DAY };
const first = await renew({ bundle: '', caKey: '', cert: '', key: '' }, wanted, NOW, 0);
const signer = (material) => certificatesIn(material.bundle).findIndex((ca) => isSignedBy(leafOf(material), ca));

test('the certificate is renewed with a third of its life left, under the same CA', async () => {
  expect(await renew(first, wanted, NOW + 59 * DAY, DAY)).toBeUndefined();
  const next = await renew(first, wanted, NOW + 61 * DAY, DAY);
  expect([next.bundle, signer(next), next.cert === first.cert]).toEqual([first.bundle, 0, false]);
});

test('a new CA is trusted first, signs once that is steady, and only then is the old one dropped', async () => {
  const now = NOW + 201 * DAY;
  const before = await renew(first, wanted, now - 2 * DAY, DAY);
  const both = await renew(before, wanted, now, DAY);
  expect([both.cert, signer(both)]).toEqual([before.cert, 1]);
  expect(await renew(both, wanted, now + DAY, 0)).toBeUndefined();
  const switched = await renew(both, wanted, now, MINUTE);
  expect([switched.bundle, signer(switched)]).toEqual([both.bundle, 0]);
  expect(await renew(switched, wanted, now, MINUTE)).toBeUndefined();
  expect(certificatesIn((await renew(switched, wanted, now, HOUR)).bundle)).toHaveLength(1);
});

test.each([
  ['a broken key', { key: 'x' }, NOW],
  ['a broken bundle', { bundle: 'x' }, NOW],
  ['a cluster that was off for years', {}, NOW + 1000 * DAY],
])('%s is repaired in one step', async (_, damage, now) => {
  const next = await renew({ ...first, ...damage }, wanted, now, 0);
  expect(signer(next)).toBe(0);
  expect(await renew(next, wanted, now, 0)).toBeUndefined();
});
