import type { Attribution } from '../gitops/attribution.ts';
import type { DecryptionReader } from './kustomizations.ts';
import type { OwnerReader } from './owners.ts';
import type { RenewalReader } from './renewals.ts';

/** What is read from the cluster before the rules run. None of these rejects, and each has a short deadline. */
export interface Lookups {
  readonly decryption: DecryptionReader;
  readonly owner: OwnerReader;
  /** Reads when cert-manager will renew a certificate. Only an audit has it. */
  readonly renewal?: RenewalReader;
}

export const NO_CLUSTER: Lookups = {
  decryption: () => 'unreadable',
  owner: () => Promise.resolve('unreadable'),
};

export async function withDecryption(
  gitops: Attribution | undefined,
  { decryption }: Lookups,
): Promise<Attribution | undefined> {
  if (!gitops?.kustomization) return gitops;
  return {
    ...gitops,
    decryption: await decryption(gitops.kustomization.namespace, gitops.kustomization.name),
  };
}
