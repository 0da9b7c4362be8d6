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
  const parts = [...partsOfResults(all).values()];
  expect(new Set(parts.flat())).toEqual(new Set(all));
  expect(Math.max(...parts.map((part) => JSON.stringify(part).length))).toBeLessThan(500_000);
});

test('a result gets a new id each time that its grade changes, and only then', () => {
  const grades = [
    { allowlisted: 'r' },
    { action: 'deny' },
    { action: 'deny' },
    { allowlisted: 'r' },
    { action: 'deny' },
  ];
  let results = [];
  const ids = grades.map((grade, day) => {
    results = resultsOf([{ ...finding('a'), ...grade }], results, () => true, NOW + day * DAY);
    expect(results).toHaveLength(1);
    return results[0].properties.resultID;
  });
  expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 1, 1, 3, 4]);
});

test.each([
  ['shrink', (index) => (index % 3 === 0 ? [finding(`p${index}`)] : [])],
  ['grow longer', (index) => [finding(`p${index}`, 'x'.repeat(900))]],
])('while findings %s, a write that fails loses none', (_, next) => {
  const resultsFor = (make) =>
    resultsOf(Array.from({ length: 3000 }, (_, index) => make(index)).flat(), [], () => false, NOW);
  const stored = partsOfResults(resultsFor((index) => [finding(`p${index}`)]));
  const wanted = resultsFor(next);
  const idsOf = (results) => results.map(({ properties }) => properties.resultID);
  expect(stored.size).toBeGreaterThan(1);
  for (const [name, part] of partsOfResults(wanted, stored)) {
    stored.set(name, part);
    const held = new Set(idsOf([...stored.values()].flat()));
    expect(idsOf(wanted).filter((id) => !held.has(id))).toEqual([]);
    expect(JSON.stringify(part).length).toBeLessThan(1_100_000);
  }
});
