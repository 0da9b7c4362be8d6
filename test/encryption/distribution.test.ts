import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configuration, entry, keyed } from '../harness/encryption.ts';
import { fakeServer } from '../harness/http.ts';
import { run, scratch, scratchFile } from '../harness/processes.ts';
import { BINARY, kubeconfigFor, secretgate } from '../harness/secretgate.ts';

const fileAt = (path, key) => scratchFile(configuration(entry(['secrets'], keyed('aescbc', key))), path);

async function outputsFor(file) {
  const api = await fakeServer(() => ({ status: 403 }));
  const rewrite = await secretgate(['encryption', 'rewrite', '--config', file, '--kubeconfig', kubeconfigFor(api.url)]);
  api.stop();
  return [rewrite.stderr, (await secretgate(['encryption', 'check', file])).stdout];
}

test.each([
  ['var/lib/rancher/k3s/server/cred/encryption-config.json', 'key1', 'k3s secrets-encrypt rotate-keys'],
  ['var/lib/rancher/rke2/server/cred/encryption-config.json', 'key1', 'rke2 secrets-encrypt rotate-keys'],
  ['system/secrets/kubernetes/kube-apiserver/encryptionconfig.yaml', 'key1', 'machine configuration'],
  ['step2.json', 'aescbckey', 'comes from k3s or RKE2'],
  ['step2.json', 'aescbckey-2027-01-15T09:30:12Z', 'comes from k3s or RKE2'],
])(
  '%s with the key %s is owned by a distribution, which is said before anything is written',
  async (path, key, words) => {
    for (const output of await outputsFor(fileAt(path, key))) expect(output).toContain(words);
  },
);

test('so is a link to such a file, and a file of your own is not', async () => {
  const link = join(scratch(), 'current.json');
  symlinkSync(fileAt('rancher/k3s/server/cred/encryption-config.json', 'key1'), link);
  for (const output of await outputsFor(link)) expect(output).toContain('is then lost');
  for (const output of await outputsFor(fileAt('etc/kubernetes/enc.yaml', 'key1')))
    expect(output).not.toContain('lost');
});

test('a file that has no path any more, as a here-document, is checked as any other', async () => {
  const script = 'exec <"$2"; rm "$2"; "$0" "$1" encryption check /dev/stdin';
  expect((await run('sh', ['-c', script, process.execPath, BINARY, fileAt('a.yaml', 'key1')])).status).toBe(0);
});
