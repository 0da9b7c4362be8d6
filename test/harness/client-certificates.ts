import 'reflect-metadata';
import { KeyObject } from 'node:crypto';
import * as x509 from '@peculiar/x509';
import { scratchFile } from './processes.ts';

const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const newKeys = () => crypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);

/** A CA and one certificate for each common name, good as a client and as a server on 127.0.0.1 or under that name. */
export const clientCertificates = (...names) => issueAll(names, { isIntermediate: false });

/** The same from an intermediate CA, whose root is given to nobody. */
export const certificatesFromIntermediate = (...names) => issueAll(names, { isIntermediate: true });

async function issueAll(names, { isIntermediate }) {
  const common = { notBefore: new Date(Date.now() - 60_000), signingAlgorithm: algorithm };
  const keys = await newKeys();
  const authority = await x509.X509CertificateGenerator.create({
    ...common,
    subject: 'CN=clients',
    issuer: isIntermediate ? 'CN=root' : 'CN=clients',
    publicKey: keys.publicKey,
    signingKey: (isIntermediate ? await newKeys() : keys).privateKey,
    extensions: [new x509.BasicConstraintsExtension(true, 0, true)],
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
      extensions: [
        new x509.SubjectAlternativeNameExtension([
          { type: 'ip', value: '127.0.0.1' },
          { type: 'dns', value: name },
        ]),
      ],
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
