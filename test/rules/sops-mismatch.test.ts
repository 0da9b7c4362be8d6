import { expect, test } from 'vitest';
import { checked } from '../harness/check.ts';

const CIPHERTEXT = 'ENC[AES256_GCM,data:AA,type:str]';
const file = (mac = `  mac: ${CIPHERTEXT}\n`) =>
  `a: ${CIPHERTEXT}\nsops:\n  age:\n  - recipient: age1a\n  - recipient: age1b\n${mac}`;
const causesOf = async (rules, text = file()) =>
  (await checked({ '.sops.yaml': { creation_rules: rules }, 'db.yaml': text })).findings.map(
    ({ rule, cause }) => `${rule}: ${cause}`,
  );

test.each([
  [[{ age: 'age1b,\nage1a' }]],
  [[{ key_groups: [{ age: ['age1a', 'age1b'] }] }]],
  [[{ path_regex: 'other', age: 'age1c' }]],
  [[{ path_regex: 'db', age: ['age1a', 'age1b'] }, { age: 'age1c' }]],
])('it is quiet under %j', async (rules) => expect(await causesOf(rules)).toEqual([]));

test('it counts the recipients that are missing, and those too many', async () => {
  expect(await causesOf([{ age: 'age1a', pgp: '0A1B,2C3D' }])).toEqual([
    expect.stringMatching(/^sops-mismatch: it is not encrypted to 2 .*, and is encrypted to 1 /),
  ]);
});

test('it notices a lost mac', async () => {
  expect(await causesOf([], file(''))).toEqual([expect.stringContaining('sops-mismatch: it has lost its mac')]);
});
