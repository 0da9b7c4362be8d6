import type { Requirement } from '../inventory/requirements.ts';
import { SECRET, TOKEN_ACCOUNT } from '../kinds/secret.ts';
import { RULES } from '../rules/index.ts';
import type { Rule, Violation } from '../rules/rule.ts';
import type { Place, Subject } from '../rules/subject.ts';
import { clip, printable } from '../text/words.ts';
import { showName } from '../values/names.ts';
import type { AllowlistMatch, Candidate } from './allowlist.ts';
import { type Enforcement, withChoice } from './enforcement.ts';
import { type Claim, exceptionFor, isDelegated } from './exceptions.ts';
import { enforcedActionOf, type Finding, type Remark, SEVERITY } from './finding.ts';
import { asSeenAt, type Ruling, rulingsAt } from './levels.ts';
import type { Policy } from './policy.ts';
import { PLAIN_CONFIGURATION } from './preset-names.ts';
import type { Mode } from './schema.ts';

/** An allowlist entry that nearly matched is worth a remark. */
function nearMissOf(match: AllowlistMatch, place: Place): Remark[] {
  if (match.outcome === 'expired') return [{ type: 'entry expired', expires: match.expires }];
  return match.outcome === 'unknown' ? [{ type: 'entry undecided', selectors: match.selectors, place }] : [];
}

type Found = Violation & Pick<Finding, 'brief' | 'crash'>;

function applies({ places, takes, needs = [] }: Rule, subject: Subject): boolean {
  if (!takes.includes(subject.type) || !places.includes(subject.place)) return false;
  return !('inventory' in subject) || needs.every((kind) => subject.inventory.isComplete(kind));
}

