import { titleOfKey } from '../values/encryption-key.ts';
import { chainFor, type EncryptionConfiguration, type Method } from './configuration.ts';
import { advice, error, type FileFinding } from './file-finding.ts';

const CAVEATS: Partial<Record<Method['provider'], readonly [rule: string, message: string]>> = {
  aescbc: [
    'discouraged-provider',
    'Kubernetes discourages aescbc, which is open to padding oracle attacks; prefer KMS v2 or secretbox',
  ],
  aesgcm: [
    'discouraged-provider',
    'Kubernetes discourages aesgcm unless its key is rotated every 200,000 writes; prefer KMS v2 or secretbox',
  ],
  'kms:v1': [
    'kms-v1',
    'KMS v1 is deprecated, and the API server loads it only with --feature-gates=KMSv1=true; move to apiVersion: v2',
  ],
};

/** What is wrong if a local key repeats the name or the bytes of an earlier one. */
function duplicationOf(method: Method, earlier: readonly Method[]): string | undefined {
  const { provider, name, key } = method;
  if (!key) return undefined;
  if (earlier.some((other) => other.provider === provider && other.name === name))
    return `${titleOfKey(method)} is listed twice, so etcd does not show which one a Secret needs; give each key its own name`;
  const twin = earlier.find((other) => other.key?.equals(key));
  return (
    twin && `${titleOfKey(method)} has the same bytes as ${titleOfKey(twin)}, so nothing is rotated; make a new key`
  );
}

function duplicates(chain: readonly Method[]): FileFinding[] {
  return chain.flatMap((method, index) => {
    const message = duplicationOf(method, chain.slice(0, index));
    return message === undefined ? [] : [error('duplicate-key', method.path, message)];
  });
}

/** What is wrong or weak in a configuration that the API server would load. */
export function weaknesses(configuration: EncryptionConfiguration): FileFinding[] {
  const chain = chainFor(configuration, 'secrets') ?? [];
  const [writer] = chain;
  if (!writer)
    return [
      error(
        'secrets-not-covered',
        ['resources'],
        'no entry covers Secrets, so they are stored plain; list "secrets" under resources',
      ),
    ];

  const fileFindings = duplicates(chain);
  const identity = chain.find(({ provider }) => provider === 'identity');
  if (identity === writer)
    fileFindings.push(
      error(
        'identity-first',
        writer.path,
        'identity comes first, so Secrets are written plain; put a key or a KMS before it',
      ),
    );
  else if (identity) {
    fileFindings.push(
      advice(
        'identity-present',
        identity.path,
        'identity is still listed, so plain Secrets are accepted; remove it once "encryption status" shows none',
      ),
    );
  }
  const local = chain.find(({ key }) => key);
  if (local)
    fileFindings.push(
      advice(
        'local-keys',
        local.path,
        'keys are kept on the host, so they protect etcd and its backups only; prefer a KMS v2 provider',
      ),
    );
  for (const [provider, [rule, message]] of Object.entries(CAVEATS)) {
    const method = chain.find((candidate) => candidate.provider === provider);
    if (method) fileFindings.push(advice(rule, method.path, message));
  }
  return fileFindings;
}
