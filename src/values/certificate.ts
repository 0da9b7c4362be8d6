import { createPrivateKey, X509Certificate } from 'node:crypto';
import { Problem } from '../text/problem.ts';

/** A certificate, with any chain behind it, and its key. Both are PEM. */
export interface Pair {
  readonly cert: string;
  readonly key: string;
}

/** `-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----` */
const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** The readable certificates in a PEM text, in order. */
export function certificatesIn(pem: string): X509Certificate[] {
  return (pem.match(PEM_CERTIFICATE) ?? []).flatMap((block) => {
    try {
      return [new X509Certificate(block)];
    } catch {
      return [];
    }
  });
}

export function expiryOf(certificate: X509Certificate): number {
  return Date.parse(certificate.validTo);
}

export function startOf(certificate: X509Certificate): number {
  return Date.parse(certificate.validFrom);
}

export function isValidAt(certificate: X509Certificate, now: number): boolean {
  return startOf(certificate) <= now && now < expiryOf(certificate);
}

export function keyMatches(certificate: X509Certificate, key: string): boolean {
  try {
    return certificate.checkPrivateKey(createPrivateKey(key));
  } catch {
    return false;
  }
}

export function isSignedBy(certificate: X509Certificate, issuer: X509Certificate): boolean {
  return certificate.issuer === issuer.subject && certificate.verify(issuer.publicKey);
}

/** The pair's own certificate. Throws if the two cannot be served together. */
export function leafOf({ cert, key }: Pair): X509Certificate {
  const [leaf] = certificatesIn(cert);
  if (!leaf) throw new Problem('the TLS certificate is not a PEM certificate');
  if (!keyMatches(leaf, key)) throw new Problem('the TLS key is not the unencrypted PEM key of the certificate');
  return leaf;
}
