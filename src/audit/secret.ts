import type { Lookups } from '../admission/subject.ts';
import { readOwners } from '../cluster/owners.ts';
import { lastGitopsWrite } from '../gitops/last-writer.ts';
import { parseAs } from '../objects/fields.ts';
import { protectionOf } from '../objects/protection.ts';
import { secretSchema, TOKEN_ACCOUNT } from '../objects/secret.ts';
import { judge } from '../policy/judge.ts';
import type { Policy } from '../policy/policy.ts';
import type { ReportedFinding } from '../report/report.ts';
import { lastUsedOn } from '../rules/legacy-token.ts';

const HOOKS = ['argocd.argoproj.io/hook', 'helm.sh/hook'];
const HOOK_NOTE = ' It is a hook, deleted and created again at each sync, so the next sync would lose it.';

/** Judges a stored Secret as if its last writer created it again. */
export async function auditSecret(
  item: unknown,
  policy: Policy,
  lookups: Lookups,
  now: number,
): Promise<ReportedFinding[]> {
  const secret = parseAs(secretSchema, item, 'Secret');
  const { metadata } = secret;
  const gitops = await lastGitopsWrite(secret, policy, lookups.decryption);
  const actor = { source: gitops?.source ?? '', app: gitops?.app ?? '' };
  const protection = protectionOf(metadata, policy.protects);
  const owners = protection && (await readOwners(lookups.owner, metadata.namespace, metadata.ownerReferences));
  const hook = HOOKS.some((annotation) => metadata.annotations.has(annotation)) || undefined;
  return judge(
    { type: 'write', place: 'audit', kind: 'Secret', metadata, actor, now, secret, gitops, protection, owners },
    policy,
  ).map((finding) => ({
    ...finding,
    cause: finding.cause + (hook && (finding.action === 'deny' || finding.wouldDeny) ? HOOK_NOTE : ''),
    hook,
    ...(finding.rule === 'legacy-token' && {
      lastUsed: lastUsedOn(secret),
      serviceAccount: metadata.annotations.get(TOKEN_ACCOUNT),
    }),
  }));
}
