import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { causeOf, Problem } from '../../text/problem.ts';
import { DAY } from '../../text/time.ts';
import { certificatesIn, expiryOf } from '../../values/certificate.ts';

/** Makes sure that a folder holds a loopback certificate. The CA's key is thrown away, so it can sign nothing else. */
export async function developmentCertificate(folder: string): Promise<{ certFile: string; keyFile: string }> {
  const [certFile, keyFile, now] = [join(folder, 'tls.crt'), join(folder, 'tls.key'), Date.now()];
  const [present] = existsSync(certFile) && existsSync(keyFile) ? certificatesIn(readFileSync(certFile, 'utf8')) : [];
  // Someone else's certificate is never overwritten, even when it has expired.
  if (present && (expiryOf(present) > now + DAY || !present.issuer.includes('secretgate-ca')))
    return { certFile, keyFile };

  const { issueAuthority, issueServing } = await import('./issue.ts');
  const authority = await issueAuthority(now, 90 * DAY);
  const pair = await issueServing(authority, ['localhost', '127.0.0.1', '::1'], now, 90 * DAY);
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'ca.crt'), authority.cert);
    writeFileSync(keyFile, pair.key, { mode: 0o600 });
    writeFileSync(certFile, pair.cert);
  } catch (error) {
    throw new Problem(
      `cannot write a development certificate to ${folder}/ (${causeOf(error)}); pass --tls-cert and --tls-key`,
    );
  }
  return { certFile, keyFile };
}
