import { realpathSync } from 'node:fs';
import { SECRET } from '../kinds/secret.ts';
import { effectiveChain, type EncryptionConfiguration } from './configuration.ts';

/** `aescbckey`, `secretboxkey-2027-01-15T09:30:12Z` */
const RANCHER_KEY_NAME = /^(?:aescbc|secretbox)key(?:-\d{4}-.*)?$/;

const rancher = (name: string, command: string): string =>
  `${name} keeps its own copy of this file, and puts that back at a later start. Whatever was written under a key that you added by hand is then lost. Rotate with "${command}secrets-encrypt rotate-keys".`;

const BY_FOLDER = {
  '/rancher/k3s/server/': rancher('k3s', 'k3s '),
  '/rancher/rke2/server/': rancher('RKE2', 'rke2 '),
  '/system/secrets/kubernetes/':
    'Talos writes this file anew from its machine configuration. Whatever was written under a key that you added by hand is then lost. Change keys only there.',
};

function pathBehind(file: string): string {
  try {
    return realpathSync(file);
  } catch {
    // A pipe or a here-document has none.
    return file;
  }
}

/** Says so if a distribution plainly owns a file, by its folder or by the names of its keys. */
export function distributionWarning(file: string, configuration: EncryptionConfiguration): string | undefined {
  const path = pathBehind(file);
  for (const [folder, warning] of Object.entries(BY_FOLDER)) if (path.includes(folder)) return warning;
  return effectiveChain(configuration, SECRET.plural).some(({ name }) => RANCHER_KEY_NAME.test(name))
    ? `By its keys' names, this file comes from k3s or RKE2. ${rancher('Each', '')}`
    : undefined;
}
