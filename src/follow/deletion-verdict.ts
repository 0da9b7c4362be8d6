import { digestBehind } from '../admission/deletion-policy.ts';
import { readDeletionPolicy, selectorsOf } from '../cluster/deletion-policies.ts';
import { selectorTest } from '../cluster/namespaces.ts';
import { reachOf } from '../cluster/webhook-configurations.ts';
import type { Metadata, ObjectName } from '../kinds/metadata.ts';
import { protectionOf } from '../kinds/protection.ts';
import { SECRET } from '../kinds/secret.ts';
import { remarkOf } from '../policy/finding.ts';
import { judge } from '../policy/judge.ts';
import { standsInForInstalled } from '../policy/origin.ts';
import type { Allowed, DeletionRefusal, DeletionVerdict, Undecided } from '../report/deletion-verdict.ts';
import { protectedSecret } from '../rules/protected-secret.ts';
import { installationOf } from '../survey/installed.ts';
import type { SurveyTarget } from '../survey/sweep.ts';

const allowed = (reason: Allowed): DeletionVerdict => ({ verdict: 'allowed', reason });
const unknown = (reason: Undecided): DeletionVerdict => ({ verdict: 'unknown', reason });

/** What a policy says to a person's deletion of a Secret. */
function verdictOfPolicy({ policy, now }: SurveyTarget, metadata: Metadata): DeletionVerdict {
  const protection = protectionOf(metadata, policy.protects);
  if (!protection) return allowed('not protected');
  if (metadata.deletionTimestamp !== '') return allowed('already deleting');
  const actor = { source: '', app: '' };
  const [finding] = judge(
    { type: 'deletion', place: 'admission', kind: SECRET, metadata, actor, now, by: 'client', protection },
    policy,
    [protectedSecret],
  );
  if (finding?.allowlisted !== undefined) return allowed('allowlisted');
  if (finding?.wouldDeny) return allowed('warn mode');
  if (finding?.action !== 'deny') return allowed('rule does not deny');
  return {
    verdict: 'refused',
    exemptsSome: remarkOf(finding, 'entry undecided') !== undefined,
    hasLapsedEntry: remarkOf(finding, 'entry expired') !== undefined,
  };
}

/** A policy's refusal holds only if a webhook or a deletion policy that was built from that policy is asked. */
async function confirmed(
  refusal: DeletionRefusal,
  { cluster, policy }: SurveyTarget,
  configMap: ObjectName,
  metadata: Metadata,
): Promise<DeletionVerdict> {
  const passes = selectorTest(cluster);
  const installation = await installationOf(cluster, configMap);
  if (installation && (await passes(reachOf(installation.webhooks), metadata))) {
    const { annotations } = installation.metadata;
    if (annotations.get('secretgate/policy-sha256') !== policy.digest) return unknown('filter outdated');
    return { ...refusal, needsReplica: annotations.get('secretgate/deletion-policy') !== 'on' };
  }
  const deletionPolicy = await readDeletionPolicy(cluster, configMap.name);
  if (!deletionPolicy) return allowed(installation ? 'not selected' : 'not installed');
  if (!(await passes(selectorsOf(deletionPolicy), metadata))) return allowed('not selected');
  if (digestBehind(deletionPolicy.spec.validations.at(-1)?.message) !== policy.digest)
    return unknown('filter outdated');
  // It has no clock, so an entry that has lapsed still exempts there.
  return refusal.hasLapsedEntry ? allowed('allowlisted') : { ...refusal, withoutWebhook: true };
}

/** Whether secretgate would refuse the deletion of a Secret. For a policy from a file: whether that policy would. */
export async function deletionVerdict(target: SurveyTarget, metadata: Metadata): Promise<DeletionVerdict> {
  const { origin } = target.policy;
  if (standsInForInstalled(origin)) return unknown('policy unreadable');
  if (origin.source === 'defaults') return allowed('not installed');
  const verdict = verdictOfPolicy(target, metadata);
  if (origin.source === 'file' || verdict.verdict !== 'refused') return verdict;
  return confirmed(verdict, target, origin.configMap, metadata).catch(() => unknown('installation unreadable'));
}
