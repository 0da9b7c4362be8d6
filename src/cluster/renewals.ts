import { isObjectName } from '../kinds/metadata.ts';
import { type Secret, valueOf } from '../kinds/secret.ts';
import { CERTIFICATE_NAME, CERTIFICATE } from '../tools/cert-manager.ts';
import { certificatesIn, expiryOf, startOf } from '../values/certificate.ts';
import { ApiError, type Cluster } from './client.ts';
import { pathTo, resourceOf } from './paths.ts';

/** When cert-manager will renew the certificate in a Secret. Undefined if it will not. */
export type RenewalReader = (secret: Secret) => Promise<number | undefined>;

/** Without a `renewBefore`, it renews after two thirds of the lifetime. */
function usualRenewal(secret: Secret): number | undefined {
  const [leaf] = certificatesIn(valueOf(secret, 'tls.crt'));
  return leaf && expiryOf(leaf) - (expiryOf(leaf) - startOf(leaf)) / 3;
}

export function renewalReader(cluster: Cluster): RenewalReader {
  return async (secret) => {
    const { namespace, annotations } = secret.metadata;
    const name = annotations.get(CERTIFICATE_NAME) ?? '';
    if (!isObjectName(name)) return undefined;
    try {
      const { renews, renewsAt } = CERTIFICATE.parse(
        (await cluster.call(pathTo(resourceOf(CERTIFICATE), namespace, name))).body,
      );
      return renews ? (renewsAt ?? usualRenewal(secret)) : undefined;
    } catch (error) {
      return error instanceof ApiError && error.isMissing(CERTIFICATE.plural) ? undefined : usualRenewal(secret);
    }
  };
}
