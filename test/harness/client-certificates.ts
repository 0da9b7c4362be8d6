import 'reflect-metadata';
import { KeyObject } from 'node:crypto';
import * as x509 from '@peculiar/x509';
import { scratchFile } from './processes.ts';

const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const newKeys = () => crypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);

/** A CA and one certificate for each common name, good as a client and as a server on 127.0.0.1. */
export async function clientCertificates(...names) {
  const common = { notBefore: new Date(Date.now() - 60_000), signingAlgorithm: algorithm };
  const keys = await newKeys();
  const extensions = [new x509.BasicConstraintsExtension(true, 0, true)];
  const authority = await x509.X509CertificateGenerator.createSelfSigned({
    ...common,
    name: 'CN=clients',
    keys,
    extensions,
  });
  const result = { ca: authority.toString('pem'), pairs: {}, files: {} };
  for (const name of names) {
    const { publicKey, privateKey } = await newKeys();
    const issued = await x509.X509CertificateGenerator.create({
      ...common,
      subject: `CN=${name}`,
      issuer: authority.subject,
      publicKey,
      signingKey: keys.privateKey,
      extensions: [new x509.SubjectAlternativeNameExtension([{ type: 'ip', value: '127.0.0.1' }])],
    });
    const pair = {
      cert: issued.toString('pem'),
      key: KeyObject.from(privateKey).export({ type: 'pkcs8', format: 'pem' }),
    };
    result.pairs[name] = pair;
    result.files[name] = { ca: scratchFile(result.ca), cert: scratchFile(pair.cert), key: scratchFile(pair.key) };
  }
  return result;
}
