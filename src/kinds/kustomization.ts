import { fieldsAt } from '../text/fields.ts';
import type { KindName } from './kind.ts';

/** What is known of the Flux Kustomization behind a write. `unnamed`: the Secret's labels name none. */
export type Decryption = 'configured' | 'absent' | 'unreadable' | 'unnamed';

export const FLUX_KUSTOMIZATION: KindName = {
  name: 'Kustomization',
  plural: 'kustomizations',
  scope: 'Namespaced',
  apiVersions: ['kustomize.toolkit.fluxcd.io/v1'],
};

export function decryptionOf(kustomization: unknown): Decryption {
  return fieldsAt(kustomization, 'spec').decryption ? 'configured' : 'absent';
}
