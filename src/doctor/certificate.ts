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

/** Until when a chain leads to one of the roots: the first end of any link. Undefined if it does not lead there. */
function trustedUntil([certificate, ...rest]: X509Certificate[], roots: X509Certificate[]): number | undefined {
  if (!certificate) return undefined;
  const anchors = roots.filter((root) => root.raw.equals(certificate.raw) || isSignedBy(certificate, root));
  if (anchors.length > 0) return Math.min(expiryOf(certificate), Math.max(...anchors.map(expiryOf)));
  const above = rest[0] && isSignedBy(certificate, rest[0]) ? trustedUntil(rest, roots) : undefined;
  return above === undefined ? undefined : Math.min(expiryOf(certificate), above);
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
  const trust = [...validating.webhooks, ...mutating.webhooks].map(({ name: entry, clientConfig }) => {
    const bundle = certificatesIn(Buffer.from(clientConfig.caBundle, 'base64').toString());
    return {
      entry,
      until: trustedUntil(
        chain,
        bundle.filter((root) => isValidAt(root, now)),
      ),
    };
  });
  const end = Math.min(...trust.map(({ until = expiry }) => until));
  const faults = [
    !keyMatches(leaf, valueOf(secret, 'tls.key')) &&
      `the key in Secret ${qualifiedName(name)} does not match its certificate`,
    !leaf.checkHost(host, { subject: 'never' }) && `the certificate does not name ${host}`,
    startOf(leaf) > now &&
      `the certificate is not valid until ${new Date(startOf(leaf)).toISOString()} by the API server's clock: whatever issued it has a clock that is ahead`,
    expiry <= now && `the certificate expired on ${dayOf(expiry)}`,
    end <= now && end < expiry && `a CA in the certificate's chain expired on ${dayOf(end)}`,
    ...trust.map(
      ({ entry, until }) => until === undefined && `the caBundle of ${quote(entry)} does not trust the certificate`,
    ),
  ].filter((fault) => fault !== false);
  if (faults.length > 0) return [...new Set(faults)].map((fault) => fail(fault, fix));
  if (end - now < EXPIRY_WARNING)
    return [warn(`${end < expiry ? "the certificate's CA" : 'the certificate'} ends on ${dayOf(end)}`, fix)];
  return [ok(`it names ${host}, chains to every caBundle and lasts until ${dayOf(end)}`)];
}
