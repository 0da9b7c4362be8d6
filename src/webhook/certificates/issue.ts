import 'reflect-metadata';
import { createPrivateKey, KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';
import { MINUTE } from '../../text/time.ts';
import type { Pair } from '../../values/certificate.ts';

/** How the common name of each CA begins. */
export const AUTHORITY_NAME = 'secretgate-ca';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
/** The API server's clock may be behind ours. */
const BACKDATING = 5 * MINUTE;

function newKeys(): Promise<webcrypto.CryptoKeyPair> {
  return webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
}

function pairOf(certificate: x509.X509Certificate, key: webcrypto.CryptoKey): Pair {
  return {
    cert: `${certificate.toString('pem').trimEnd()}\n`,
    key: KeyObject.from(key).export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}

export async function issueAuthority(now: number, lifetime: number): Promise<Pair> {
  const keys = await newKeys();
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    // Two authorities share a bundle during a renewal, and some verifiers try only the first with a given name.
    name: `CN=${AUTHORITY_NAME}-${webcrypto.randomUUID().slice(0, 8)}`,
    notBefore: new Date(now - BACKDATING),
    notAfter: new Date(now + lifetime),
    keys,
    signingAlgorithm: ALGORITHM,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return pairOf(certificate, keys.privateKey);
}

export async function issueServing(
  authority: Pair,
  names: readonly string[],
  now: number,
  lifetime: number,
): Promise<Pair> {
  const issuer = new x509.X509Certificate(authority.cert);
  const der = createPrivateKey(authority.key).export({ type: 'pkcs8', format: 'der' });
  const keys = await newKeys();
  const certificate = await x509.X509CertificateGenerator.create({
    subject: 'CN=secretgate',
    issuer: issuer.subject,
    notBefore: new Date(now - BACKDATING),
    notAfter: new Date(Math.min(now + lifetime, issuer.notAfter.getTime())),
    publicKey: keys.publicKey,
    signingKey: await webcrypto.subtle.importKey('pkcs8', der, ALGORITHM, false, ['sign']),
    signingAlgorithm: ALGORITHM,
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension(
        names.map((value): x509.JsonGeneralName => ({ type: isIP(value) ? 'ip' : 'dns', value })),
      ),
      await x509.AuthorityKeyIdentifierExtension.create(issuer.publicKey),
    ],
  });
  return pairOf(certificate, keys.privateKey);
}
