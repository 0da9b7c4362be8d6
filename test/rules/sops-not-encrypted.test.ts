import { expect, test } from 'vitest';
import { checked } from '../harness/check.ts';
import { objectOf, secret } from '../harness/manifests.ts';

const RULE = 'sops-not-encrypted';
const rules = (pattern) => ({ '.sops.yaml': { creation_rules: [{ path_regex: pattern }] } });
const plain = secret('shop', 'db', { data: { password: 'x' } });
const service = objectOf('v1', 'Service', 'shop', 'db');

test.each([
  ['a name', { 'db.sops.yaml': 'a: b', 'db.enc.env': 'A=b' }, ['db.enc.env', 'db.sops.yaml']],
  [
    'a path_regex',
    { ...rules('(?i)-PRIVATE\\.yaml$'), 'apps/db-private.yaml': 'a: b', 'apps/db.yaml': 'a: b' },
    ['apps/db-private.yaml'],
  ],
  ['a path_regex for every file', { ...rules('.*\\.yaml'), 'db.yaml': plain, 'service.yaml': service }, ['db.yaml']],
  [
    "the root's rule, below another .sops.yaml",
    { ...rules('private'), 'a/.sops.yaml': { creation_rules: [{ path_regex: 'other' }] }, 'a/private.yaml': 'a: b' },
    ['a/private.yaml'],
  ],
  ['a rule without one', { ...rules(undefined), 'db.yaml': plain }, []],
  ['a hostile one', { ...rules('^(a+)+$'), [`${'a'.repeat(60)}.yaml`]: 'a: b' }, []],
  ["a name, on another tool's ciphertext", { 'db.enc.yaml': 'kind: SealedSecret' }, []],
])('marked by %s', async (_, files, flagged) => {
  expect((await checked(files)).found.filter((line) => line.endsWith(RULE))).toEqual(
    flagged.map((file) => `${file}:1 ${RULE}`),
  );
});

test('a .sops.yaml that cannot be read is not passed over in silence', async () => {
  expect((await checked({ ...rules('('), 'a.yaml': service })).notChecked).toMatchObject([
    { message: expect.stringContaining('no regular expression') },
  ]);
});
