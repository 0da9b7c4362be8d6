import { expect, test } from 'vitest';
import { checkFinding } from '../harness/check.ts';
import { CANARY, secret } from '../harness/manifests.ts';

const PULL = 'kubernetes.io/dockerconfigjson';
const pull = (content) => ({ type: PULL, data: { '.dockerconfigjson': JSON.stringify(content) } });

test.each(
  [
    [{ data: { password: 'hunter2\n' } }, 'newline'],
    [{ stringData: { host: 'db.example.com\r\n' } }, 'newline'],
    [{ data: { password: btoa('correct-horse') } }, 'twice'],
    [{ data: { 'admin-password': '' } }, 'no password'],
    [pull({ 'example.com': { auth: btoa('a:b') } }), 'no registry login'],
    [pull({ auths: { 'example.com': { auth: btoa('a') } } }), 'no registry login'],
    [{ data: { a: 'x' }, stringData: { a: 'y' } }, 'both'],
    [pull({ auths: { 'example.com': { auth: btoa('a:b') } } })],
    [
      {
        data: {
          known_hosts: 'example.com ssh-ed25519 AAAA\n',
          'app.conf': 'debug\n',
          settings: 'level: debug\n',
          two: 'a\nb\n',
        },
      },
    ],
    [{ data: { 'tls.crt': '', password: 'password', token: 'Zk3vQ81mLx0TnR5a', 'fernet-key': btoa('x'.repeat(32)) } }],
    [{ stringData: { password: '${PASSWORD}\n' } }],
  ].map(([fields, words]) => [fields, words]),
)('%j: %s', async (fields, words) => {
  expect((await checkFinding('malformed-value', secret('shop', 'db', fields)))?.cause).toEqual(
    words && expect.stringContaining(words),
  );
});

test('plain text in data is not base64, and ciphertext is no fault', async () => {
  const data = { password: CANARY, other: 'ENC[AES256_GCM,data:AA,type:str]' };
  expect(await checkFinding('malformed-value', { ...secret('shop', 'db'), data })).toMatchObject({
    keys: ['password'],
    cause: expect.stringContaining('not base64'),
  });
});
