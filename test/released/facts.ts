import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';

const fileOf = ({ folder }, name) => join(folder, 'facts', `${name}.json`);

export const pinnedFacts = (release, name) => JSON.parse(readFileSync(fileOf(release, name), 'utf8'));

/** Fails for each fact of a release that no longer holds. At the release's own commit, PIN=VERSION writes them down. */
export function expectStillHolding(release, name, facts) {
  if (process.env.PIN === release.version)
    writeFileSync(fileOf(release, name), `${JSON.stringify([...new Set(facts)], null, 2)}\n`);
  const pinned = pinnedFacts(release, name);
  expect(pinned).not.toEqual([]);
  expect(pinned.filter((fact) => !facts.includes(fact))).toEqual([]);
}
