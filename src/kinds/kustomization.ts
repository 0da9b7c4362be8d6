import { fieldsAt } from '../text/fields.ts';
import type { KindName } from './kind.ts';
import type { Metadata } from './metadata.ts';

/**
 * What is known of the Flux Kustomization behind a write.
 *
 * - `configured`: it decrypts. `substitutes`: it fills in variables from a Secret. `both`: it does both.
 * - `disabled`: it does, but the Secret opts out.
 * - `unnamed`: the Secret's labels name none. `resource set`: they name a ResourceSet, which cannot decrypt.
 */
export type Decryption = 'configured' | 'substitutes' | 'both' | Undecrypted;
export type Undecrypted = 'absent' | 'disabled' | 'unreadable' | 'unnamed' | 'resource set';

export const FLUX_KUSTOMIZATION: KindName = {
  name: 'Kustomization',
  plural: 'kustomizations',
  scope: 'Namespaced',
  apiVersions: ['kustomize.toolkit.fluxcd.io/v1'],
};

export function decryptionOf(kustomization: unknown): Decryption {
  const { substituteFrom } = fieldsAt(kustomization, 'spec', 'postBuild');
  const substitutes = Array.isArray(substituteFrom) && substituteFrom.some((from) => fieldsAt(from).kind === 'Secret');
  if (fieldsAt(kustomization, 'spec').decryption) return substitutes ? 'both' : 'configured';
  return substitutes ? 'substitutes' : 'absent';
}

export function keepsValuesOutOfGit(decryption: Decryption): decryption is Exclude<Decryption, Undecrypted> {
  return decryption === 'configured' || decryption === 'substitutes' || decryption === 'both';
}

const DECRYPT = 'kustomize.toolkit.fluxcd.io/decrypt';
const SUBSTITUTE = 'kustomize.toolkit.fluxcd.io/substitute';

/** Why a Secret's values may be readable in Git. Undefined if its Kustomization keeps them out. */
export function undecryptedOf(
  decryption: Decryption | undefined,
  { annotations, labels }: Metadata,
): Undecrypted | undefined {
  if (decryption === undefined || !keepsValuesOutOfGit(decryption)) return decryption;
  const decrypts = decryption !== 'substitutes' && annotations.get(DECRYPT)?.toLowerCase() !== 'disabled';
  const substitutes =
    decryption !== 'configured' && ![annotations.get(SUBSTITUTE), labels.get(SUBSTITUTE)].includes('disabled');
  return decrypts || substitutes ? undefined : 'disabled';
}
