import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { expectStillHolding } from './facts.ts';
import { OFFLINE } from './observe.ts';

test.each(Object.entries(OFFLINE))('what was released of %s still holds', async (name, observe) => {
  expectStillHolding(name, await observe());
});

const uses = (value, [step, ...rest]) =>
  value !== undefined && (step === undefined || [value].flat().some((item) => uses(item[step], rest)));

test.each([
  ['policy.yaml', 'policyKeys'],
  ['values.yaml', 'chartValues'],
])('%s uses every released key', (file, name) => {
  const document = { policy: {}, ...load(readFileSync(`test/released/${file}`, 'utf8')) };
  const keys = JSON.parse(readFileSync(`test/released/facts/${name}.json`, 'utf8')).filter((key) => !key.includes('='));
  expect(keys.filter((key) => !uses(document, key.replaceAll('[]', '').split('.').slice(1)))).toEqual([]);
});
