import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../cluster/client.ts';
import { NAMESPACES } from '../cluster/namespaces.ts';
import { pathTo } from '../cluster/paths.ts';
import { listInstalled, type WebhookConfiguration } from '../cluster/webhook-configurations.ts';
import { parseLabelSelector, selects, selectsEverything } from '../kinds/label-selector.ts';
import { type Metadata, metadataSchema, type ObjectName } from '../kinds/metadata.ts';
import { NAMESPACE } from '../kinds/namespace.ts';
import { protectionOf } from '../kinds/protection.ts';
import { SECRET } from '../kinds/secret.ts';
import { parseAs } from '../kinds/shape.ts';
import { remarkOf } from '../policy/finding.ts';
import { judge } from '../policy/judge.ts';
import { standsInForInstalled } from '../policy/origin.ts';
import type { Allowed, DeletionRefusal, DeletionVerdict, Undecided } from '../report/deletion-verdict.ts';
import { protectedSecret } from '../rules/protected-secret.ts';
import { configMapOf } from '../survey/installed.ts';
import type { SurveyTarget } from '../survey/sweep.ts';
import { fieldsAt } from '../text/fields.ts';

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
  return { verdict: 'refused', exemptsSome: remarkOf(finding, 'entry undecided') !== undefined };
}

async function namespaceLabels(cluster: Cluster, namespace: string): Promise<Metadata['labels']> {
  const { body } = await cluster.call(pathTo(NAMESPACES, undefined, namespace));
  return parseAs(metadataSchema, fieldsAt(body, 'metadata'), NAMESPACE.name).labels;
}

/** Whether the API server asks an installation about a Secret at all. */
async function isSelected(cluster: Cluster, { webhooks }: WebhookConfiguration, metadata: Metadata): Promise<boolean> {
  for (const entry of webhooks) {
    if (!selects(parseLabelSelector(entry.objectSelector), metadata.labels)) return false;
    const selector = parseLabelSelector(entry.namespaceSelector);
    if (!selectsEverything(selector) && !selects(selector, await namespaceLabels(cluster, metadata.namespace)))
      return false;
  }
  return true;
}

/** A policy's refusal holds only if an installation that was built from that policy is asked. */
async function confirmed(
  refusal: DeletionRefusal,
  { cluster, policy }: SurveyTarget,
  configMap: ObjectName,
  metadata: Metadata,
): Promise<DeletionVerdict> {
  const installation = (await listInstalled(cluster)).find((one) => isDeepStrictEqual(configMapOf(one), configMap));
  if (!installation) return allowed('not installed');
  if (!(await isSelected(cluster, installation, metadata))) return allowed('not selected');
  const { annotations } = installation.metadata;
  if (annotations.get('secretgate/policy-sha256') !== policy.digest) return unknown('filter outdated');
  return { ...refusal, needsReplica: annotations.get('secretgate/deletion-policy') !== 'on' };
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
