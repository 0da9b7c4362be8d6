import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { expectStillHolding, pinnedFacts } from './facts.ts';
import { OFFLINE } from './observe.ts';
import { RELEASES } from './releases.ts';

const uses = (value, [step, ...rest]) =>
  value !== undefined && (step === undefined || [value].flat().some((item) => uses(item[step], rest)));

describe.each(RELEASES)('release $version', (release) => {
  test.each(Object.entries(OFFLINE))('what was released of %s still holds', async (name, observe) => {
    expectStillHolding(release, name, await observe(release));
  });

  test.each([
    ['policy.yaml', 'policyKeys'],
    ['values.yaml', 'chartValues'],
  ])('%s uses every released key', (file, name) => {
    const document = { policy: {}, ...load(readFileSync(join(release.folder, file), 'utf8')) };
    const keys = pinnedFacts(release, name).filter((key) => !key.includes('='));
    expect(keys.filter((key) => !uses(document, key.replaceAll('[]', '').split('.').slice(1)))).toEqual([]);
  });
});
