import { type Lookups, withDecryption } from '../cluster/lookups.ts';
import { readOwners } from '../cluster/owners.ts';
import { lastGitopsWrite } from '../gitops/last-writer.ts';
import { ARGOCD_REPLACING } from '../gitops/sources/argocd.ts';
import { storedAuthorOf } from '../inventory/authors.ts';
import { isOfChart, type Metadata } from '../kinds/metadata.ts';
import { protectionOf } from '../kinds/protection.ts';
import { soonestExpiryOf } from '../kinds/secret-certificates.ts';
import { SECRET, type Secret, secretSchema, TOKEN_ACCOUNT } from '../kinds/secret.ts';
import { parseAs } from '../kinds/shape.ts';
import { type Finding, withRemark } from '../policy/finding.ts';
import type { Policy } from '../policy/policy.ts';
import { lastUsedOn } from '../rules/legacy-token.ts';
import { malformedValue } from '../rules/malformed-value.ts';
import type { SecretWrite } from '../rules/subject.ts';
import { EXPIRY_NOTICE } from '../rules/tls-expiring.ts';
import type { ReportedFinding } from '../scan/report.ts';
import { triageOf } from '../scan/triage.ts';
import { isMarkedCopy, marksOf } from '../tools/index.ts';
import { isCredential } from '../values/credential.ts';

/** Among Argo CD's sync options: `Force=true,Replace=true` */
const FORCE_OPTION = /\bForce=true\b/;

/** Why a Secret's tool deletes it before writing it, if it does. */
function deletedFirst({ annotations, managedFields }: Metadata): 'hook' | 'force' | 'replace' | undefined {
  if (annotations.has('argocd.argoproj.io/hook') || annotations.has('helm.sh/hook')) return 'hook';
  const forced =
    FORCE_OPTION.test(annotations.get('argocd.argoproj.io/sync-options') ?? '') ||
    annotations.get('kapp.k14s.io/update-strategy')?.endsWith('replace') === true ||
    annotations.get('strategy.spinnaker.io/recreate') === 'true';
  if (forced) return 'force';
  return managedFields.some(({ manager }) => manager === ARGOCD_REPLACING) ? 'replace' : undefined;
}

/** A stored Secret, as if its last writer created it again. */
export async function storedSecretSubject(
  item: unknown,
  policy: Policy,
  lookups: Lookups,
  now: number,
): Promise<SecretWrite> {
  const secret = parseAs(secretSchema, item, 'Secret');
  const { metadata } = secret;
  const gitops = await withDecryption(
    lastGitopsWrite(secret, policy.sourceOf, isMarkedCopy(marksOf(metadata))),
    lookups,
  );
  const actor = { source: gitops?.source ?? '', app: gitops?.app ?? '' };
  const protection = protectionOf(metadata, policy.protects);
  const owners = protection && (await readOwners(lookups.owner, metadata.namespace, metadata.ownerReferences));
  const endsSoon = (soonestExpiryOf(secret) ?? Infinity) - now < EXPIRY_NOTICE;
  const renewsAt = endsSoon ? await lookups.renewal?.(secret) : undefined;
  return {
    type: 'write',
    place: 'audit',
    kind: SECRET,
    metadata,
    actor,
    now,
    secret,
    gitops,
    author: policy.requirementsIn(metadata.namespace).length > 0 ? storedAuthorOf(secret, gitops?.keys) : undefined,
    protection,
    owners,
    renewsAt,
  };
}

/** A chart that has filled in one credential, and left another empty, may have no use for that one. */
function isLeftEmpty({ rule, variant }: Finding, { metadata, data }: Secret): boolean {
  if (rule !== malformedValue.id || variant !== 'empty' || !isOfChart(metadata)) return false;
  return [...data].some(([key, value]) => isCredential(key, Buffer.from(value, 'base64')));
}

/** Adds what only the stored Secret tells. */
export function withStoredFacts(findings: readonly Finding[], { secret, metadata }: SecretWrite): ReportedFinding[] {
  const by = deletedFirst(metadata);
  const withDanger = (finding: Finding): Finding =>
    by && triageOf(finding, 'deny') === 'refused' ? withRemark(finding, { type: 'deleted first', by }) : finding;
  return findings.map((finding) => ({
    ...withDanger(finding),
    isBesideCredential: isLeftEmpty(finding, secret),
    hook: by === undefined ? undefined : true,
    ...(finding.rule === 'legacy-token' && {
      lastUsed: lastUsedOn(secret),
      serviceAccount: metadata.annotations.get(TOKEN_ACCOUNT),
    }),
  }));
}
