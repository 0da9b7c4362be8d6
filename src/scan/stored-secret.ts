import { type Lookups, withDecryption } from '../cluster/lookups.ts';
import { readOwners } from '../cluster/owners.ts';
import { lastGitopsWrite } from '../gitops/last-writer.ts';
import { protectionOf } from '../kinds/protection.ts';
import { soonestExpiryOf } from '../kinds/secret-certificates.ts';
import { SECRET, secretSchema, TOKEN_ACCOUNT } from '../kinds/secret.ts';
import { judge } from '../policy/judge.ts';
import type { Policy } from '../policy/policy.ts';
import type { ReportedFinding } from '../report/report.ts';
import { lastUsedOn } from '../rules/legacy-token.ts';
import type { SecretWrite } from '../rules/subject.ts';
import { EXPIRY_NOTICE } from '../rules/tls-expiring.ts';
import { parseAs } from '../text/fields.ts';

const HOOKS = ['argocd.argoproj.io/hook', 'helm.sh/hook'];
const HOOK_NOTE = ' It is a hook, deleted and created again at each sync, so the next sync would lose it.';

/** A stored Secret, as if its last writer created it again. */
export async function storedSecretSubject(
  item: unknown,
  policy: Policy,
  lookups: Lookups,
  now: number,
): Promise<SecretWrite> {
  const secret = parseAs(secretSchema, item, 'Secret');
  const { metadata } = secret;
  const gitops = await withDecryption(lastGitopsWrite(secret, policy.sourceOf), lookups);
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
    protection,
    owners,
    renewsAt,
  };
}

export function storedSecretFindings(subject: SecretWrite, policy: Policy): ReportedFinding[] {
  const { secret, metadata } = subject;
  const hook = HOOKS.some((annotation) => metadata.annotations.has(annotation)) || undefined;
  return judge(subject, policy).map((finding) => ({
    ...finding,
    cause: finding.cause + (hook && (finding.action === 'deny' || finding.wouldDeny) ? HOOK_NOTE : ''),
    hook,
    ...(finding.rule === 'legacy-token' && {
      lastUsed: lastUsedOn(secret),
      serviceAccount: metadata.annotations.get(TOKEN_ACCOUNT),
    }),
  }));
}
