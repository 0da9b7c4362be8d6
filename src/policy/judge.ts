import { TOKEN_ACCOUNT } from '../objects/secret.ts';
import { RULES } from '../rules/index.ts';
import type { Place, Rule, Violation } from '../rules/rule.ts';
import type { Subject } from '../rules/subject.ts';
import { printable } from '../text.ts';
import type { Lookup } from './allowlist.ts';
import type { Finding } from './finding.ts';
import type { Policy } from './policy.ts';
import type { Selector } from './schema.ts';

const FLAGS: Partial<Record<Selector, string>> = { namespaces: '--namespace', sources: '--source', apps: '--app' };

function nearMissNote(lookup: Lookup, place: Place): string {
  if (lookup.outcome === 'expired') return ` Its allowlist entry expired on ${lookup.expires}.`;
  if (lookup.outcome !== 'unknown') return '';
  const flags = lookup.selectors.map((selector) => FLAGS[selector]);
  const remedy = place === 'check' && flags.every(Boolean) ? `; pass ${flags.join(' and ')}` : '';
  return ` An allowlist entry could not be evaluated, as it selects on ${lookup.selectors.join(' and ')}${remedy}.`;
}

function run(
  rule: Rule,
  subject: Subject,
  reported: ReadonlySet<string>,
): (Violation & Pick<Finding, 'crash'>) | undefined {
  try {
    return rule.check(subject, reported);
  } catch (error) {
    return {
      cause: 'the rule failed to run, which is a bug in secretgate.',
      fix: 'Report it, and set the rule to warn meanwhile.',
      brief: 'could not be judged; see the secretgate log',
      atMost: subject.type === 'deletion' ? 'warn' : undefined,
      crash: { error },
    };
  }
}

function capped(action: Finding['action'], atMost: Violation['atMost']): Finding['action'] {
  return atMost === undefined || action === 'record' ? action : atMost;
}

function decide(
  rule: Rule,
  wanted: Finding['action'],
  violation: Violation & Pick<Finding, 'crash'>,
  subject: Subject,
  policy: Policy,
): Finding {
  const { kind, metadata, actor, place } = subject;
  const { namespace } = metadata;
  const name = metadata.name || metadata.generateName;
  const keys = violation.keys ?? [];
  const lookup = policy.allowlist(
    rule.id,
    {
      namespace: namespace === '' && kind !== 'ClusterRole' ? undefined : namespace,
      name,
      user: actor.user,
      groups: actor.groups,
      source: actor.source,
      app: actor.app,
      serviceAccount: metadata.annotations.get(TOKEN_ACCOUNT) ?? '',
      keys,
    },
    subject.now,
  );
  const allowlisted = lookup.outcome === 'allowed' ? printable(lookup.reason) : undefined;
  const action = allowlisted === undefined ? capped(wanted, violation.atMost) : 'record';
  const wouldDeny = action === 'deny' && policy.modeIn(namespace) === 'warn';
  return {
    rule: rule.id,
    action: wouldDeny ? 'warn' : action,
    kind,
    namespace,
    name,
    source: actor.source || undefined,
    app: actor.app || undefined,
    cause: violation.cause + nearMissNote(lookup, place),
    fix: violation.fix,
    brief: violation.brief,
    keys: violation.keys,
    path: violation.path,
    crash: violation.crash,
    wouldDeny,
    allowlisted,
  };
}

/** Runs the rules and applies the policy. The webhook, `check` and `audit` all get their verdicts here. */
export function judge(subject: Subject, policy: Policy, rules: readonly Rule[] = RULES): Finding[] {
  const findings: Finding[] = [];
  const reportedKeys = new Set<string>();
  for (const rule of rules) {
    const wanted = policy.actionOf(rule);
    if (wanted === 'ignore' || !rule.places.includes(subject.place)) continue;
    const violation = run(rule, subject, reportedKeys);
    if (!violation) continue;
    const finding = decide(rule, wanted, violation, subject, policy);
    if (finding.action !== 'record') for (const key of finding.keys ?? []) reportedKeys.add(key);
    findings.push(finding);
  }
  return findings;
}
