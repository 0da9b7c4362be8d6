import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { valuesSchema } from '../../scripts/values-schema.ts';
import { CHART_KEYS } from '../../src/policy/values-file.ts';
import { policyOf } from '../harness/reviews.ts';

test("the keys that mark a values file are the chart's", () => {
  expect(CHART_KEYS.toSorted()).toEqual(Object.keys(valuesSchema.shape).sort());
});

test.each([
  [{ replicaCount: 3, policy: { mode: 'warn' } }, 'warn'],
  [{ exceptions: { installCRD: false } }, 'enforce'],
  ['policy:\n', 'enforce'],
  [readFileSync('charts/secretgate/values.yaml', 'utf8'), 'enforce'],
])('a values file serves as the policy (%#)', (values, mode) => expect(policyOf(values).mode).toBe(mode));

test.each([
  ['image: {}\npolicy:\n  mdoe: warn', 'policy.yaml:3: policy.mdoe is an unknown key; did you mean "mode"?'],
  [
    'policy: {}\nlevel: strict',
    'policy.yaml:2: level is no value of the chart, whose values this file holds; move it under "policy"',
  ],
  ['image: {}\npolcy: {}', 'did you mean "policy"?'],
  ['policy: {}\nexceptions: { delegated: {} }', 'exceptions.delegated is no value of the chart'],
  ['namespaceModes: [{ namespaces: [a] }]', 'needs mode, level or rules'],
  [
    'namespaceModes: [{ namespaces: [a], rules: { legacy-tokens: warn } }]',
    'unknown rule id; did you mean "legacy-token"?',
  ],
  ['requirements: [{ namespaces: [a], origins: [external-secret], stores: [vault] }]', 'must be KIND/NAME'],
  ['requirements: [{ namespaces: [a], maxAgeDays: 9, stores: [A/b] }]', 'needs external-secret among the origins'],
])('%j is refused', (text, words) => expect(() => policyOf(text)).toThrow(words));
