import { expect, test } from 'vitest';
import { inventoryCsv } from '../../src/report/inventory.ts';

test.each([
  ['a;b', '"made by a;b"'],
  ['a;=1+1', `"made by a;'=1+1"`],
  ['a; "@x', `"made by a;' ""@x"`],
])('the name %j starts no formula where the separator is a semicolon', (manager, cell) => {
  const row = { namespace: 'a', name: 'b', origin: { type: 'controller', manager }, users: [], possibleUsers: [] };
  expect(inventoryCsv([row])).toContain(`,${cell},`);
});
