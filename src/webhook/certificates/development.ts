import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { causeOf, Problem } from '../../text/problem.ts';
import { DAY } from '../../text/time.ts';
import { certificatesIn, expiryOf } from '../../values/certificate.ts';
import { AUTHORITY_NAME, issueAuthority, issueServing } from './issue.ts';

const LIFETIME = 90 * DAY;
const RENEW_BEFORE = DAY;

/** Someone else's certificate is never overwritten, even when it has expired. */
function isToBeKept(certFile: string, now: number): boolean {
  const [present] = certificatesIn(readFileSync(certFile, 'utf8'));
  if (!present) return false;
  return !present.issuer.includes(AUTHORITY_NAME) || expiryOf(present) > now + RENEW_BEFORE;
}

/** Makes sure that a folder holds a loopback certificate. The CA's key is thrown away, so it can sign nothing else. */
export async function developmentCertificate(folder: string): Promise<{ certFile: string; keyFile: string }> {
  const certFile = join(folder, 'tls.crt');
  const keyFile = join(folder, 'tls.key');
  const now = Date.now();
  if (existsSync(certFile) && existsSync(keyFile) && isToBeKept(certFile, now)) return { certFile, keyFile };

  const authority = await issueAuthority(now, LIFETIME);
  const pair = await issueServing(authority, ['localhost', '127.0.0.1', '::1'], now, LIFETIME);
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
