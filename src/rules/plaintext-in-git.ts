import { literalValues } from '../kinds/secret.ts';
import { isCredential } from '../values/credential.ts';
import { namedKeys } from '../values/naming.ts';
import { aboutKeys, offlineRule } from './rule.ts';

export const CONVERT_ADVICE =
  'Convert it with "secretgate fix PATH --to sealed-secret|sops|external-secret", or add an allowlist entry.';

export const plaintextInGit = offlineRule({
  id: 'plaintext-in-git',
  defaultAction: 'deny',
  places: ['check'],
  takes: ['write', 'generator'],
  selectors: ['keys'],
  summary: 'a file holds a literal credential in data, stringData or a kustomize secretGenerator',
  explanation: `Whoever can read the repository, or any clone or fork of it, can read the credential; base64 changes nothing.
Each value is judged by its key's name and by its looks. SOPS ciphertext, placeholders, stand-ins, empty values,
certificates and plain configuration pass. A key that gitops-string-data has reported is not reported again, but one that it lets
through by an allowlist entry is still looked at.

Rotate the credential, since history keeps it. Then encrypt the file with SOPS, or use an ExternalSecret or
SealedSecret: "secretgate fix" converts it.`,
  check(subject) {
    const values = subject.type === 'generator' ? subject.values : literalValues(subject.secret);
    const found = values.filter(([key, value]) => isCredential(key, value));
    return aboutKeys([...new Set(found.map(([key]) => key))], (keys) => ({
      credentialKeys: keys,
      cause: `there is a readable credential in ${namedKeys(keys)}.`,
      fix: `If it was ever pushed, rotate it. ${CONVERT_ADVICE}`,
    }));
  },
});
