import { expect, test } from 'vitest';
import { isLowerVersion, stemOf } from '../../src/values/versioned-name.ts';

test.each([
  ['15-12-2025', '15-01-2026'],
  ['12-15-2025', '01.15.2026'],
  ['12-2025', '01-2026'],
  ['122025', '012026'],
  ['dec-2025', 'january-2026'],
  ['15-dec-2025', '15-jan-2026'],
  ['q4-2025', 'q1-2026'],
  ['2026-jan', '2026-apr'],
])('%s and %s are versions of one name, and the later is not taken for the lower', (earlier, later) => {
  const [one, other] = [`db-${earlier}`, `db-${later}`];
  expect([stemOf(one), stemOf(other), isLowerVersion(other, one)]).toEqual(['db', 'db', false]);
});
