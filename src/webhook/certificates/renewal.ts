import type { X509Certificate } from 'node:crypto';
import { HOUR, MINUTE } from '../../text/time.ts';
import { certificatesIn, expiryOf, isSignedBy, isValidAt, keyMatches, type Pair } from '../../values/certificate.ts';
import { issueAuthority, issueServing } from './issue.ts';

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

/** A certificate is renewed when this share of its lifetime is left. */
const RENEWAL_SHARE = 1 / 3;

function isDue(certificate: X509Certificate, lifetime: number, now: number): boolean {
  return expiryOf(certificate) - now < lifetime * RENEWAL_SHARE;
}

/** How long every API server gets to learn of a new CA, before a certificate from it is served. */
function timeToTrust(lifetime: number): number {
  return Math.min(MINUTE, lifetime / 10);
}

/** How long every replica gets to take up the new certificate, before the old CA is no longer trusted. */
function timeToSwitch(lifetime: number): number {
  return Math.min(HOUR, lifetime / 3);
}

function usableLeaf(
  { cert, key }: StoredCertificates,
  authorities: X509Certificate[],
  { names }: CertificateSpec,
  now: number,
): X509Certificate | undefined {
  const [leaf] = certificatesIn(cert);
  if (!leaf || !isValidAt(leaf, now) || !keyMatches(leaf, key)) return undefined;
  const hasNames = names.every((name) => leaf.checkHost(name));
  const isTrusted = authorities.some((ca) => isSignedBy(leaf, ca));
  return hasNames && isTrusted ? leaf : undefined;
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
    const authority = await issueAuthority(now, caLifetime);
    const { cert, key } = leaf ? material : await issueServing(authority, names, now, lifetime);
    return { cert, key, caKey: authority.key, bundle: authority.cert + authorities.join('') };
  }
  const withNewLeaf = async (): Promise<StoredCertificates> => ({
    ...material,
    ...(await issueServing({ cert: newest.toString(), key: material.caKey }, names, now, lifetime)),
  });
  if (!leaf) return withNewLeaf();
  if (!isSignedBy(leaf, newest)) return steadyFor >= timeToTrust(lifetime) ? withNewLeaf() : undefined;
  if (isDue(leaf, lifetime, now)) return withNewLeaf();
  const retiresOldCa = trusted.length > 1 && steadyFor >= timeToSwitch(lifetime);
  return retiresOldCa ? { ...material, bundle: newest.toString() } : undefined;
}
