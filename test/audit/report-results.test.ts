import { expect, test } from 'vitest';
import { partsOfResults, resultsOf } from '../../src/audit/report-results.ts';
import { DAY } from '../../src/text/time.ts';
import { NOW } from '../harness/reviews.ts';

const finding = (name, cause = 'x') => ({
  rule: 'secret-env',
  action: 'warn',
  kind: 'Pod',
  namespace: 'a',
  name,
  cause,
  fix: '',
  object: { apiVersion: 'v1', uid: name },
});

test('a result keeps its id and its time while its message changes', () => {
  const first = resultsOf([finding('a')], [], () => false, NOW);
  const [{ properties, timestamp }] = first;
  expect(resultsOf([finding('a', 'y')], first, () => false, NOW + DAY)).toMatchObject([
    { properties, timestamp, message: 'y ' },
  ]);
});

test('a large namespace is split, and loses nothing', () => {
  const all = resultsOf(
    Array.from({ length: 5000 }, (_, index) => finding(`p${index}`)),
    [],
    () => false,
    NOW,
  );
  const parts = partsOfResults(all);
  expect(parts.flat()).toEqual(all);
  expect(Math.max(...parts.map((part) => JSON.stringify(part).length))).toBeLessThan(500_000);
});
