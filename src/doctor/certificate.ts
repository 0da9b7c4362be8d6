import type { X509Certificate } from 'node:crypto';
import { type Cluster, hasStatus } from '../cluster/client.ts';
import { readSecret } from '../cluster/secrets.ts';
import { valueOf } from '../kinds/secret.ts';
import type { Diagnosis } from '../report/doctor.ts';
import { DAY, dayOf } from '../text/time.ts';
import { qualifiedName, quote } from '../text/words.ts';
import { certificatesIn, expiryOf, isSignedBy, isValidAt, keyMatches, startOf } from '../values/certificate.ts';
import { diagnoses } from './diagnosis.ts';
import type { Installation } from './installation.ts';

const { ok, warn, fail } = diagnoses('certificate');

const EXPIRY_WARNING = 14 * DAY;

const FIXES: Record<string, string> = {
  'self-managed': 'Running replicas repair this within seconds; look for "certificate" in their logs.',
  'cert-manager': 'Check "kubectl describe certificate", and that cert-manager\'s cainjector is running.',
  existing: 'Put a valid pair in that Secret, and its CA in tls.existing.caBundle.',
};

function chainsTo([certificate, ...rest]: X509Certificate[], roots: X509Certificate[]): boolean {
  if (!certificate) return false;
  if (roots.some((root) => root.raw.equals(certificate.raw) || isSignedBy(certificate, root))) return true;
  return rest[0] !== undefined && isSignedBy(certificate, rest[0]) && chainsTo(rest, roots);
}

export async function checkCertificate(
  cluster: Cluster,
  { validating, mutating, service }: Installation,
): Promise<Diagnosis[]> {
  const { annotations } = validating.metadata;
  const fix = FIXES[annotations.get('secretgate/tls-mode') ?? ''];
  const name = { namespace: service.namespace, name: annotations.get('secretgate/tls-secret') ?? '' };
  const secret = await readSecret(cluster, name).catch((error: unknown) => {
    if (error instanceof Error && hasStatus(error.cause, 404)) return undefined;
    throw error;
  });
  const chain = secret ? certificatesIn(valueOf(secret, 'tls.crt')) : [];
  const [leaf] = chain;
  if (!secret || !leaf) return [fail(`Secret ${qualifiedName(name)} is missing or holds no certificate`, fix)];

  const host = `${service.name}.${service.namespace}.svc`;
  const [now, expiry] = [cluster.now(), expiryOf(leaf)];
  const faults = [
    !keyMatches(leaf, valueOf(secret, 'tls.key')) &&
      `the key in Secret ${qualifiedName(name)} does not match its certificate`,
    !leaf.checkHost(host, { subject: 'never' }) && `the certificate does not name ${host}`,
    startOf(leaf) > now &&
      `the certificate is not valid until ${new Date(startOf(leaf)).toISOString()} by the API server's clock: whatever issued it has a clock that is ahead`,
    expiry <= now && `the certificate expired on ${dayOf(expiry)}`,
    ...[...validating.webhooks, ...mutating.webhooks].map(({ name: entry, clientConfig }) => {
      const roots = certificatesIn(Buffer.from(clientConfig.caBundle, 'base64').toString()).filter((root) =>
        isValidAt(root, now),
      );
      return !chainsTo(chain, roots) && `the caBundle of ${quote(entry)} does not trust the certificate`;
    }),
  ].filter((fault) => fault !== false);
  if (faults.length > 0) return [...new Set(faults)].map((fault) => fail(fault, fix));
  if (expiry - now < EXPIRY_WARNING) return [warn(`the certificate ends on ${dayOf(expiry)}`, fix)];
  return [ok(`it names ${host}, chains to every caBundle and lasts until ${dayOf(expiry)}`)];
}