function violationsOf(rule: Rule, subject: Subject, requirements: readonly Requirement[]): Found[] {
  try {
    return rule.check(subject, requirements);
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

function presetReason({ credentialKeys }: Violation, { passesConfiguration }: Policy): string | undefined {
  return passesConfiguration && credentialKeys?.length === 0 ? `preset ${PLAIN_CONFIGURATION}` : undefined;
}

function matchOf({ rule, violation }: Charge, subject: Subject, { name, keys }: Claim, policy: Policy): AllowlistMatch {
  const {
    kind,
    metadata: { namespace },
    actor,
  } = subject;
  const candidate: Candidate = {
    namespace: namespace === '' && kind.scope === 'Namespaced' ? undefined : namespace,
    name,
    user: actor.user,
    groups: actor.groups,
    source: actor.source,
    app: actor.app,
    builtName: violation.madeSecret ?? subject.builtName,
    file: subject.file,
    serviceAccount: subject.type === 'write' ? (subject.metadata.annotations.get(TOKEN_ACCOUNT) ?? '') : '',
    keys,
  };
  return policy.allowlist(rule.id, candidate, subject.now);
}

/** The reason for which a violation passes, or else remarks on what nearly let it. */
function excuseOf(
  charge: Charge,
  subject: Subject,
  claim: Claim,
  policy: Policy,
): { reason?: string; exception?: string; remarks?: Remark[] } {
  const { violation, byStrict } = charge;
  const match = matchOf(charge, subject, claim, policy);
  const allowed = match.outcome === 'allowed' ? printable(match.reason) : presetReason(violation, policy);
  if (allowed !== undefined) return { reason: allowed };
  const { reason, name, ineffective } = exceptionFor(claim, policy, subject.now);
  if (reason !== undefined) return { reason, exception: name };
  const remarks = nearMissOf(match, subject.place);
  if (byStrict) remarks.unshift({ type: 'strict' });
  if (ineffective) remarks.push({ type: 'exception without effect', ...ineffective });
  return { remarks };
}

function offerIn({ delegation }: Policy, { rule, namespace }: Claim): Finding['offer'] {
  return isDelegated(delegation, rule, namespace) ? { maxDays: delegation.maxDays } : undefined;
}

/** A rule's violation, with what the policy wants for it in its namespace. */
interface Charge extends Ruling {
  readonly rule: Rule;
  readonly violation: Found;
  readonly mode: Mode;
}

function decide(charge: Charge, subject: Subject, policy: Policy): Finding {
  const { rule, violation, wanted, mode } = charge;
  const { kind, metadata, actor, place } = subject;
  const { namespace } = metadata;
  const name = metadata.name || metadata.generateName;
  const claim = { rule: rule.id, namespace, name, keys: violation.keys ?? [] };
  const { reason: allowlisted, exception, remarks } = excuseOf(charge, subject, claim, policy);
  const action = allowlisted === undefined ? capped(wanted, violation.atMost) : 'record';
  const wouldDeny = action === 'deny' && mode === 'warn';
  return {
    rule: rule.id,
    action: wouldDeny ? 'warn' : action,
    kind: kind.name,
    namespace: showName(namespace),
    name: (kind.showName ?? showName)(name),
    source: actor.source || undefined,
    app: actor.app || undefined,
    secrets: violation.secrets ?? (kind === SECRET ? [clip(name)] : []),
    variant: violation.variant,
    atAdmission: rule.places.includes('admission') && !violation.offlineOnly,
    cause: violation.cause,
    fix: violation.fix,
    generalFix: violation.generalFix,
    remarks,
    offer: action === 'deny' ? offerIn(policy, claim) : undefined,
    object: place === 'audit' ? { apiVersion: kind.apiVersions[0], uid: metadata.uid ?? '' } : undefined,
    brief: violation.brief,
    keys: violation.keys,
    absent: violation.absent,
    credentialKeys: violation.credentialKeys,
    standInKeys: violation.standInKeys,
    path: violation.path,
    lineInText: violation.lineInText,
    nthInText: violation.nthInText,
    settings: violation.settings,
    crash: violation.crash,
    wouldDeny,
    allowlisted,
    exception,
  };
}

interface Judged {
  readonly charge: Charge;
  readonly finding: Finding;
}

const severityOf = (finding: Finding): number => SEVERITY[enforcedActionOf(finding)];

/** Given a rule, the keys that stronger rules have reported with at least this severity. Undefined if they have reported nothing. */
type Reported = (rule: Rule, severity: number) => ReadonlySet<string> | undefined;

function reportedIn(all: readonly Judged[]): Reported {
  const reported = new Map<string, Set<string>>();
  function add(id: string, finding: Finding): void {
    for (let severity = severityOf(finding); severity >= 0; severity--) {
      const keys = reported.get(`${id} ${severity}`) ?? new Set();
      for (const key of finding.keys ?? []) keys.add(key);
      reported.set(`${id} ${severity}`, keys);
    }
  }
  // What is only recorded hides nothing.
  for (const { charge, finding } of all)
    if (finding.action !== 'record') for (const { id } of charge.rule.overrides ?? []) add(id, finding);
  return ({ id }, severity) => (reported.size === 0 ? undefined : reported.get(`${id} ${severity}`));
}

/** What is left of a finding once the rules that override its rule have spoken. */
function remainderOf({ charge, finding }: Judged, reportedBy: Reported, subject: Subject, policy: Policy): Finding[] {
  const { rule, violation } = charge;
  const overriding = reportedBy(rule, severityOf(finding));
  if (!overriding || violation.crash) return [finding];
  const rest = violation.narrowTo?.(violation.keys?.filter((key) => !overriding.has(key)) ?? []) ?? [];
  return rest.map((narrower) => decide({ ...charge, violation: narrower }, subject, policy));
}

/** Leaves out the keys that the preset plain-configuration passes. With `eachKey`, gives one violation for each of the rest. */
function narrowed(violation: Found, { passesConfiguration }: Policy, eachKey: boolean): Found[] {
  const { keys = [], credentialKeys = [], narrowTo } = violation;
  const flagged = passesConfiguration && credentialKeys.length > 0 ? credentialKeys : keys;
  if (!narrowTo || (!eachKey && flagged.length === keys.length)) return [violation];
  return eachKey ? flagged.flatMap((key) => narrowTo([key])) : narrowTo(flagged);
}

function rulingsOf(rule: Rule, violation: Found, { level, rules }: Enforcement, place: Place): Ruling[] {
  const named = rules[rule.id];
  if (named === undefined) return rulingsAt(violation.crash ? 'baseline' : level, rule, violation, place);
  return named === 'ignore' ? [] : [{ violation, wanted: named }];
}

/**
 * Runs the rules and applies the policy. The webhook, `check` and `audit` all get their verdicts here. With `eachKey`,
 * no finding is about more than one key.
 */
export function judge(subject: Subject, policy: Policy, rules: readonly Rule[] = RULES, eachKey = false): Finding[] {
  const { namespace } = subject.metadata;
  const written = policy.writtenFor(namespace);
  const labelled = withChoice(written, policy.labelsOf(namespace));
  const requirements = policy.requirementsIn(namespace);
  const all: Judged[] = [];
  for (const rule of rules) {
    if (!applies(rule, subject) || written.rules[rule.id] === 'ignore') continue;
    const enforcement = rule.ignoresLabels ? written : labelled;
    for (const found of violationsOf(rule, subject, requirements)) {
      const rulings = narrowed(asSeenAt(enforcement.level, found), policy, eachKey).flatMap((one) =>
        rulingsOf(rule, one, enforcement, subject.place),
      );
      for (const { violation, wanted, byStrict } of rulings) {
        const charge = { rule, violation, wanted, byStrict, mode: enforcement.mode };
        all.push({ charge, finding: decide(charge, subject, policy) });
      }
    }
  }
  if (all.length < 2) return all.map(({ finding }) => finding);
  const reportedBy = reportedIn(all);
  return all.flatMap((judged) => remainderOf(judged, reportedBy, subject, policy));
}
