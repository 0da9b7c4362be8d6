import type { X509Certificate } from 'node:crypto';
import { HOUR, MINUTE } from '../../text/time.ts';
import { certificatesIn, expiryOf, isSignedBy, isValidAt, keyMatches, type Pair } from '../../values/certificate.ts';

/** What the replicas share. */
export interface StoredCertificates extends Pair {
  /** Every CA to trust, the newest first. */
  readonly bundle: string;
  /** The key of the newest CA. */
  readonly caKey: string;
}

export interface CertificateSpec {
  readonly names: readonly string[];
  readonly caLifetime: number;
  readonly lifetime: number;
}

const isDue = (certificate: X509Certificate, lifetime: number, now: number): boolean =>
  expiryOf(certificate) - now < lifetime / 3;

function usableLeaf(
  { cert, key }: StoredCertificates,
  authorities: X509Certificate[],
  { names }: CertificateSpec,
  now: number,
): X509Certificate | undefined {
  const [leaf] = certificatesIn(cert);
  if (!leaf || !isValidAt(leaf, now) || !keyMatches(leaf, key)) return undefined;
  return names.every((name) => leaf.checkHost(name)) && authorities.some((ca) => isSignedBy(leaf, ca))
    ? leaf
    : undefined;
}

/**
 * The next step, or undefined if none is due. `steadyFor` is how long this material has been both stored and published.
 *
 * A CA is replaced in three steps, so that each API server trusts what each replica serves at every moment:
 * trust the new one as well, serve from it, stop trusting the old one.
 */
export async function renew(
  material: StoredCertificates,
  wanted: CertificateSpec,
  now: number,
  steadyFor: number,
): Promise<StoredCertificates | undefined> {
  const { names, caLifetime, lifetime } = wanted;
  const trusted = certificatesIn(material.bundle);
  const authorities = trusted.filter((ca) => isValidAt(ca, now));
  const [newest] = authorities;
  const leaf = usableLeaf(material, authorities, wanted, now);

  if (!newest || !keyMatches(newest, material.caKey) || isDue(newest, caLifetime, now)) {
    const { issueAuthority, issueServing } = await import('./issue.ts');
    const authority = await issueAuthority(now, caLifetime);
    const { cert, key } = leaf ? material : await issueServing(authority, names, now, lifetime);
    return { cert, key, caKey: authority.key, bundle: authority.cert + authorities.join('') };
  }
  const fromNewest = leaf !== undefined && isSignedBy(leaf, newest);
  if (!leaf || (fromNewest ? isDue(leaf, lifetime, now) : steadyFor >= Math.min(MINUTE, lifetime / 10))) {
    const { issueServing } = await import('./issue.ts');
    return {
      ...material,
      ...(await issueServing({ cert: newest.toString(), key: material.caKey }, names, now, lifetime)),
    };
  }
  const retires = fromNewest && trusted.length > 1 && steadyFor >= Math.min(HOUR, lifetime / 3);
  return retires ? { ...material, bundle: newest.toString() } : undefined;
}
