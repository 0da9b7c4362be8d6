import { TOKEN_ACCOUNT } from '../kinds/secret.ts';
import { RULES } from '../rules/index.ts';
import type { Rule, Violation } from '../rules/rule.ts';
import type { Place, Subject } from '../rules/subject.ts';
import { showName } from '../text/names.ts';
import { printable } from '../text/words.ts';
import type { AllowlistMatch } from './allowlist.ts';
import { type Finding, SEVERITY } from './finding.ts';
import type { Policy } from './policy.ts';
import type { Selector } from './schema.ts';

const FLAGS: Partial<Record<Selector, string>> = { namespaces: '--namespace', sources: '--source', apps: '--app' };

function nearMissNote(match: AllowlistMatch, place: Place): string {
  if (match.outcome === 'expired') return ` Its allowlist entry expired on ${match.expires}.`;
  if (match.outcome !== 'unknown') return '';
  const flags = match.selectors.map((selector) => FLAGS[selector]);
  const remedy = place === 'check' && flags.every(Boolean) ? `; pass ${flags.join(' and ')}` : '';
  return ` An allowlist entry could not be evaluated, as it selects on ${match.selectors.join(' and ')}${remedy}.`;
}

type Found = Violation & Pick<Finding, 'brief' | 'crash'>;

function applies({ places, takes, needs = [] }: Rule, subject: Subject): boolean {
  if (!takes.includes(subject.type) || !places.includes(subject.place)) return false;
  return !('inventory' in subject) || needs.every((kind) => subject.inventory.isComplete(kind));
}

function violationsOf(rule: Rule, subject: Subject): Found[] {
  try {
    return rule.check(subject);
  } catch (error) {
    return [
      {
        cause: 'the rule failed to run, which is a bug in secretgate.',
        fix: 'Report it, and set the rule to warn meanwhile.',
        brief: 'could not be judged; see the secretgate log',
        atMost: subject.type === 'deletion' ? 'warn' : undefined,
        crash: { error },
      },
    ];
  }
}

function capped(action: Finding['action'], atMost: Violation['atMost']): Finding['action'] {
  return atMost === undefined || action === 'record' ? action : atMost;
}

function decide(rule: Rule, wanted: Finding['action'], violation: Found, subject: Subject, policy: Policy): Finding {
  const { kind, metadata, actor, place } = subject;
  const { namespace } = metadata;
  const name = metadata.name || metadata.generateName;
  const keys = violation.keys ?? [];
  const match = policy.allowlist(
    rule.id,
    {
      namespace: namespace === '' && kind.scope === 'Namespaced' ? undefined : namespace,
      name,
      user: actor.user,
      groups: actor.groups,
      source: actor.source,
      app: actor.app,
      serviceAccount: subject.type === 'write' ? (subject.metadata.annotations.get(TOKEN_ACCOUNT) ?? '') : '',
      keys,
    },
    subject.now,
  );
  const allowlisted = match.outcome === 'allowed' ? printable(match.reason) : undefined;
  const action = allowlisted === undefined ? capped(wanted, violation.atMost) : 'record';
  const wouldDeny = action === 'deny' && policy.modeIn(namespace) === 'warn';
  return {
    rule: rule.id,
    action: wouldDeny ? 'warn' : action,
    kind: kind.name,
    namespace: showName(namespace),
    name: (kind.showName ?? showName)(name),
    source: actor.source || undefined,
    app: actor.app || undefined,
    cause: violation.cause + nearMissNote(match, place),
    fix: violation.fix,
    brief: violation.brief,
    keys: violation.keys,
    path: violation.path,
    crash: violation.crash,
    wouldDeny,
    allowlisted,
  };
}

interface Judged {
  readonly rule: Rule;
  readonly wanted: Finding['action'];
  readonly violation: Found;
  readonly finding: Finding;
}

const severityOf = ({ action, wouldDeny }: Finding): number => SEVERITY[wouldDeny ? 'deny' : action];

/** What is left of a finding once the rules that override its rule have spoken. One that is only recorded hides nothing. */
function remainderOf(
  { rule, wanted, violation, finding }: Judged,
  all: readonly Judged[],
  subject: Subject,
  policy: Policy,
): Finding[] {
  const stronger = all
    .filter((other) => other.rule.overrides?.includes(rule))
    .map((other) => other.finding)
    .filter((other) => other.action !== 'record' && severityOf(other) >= severityOf(finding));
  if (stronger.length === 0 || violation.crash) return [finding];
  const reported = new Set(stronger.flatMap(({ keys = [] }) => keys));
  const rest = violation.narrowTo?.(violation.keys?.filter((key) => !reported.has(key)) ?? []) ?? [];
  return rest.map((narrower) => decide(rule, wanted, narrower, subject, policy));
}

/** Runs the rules and applies the policy. The webhook, `check` and `audit` all get their verdicts here. */
export function judge(subject: Subject, policy: Policy, rules: readonly Rule[] = RULES): Finding[] {
  const all: Judged[] = [];
  for (const rule of rules) {
    const wanted = applies(rule, subject) ? policy.actionOf(rule) : 'ignore';
    if (wanted === 'ignore') continue;
    for (const violation of violationsOf(rule, subject))
      all.push({ rule, wanted, violation, finding: decide(rule, wanted, violation, subject, policy) });
  }
  return all.flatMap((judged) => remainderOf(judged, all, subject, policy));
}
