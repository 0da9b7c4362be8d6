import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';

/** Fails for each released fact that no longer holds. At a release, PIN=1 adds today's facts to the released ones. */
export function expectStillHolding(name, facts) {
  const file = `test/released/facts/${name}.json`;
  const read = () => JSON.parse(readFileSync(file, 'utf8'));
  if (process.env.PIN === '1') {
    const all = new Set([...(existsSync(file) ? read() : []), ...facts]);
    writeFileSync(file, `${JSON.stringify([...all], null, 2)}\n`);
  }
  expect(read()).not.toEqual([]);
  expect(read().filter((fact) => !facts.includes(fact))).toEqual([]);
}
