import { afterAll, beforeAll, expect, test } from 'vitest';
import { loadConfiguration } from '../../src/encryption/load.ts';
import { startControlPlane } from '../harness/control-plane.ts';
import { configuration, entry, IDENTITY, keyed, kms, secretFor } from '../harness/encryption.ts';
import { scratchFile } from '../harness/processes.ts';
import { onCluster } from '../harness/suite.ts';

const key = keyed('aescbc', 'key1');
const providers = (...list) => configuration(entry(['secrets'], ...list));
const resources = (...lists) => configuration(...lists.map((list) => entry(list, IDENTITY, key)));
const withKey = (provider, fields) => providers({ [provider]: { keys: [{ name: 'a', ...fields }] } });
const sized = (provider, bytes) => ({ [provider]: { keys: [{ name: 'a', secret: secretFor('a', bytes) }] } });

// Starting takes seconds and refusing does not, so each valid file carries several doubtful things at once.
const FILES = {
  'short AES keys, repeated names and a folded secret': providers(
    IDENTITY,
    sized('aescbc', 16),
    sized('aesgcm', 24),
    keyed('secretbox', 'a', 'a'),
    {
      aescbc: { keys: [{ name: 'a:b', secret: `${secretFor('a')}\n` }] },
    },
  ),
  'repeated entries, and wildcards after names': resources(
    ['secrets.', 'unheard.example.com'],
    ['secrets'],
    ['*.', '*.apps'],
    ['*.*'],
  ),
  'both KMS versions': providers(
    key,
    kms({ timeout: '1m' }),
    kms({ apiVersion: undefined, name: 'a:b', cachesize: -1 }),
  ),
  'another apiVersion': { ...providers(key), apiVersion: 'v1' },
  'the older form': { ...providers(key), apiVersion: 'v1', kind: 'EncryptionConfig' },
  'the older kind under the newer apiVersion': { ...providers(key), kind: 'EncryptionConfig' },
  'no entries': configuration(),
  'no resources': resources([]),
  'no providers': providers(),
  'a bare identity': providers({ identity: null }),
  'two providers in one item': providers({ ...key, ...IDENTITY }),
  'an unknown provider': providers({ aes: {} }),
  'no keys': providers({ aescbc: { keys: [] } }),
  'a key without a name': withKey('aescbc', { name: '', secret: secretFor('a') }),
  'a number as a name': withKey('aescbc', { name: 1, secret: secretFor('a') }),
  'a key without padding': withKey('aescbc', { secret: secretFor('a').replace('=', '') }),
  'a key of 20 bytes': providers(sized('aesgcm', 20)),
  'a short secretbox key': providers(sized('secretbox', 16)),
  'a lone star': resources(['*']),
  capitals: resources(['Secrets']),
  'one resource in all groups': resources(['secrets.*']),
  'a name twice': resources(['secrets', 'secrets']),
  'a name beside its wildcard': resources(['secrets', '*.']),
  'a name after its wildcard': resources(['*.'], ['secrets']),
  'a wildcard twice': resources(['*.*'], ['*.*']),
  'the events group': resources(['events.events.k8s.io']),
  'a resource with no API': resources(['serviceipallocations']),
  'a KMS over TCP': providers(kms({ endpoint: 'tcp://127.0.0.1:1' })),
  'a KMS v3': providers(kms({ apiVersion: 'v3' })),
  'a KMS v2 with a cache': providers(kms({ cachesize: 10 })),
  'a KMS v2 twice': providers(kms(), kms()),
  'a KMS with no time': providers(kms({ timeout: '0s' })),
};

// 1.30 passes over these. check is as strict as the newest API server, since the file has to survive an upgrade.
const STRICT = {
  'an unknown field': { ...providers(key), extra: 1 },
  metadata: { ...providers(key), metadata: { name: 'a' } },
};

onCluster('encryption check agrees with the API server on a file with', () => {
  let cluster, minor;
  beforeAll(async () => {
    cluster = await startControlPlane({ apiServerFlags: { 'feature-gates': 'KMSv1=true' } });
    minor = await cluster.minorVersion();
  });
  afterAll(() => cluster?.stop());

  test.for(Object.entries({ ...FILES, ...STRICT }))('%s', async ([name, content], { skip }) => {
    skip(name in STRICT && minor < 34, 'this API server may pass over unknown fields');
    const file = scratchFile(content);
    const started = await cluster.restartApiServer({ 'encryption-provider-config': file });
    if (!started)
      expect(cluster.apiServerLog()).toMatch(
        /error while parsing file|error while building transformers|error decoding encryption/,
      );
    expect(loadConfiguration(file).configuration !== undefined, cluster.apiServerLog().slice(-400)).toBe(started);
  });
});
