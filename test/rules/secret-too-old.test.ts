import { expect, test } from 'vitest';
import { audited, ESO, storedSecret, wrote } from '../harness/audit.ts';
import { CANARY } from '../harness/manifests.ts';

const policy = { requirements: [365, 90].map((maxAgeDays) => ({ namespaces: ['shop'], maxAgeDays })) };
const data = { username: 'shop', password: CANARY };
const written = (days) => [wrote(ESO, days, Object.keys(data))];

test.each([
  [
    'last written long ago',
    { writers: written(100) },
    'not met',
    'key "password" has not changed since 2026-10-07, and the limit is 90 days.',
  ],
  ['rotated, with the same user name', { writers: written(5), changes: { '*': 200, password: 5 } }, 'met'],
  [
    'rotated too long ago, and relabelled',
    { writers: written(1), changes: { '*': 200, password: 91 } },
    'not met',
    'has not changed',
  ],
  [
    'given a new user name only',
    { writers: written(5), changes: { '*': 200, username: 5 } },
    'not met',
    'has not changed',
  ],
  ['relabelled, with no record', { writers: written(1) }, 'not proved', 'may be older than 90 days'],
  [
    'restored with its record',
    { created: 1, writers: written(1), changes: { '*': 200 } },
    'not met',
    'has not changed',
  ],
  ['replaced', { created: 1, writers: written(1), changes: { '*': 1 } }, 'not proved'],
  ['given its value under a new name', { writers: written(1), changes: { '*': 200, '+password': 1 } }, 'not proved'],
  ['of an address with a random part', { data: { HOOK_URL: 'https://example.com/Zq8vK2mXw9Lr4Tb7' } }, 'not proved'],
  ['of a password whose name ends plainly', { created: 1, data: { PASSWORD_DB: 'Zq8vK2mXw9Lr4Tb7' } }, 'not proved'],
  ['plain configuration', { writers: written(100), data: { username: 'shop', debug: 'true' } }, 'met'],
  ['of an address with a stand-in', { data: { DATABASE_URL: 'postgres://app:setme@db/shop' } }, 'not proved'],
  ['a file that speaks of a password', { data: { 'a.yaml': 'a: b\npassword_of_admin: otter\n' } }, 'not proved'],
  ['a file that speaks of keys', { data: { 'a.yaml': 'a: b\napi_keys: [otter]\n' } }, 'not proved'],
  ['a file with a random part', { data: { 'a.json': '{"a": ["Zq8vK2mXw9Lr4Tb7"]}' } }, 'not proved'],
  ['a file of plain settings', { data: { 'a.yaml': 'port: 80\nhost: db\n' } }, 'met'],
  ['of a value that may be anything', { data: { value: 'sesame' } }, 'not proved'],
])('a Secret that is %s', async (_, fields, standing, words) => {
  const result = await audited(policy, storedSecret({ data, ...fields }));
  expect(result.standing).toBe(standing);
  expect(result.of('secret-too-old')).toMatchObject(
    words ? [{ action: 'warn', keys: ['password'], cause: expect.stringContaining(words) }] : [],
  );
});

test('it is quiet without a requirement', async () => {
  expect((await audited({}, storedSecret({ writers: written(900) }))).of('secret-too-old')).toEqual([]);
});
