import { afterEach, expect, test } from 'vitest';
import { forSecrets, IDENTITY, kms } from '../harness/encryption.ts';
import { fakeServer } from '../harness/http.ts';
import { CANARY, leaksIn } from '../harness/manifests.ts';
import { secretgate } from '../harness/secretgate.ts';

// Stored samples, for what a real etcd here does not hold: KMS values, unknown prefixes and failures on cue.
let etcd;
afterEach(() => etcd.stop());

const page = (revision, values, more) => ({
  body: {
    header: { revision },
    more,
    kvs: Object.entries(values).map(([name, prefix]) => ({
      key: btoa(`/registry/secrets/a/${name}`),
      value: btoa(prefix + CANARY),
    })),
  },
});

async function status(answers, ...flags) {
  etcd = await fakeServer(() => answers.shift());
  const result = await secretgate(['encryption', 'status', '--etcd', etcd.url, ...flags]);
  expect(leaksIn(result.output)).toEqual([]);
  return result;
}

test('counts KMS values by name, and reads every page at the first revision', async () => {
  const answers = [
    page('7', { a: 'k8s:enc:kms:v2:vault:', b: 'k8s:enc:kms:v1:old:' }, true),
    page('9', { c: 'k8s:enc:kms:v2:vault:' }),
  ];
  const result = await status(answers, '--config', forSecrets(kms()), '--format=json');
  expect([result.status, JSON.parse(result.stdout)]).toEqual([
    1,
    {
      revision: '7',
      total: 3,
      stored: [
        { provider: 'kms:v2', key: 'vault', count: 2 },
        { provider: 'kms:v1', key: 'old', count: 1 },
      ],
      unreadable: ['a/b'],
      resources: [expect.objectContaining({ resource: 'secrets', total: 3, unreadable: ['a/b'] })],
    },
  ]);
  expect(etcd.requests[1].body).toMatchObject({ revision: '7', key: btoa('/registry/secrets/a/b\0') });
});

test.each([[[]], [['--config', forSecrets(IDENTITY)]]])('an unknown prefix is not safe (%#)', async (flags) => {
  const result = await status([page('7', { a: 'k8s\0', b: 'k8s:enc:future:v1:k:', c: '' })], ...flags);
  expect(result).toMatchObject({ status: 1, stdout: expect.stringMatching(/2 {2}unknown prefix[^]*a\/b\n +a\/c/) });
});

test.each([
  [[page('7', {})], 'found no Secret under /registry/secrets/'],
  [[page('7', { a: 'k8s\0' }, true), { status: 400, body: { code: 11, error: CANARY } }], 'compacted'],
  [[{ status: 500, body: CANARY }], 'etcd answered 500'],
  [[{ body: CANARY }], 'not a valid answer from etcd'],
])('an incomplete pass is no verdict (%#)', async (answers, cause) => {
  expect(await status(answers, '--config', forSecrets(IDENTITY))).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(cause),
  });
});

test('a name with colons is shown whole, and ciphertext that happens to go on like a name is not taken for one', async () => {
  const [first, second] = ['key-2026-01-15T10:30:00Z', 'key-2026-01-15T10:45:00Z'];
  const under = (name, start = '\0') => `k8s:enc:secretbox:v1:${name}:${start}`;
  const values = { a: under(first), b: under(first, 'x:'), c: under(first, ':'), d: under(second) };
  expect(JSON.parse((await status([page('7', values)], '--format=json')).stdout).stored).toEqual([
    { provider: 'secretbox', key: first, count: 3 },
    { provider: 'secretbox', key: second, count: 1 },
  ]);
});
