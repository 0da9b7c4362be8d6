import type { X509Certificate } from 'node:crypto';
import { certificatesIn, expiryOf, isSignedBy } from '../values/certificate.ts';
import { type Secret, TOKEN_TYPE, valueOf } from './secret.ts';

/** A longer list is a trust store, which always holds some that have expired. */
const MAX_CHAIN = 10;

const parsed = new WeakMap<Secret, [key: string, chain: X509Certificate[]][]>();

/** The PEM certificates in a Secret, by key. */
export function certificatesOf(secret: Secret): [key: string, chain: X509Certificate[]][] {
  const known = parsed.get(secret);
  if (known) return known;
  const found = [...secret.data.keys()].flatMap((key): [string, X509Certificate[]][] => {
    const pem = secret.type === TOKEN_TYPE ? '' : valueOf(secret, key);
    const blocks = pem.split('-----BEGIN CERTIFICATE-----').length - 1;
    return blocks > 0 && (blocks <= MAX_CHAIN || key === 'tls.crt') ? [[key, certificatesIn(pem)]] : [];
  });
  parsed.set(secret, found);
  return found;
}

/**
 * The certificate whose expiry breaks a chain, which is the first to expire. In a bundle of CAs it is the last: while a
 * CA is being replaced, a bundle holds the old one and the new.
 */
export function decisiveOf(chain: readonly X509Certificate[]): X509Certificate | undefined {
  const byEnd = chain.toSorted((one, other) => expiryOf(one) - expiryOf(other));
  const isIssuedByAnother = (one: X509Certificate): boolean =>
    chain.some((other) => other.subject !== one.subject && isSignedBy(one, other));
  const isBundle = chain.every((one) => one.ca && !isIssuedByAnother(one));
  return isBundle ? byEnd.at(-1) : byEnd.at(0);
}

export function soonestExpiryOf(secret: Secret): number | undefined {
  const ends = certificatesOf(secret)
    .flatMap(([, chain]) => decisiveOf(chain) ?? [])
    .map(expiryOf);
  return ends.sort((one, other) => one - other)[0];
}
