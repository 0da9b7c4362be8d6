import { namedKeys } from '../text/words.ts';
import { isCredential } from '../values/credential.ts';
import { aboutKeys, offlineRule } from './rule.ts';
import type { GeneratedValues, SecretWrite } from './subject.ts';

/** People put placeholders, and by mistake plain text, in `data` too. */
function decoded(value: string): Buffer {
  const joined = value.replace(/[\r\n]/g, '');
  return joined.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(joined)
    ? Buffer.from(joined, 'base64')
    : Buffer.from(value);
}

function valuesOf(subject: SecretWrite | GeneratedValues): (readonly [string, Buffer])[] {
  if (subject.type === 'generator') return [...subject.values];
  const { data, stringData } = subject.secret.literal;
  return [
    ...[...data].map(([key, value]) => [key, decoded(value)] as const),
    ...[...stringData].map(([key, value]) => [key, Buffer.from(value)] as const),
  ];
}

export const plaintextInGit = offlineRule({
  id: 'plaintext-in-git',
  defaultAction: 'deny',
  places: ['check'],
  takes: ['write', 'generator'],
  selectors: ['keys'],
  summary: 'a file holds a literal credential in data, stringData or a kustomize secretGenerator',
  explanation: `Whoever can read the repository, or any clone or fork of it, can read the credential; base64 changes nothing.
Each value is judged by its key's name and by its looks. SOPS ciphertext, placeholders, empty values, certificates and
plain configuration pass. A key that gitops-string-data has reported is not reported again, but one that it lets
through by an allowlist entry is still looked at.

Rotate the credential, since history keeps it. Then encrypt the file with SOPS, or use an ExternalSecret or
SealedSecret.`,
  check(subject) {
    const found = valuesOf(subject).filter(([key, value]) => isCredential(key, value));
    return aboutKeys([...new Set(found.map(([key]) => key))], (keys) => ({
      cause: `there is a readable credential in ${namedKeys(keys)}.`,
      fix: 'If it was ever pushed, rotate it. Encrypt it with SOPS, use an ExternalSecret or SealedSecret, or add an allowlist entry.',
    }));
  },
});
