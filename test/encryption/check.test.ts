import { expect, test } from 'vitest';
import { configuration, entry, forSecrets, IDENTITY, keyed, kms, secretFor, showsKey } from '../harness/encryption.ts';
import { scratchFile } from '../harness/processes.ts';
import { secretgate } from '../harness/secretgate.ts';

const box = (...names) => keyed('secretbox', ...names);

async function check(...args) {
  const { status, stdout, output } = await secretgate(['encryption', 'check', ...args, '--format=json']);
  expect(showsKey(output)).toBe(false);
  const rules = (action) =>
    JSON.parse(stdout)
      .findings.filter((finding) => finding.action === action)
      .map(({ rule }) => rule);
  expect(status).toBe(rules('deny').length > 0 ? 1 : 0);
  return { errors: rules('deny'), advice: rules('warn') };
}

test.each([
  [[entry(['secrets'], kms())], [], []],
  [[entry(['*.'], box('key1'), IDENTITY)], [], ['identity-present', 'local-keys']],
  [[entry(['events'], IDENTITY), entry(['*.*'], keyed('aescbc', 'key1'))], [], ['local-keys', 'discouraged-provider']],
  [[entry(['secrets'], kms({ apiVersion: undefined }))], [], ['kms-v1']],
  [[entry(['secrets'], IDENTITY, kms())], ['identity-first'], []],
  [[entry(['secrets'], IDENTITY), entry(['*.*'], kms())], ['identity-first'], []],
  [[entry(['configmaps', '*.apps', 'secret'], kms())], ['secrets-not-covered'], []],
  [[entry(['*.*'], IDENTITY), entry(['secrets'], kms())], ['invalid'], []],
  [[entry(['secrets'], box('key1', 'key1=other'))], ['duplicate-key'], ['local-keys']],
  [[entry(['secrets'], box('key1', 'key2=key1'))], ['duplicate-key'], ['local-keys']],
])('file %#', async (entries, errors, advice) => {
  expect(await check(scratchFile(configuration(...entries)))).toEqual({ errors, advice });
});

test.each([
  ['adding a key in second place', [box('key1')], [box('key1', 'key2')], []],
  ['promoting it', [box('key1', 'key2')], [box('key2', 'key1')], []],
  ['removing the old one', [box('key2', 'key1')], [box('key2')], []],
  ['a new key first', [box('key1')], [box('key2', 'key1')], ['key-not-distributed']],
  ['dropping the writer', [box('key1', 'key2')], [box('key2')], ['key-dropped']],
  ['dropping identity while it wrote', [IDENTITY, box('key1')], [box('key1')], ['key-dropped']],
  ['renaming the writer', [box('key1', 'key2')], [box('key2', 'old=key1')], ['key-renamed']],
  ['moving it to another provider', [box('key1', 'key2')], [box('key2'), keyed('aesgcm', 'key1')], ['key-renamed']],
  ['new bytes under a name', [box('key2', 'key1')], [box('key2', 'key1=other')], ['key-changed']],
])('--previous on %s', async (_, previous, next, errors) => {
  expect((await check(forSecrets(...next), '--previous', forSecrets(...previous))).errors).toEqual(errors);
});

test('--previous also minds the other resources', async () => {
  const previous = scratchFile(configuration(entry(['secrets', 'configmaps'], box('key1'))));
  expect((await secretgate(['encryption', 'check', forSecrets(box('key1')), '--previous', previous])).stdout).toMatch(
    /key-dropped.*resource "configmaps"/,
  );
});

test.each([
  [[box('key2', 'key1')], 0],
  [[box('key2')], 1],
  [[box('key3', 'key1')], 1],
  [[box('key1=other')], 2],
])('--peer, case %#', async (peer, faults) => {
  expect((await check(forSecrets(box('key1', 'key2')), '--peer', forSecrets(...peer))).errors).toEqual(
    Array(faults).fill('peer-mismatch'),
  );
});

test.each([
  `{ name: ${secretFor('key1')}, secret: key1 }`,
  `{ name: ${secretFor('key1')}, secret: ${secretFor('key1')} }`,
  `{ name: a, secret:${secretFor('key1')} }`,
  `{ name: a, secret: "${secretFor('key1')} }`,
  secretFor('key1'),
])('a key in the wrong place is not shown (%#)', async (key) => {
  const text = `apiVersion: apiserver.config.k8s.io/v1\nkind: EncryptionConfiguration\nresources:\n- resources: [secrets]\n  providers:\n  - aescbc:\n      keys:\n      - ${key}\n`;
  const { status, output } = await secretgate([
    'encryption',
    'check',
    scratchFile(text),
    '--peer',
    forSecrets(IDENTITY),
  ]);
  expect([status > 0, showsKey(output), output]).toEqual([true, false, expect.stringMatching(/file.yaml:[89]: /)]);
});
