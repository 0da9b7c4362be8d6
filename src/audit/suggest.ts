import { isObjectName } from '../kinds/metadata.ts';
import { enforcedActionOf, SEVERITY } from '../policy/finding.ts';
import type { AllowlistEntry } from '../policy/schema.ts';
import { RULES } from '../rules/index.ts';
import type { RuleSelector } from '../rules/rule.ts';
import type { ReportedFinding, Threshold } from '../scan/report.ts';
import { DAY, dayOf } from '../text/time.ts';
import { WITHHELD } from '../values/names.ts';

const SUGGESTED_LIFETIME = 90 * DAY;

function entryFor(finding: ReportedFinding, now: number): AllowlistEntry {
  const { rule, namespace, name, source, app, keys, serviceAccount = '' } = finding;
  const selectors: readonly RuleSelector[] = RULES.find(({ id }) => id === rule)?.selectors ?? [];
  const pin = (selector: RuleSelector, value: string | undefined): string[] | undefined =>
    value && selectors.includes(selector) ? [value] : undefined;
  return {
    rules: [rule],
    namespaces: namespace === '' ? undefined : [namespace],
    names: [name],
    sources: pin('sources', source),
    apps: pin('apps', app),
    serviceAccounts: pin('serviceAccounts', isObjectName(serviceAccount) ? serviceAccount : undefined),
    keys: keys && !keys.includes(WITHHELD) && selectors.includes('keys') ? [...keys] : undefined,
    reason: `In use on ${dayOf(now)}, before enforcement`,
    expires: dayOf(now + SUGGESTED_LIFETIME),
  };
}

/** One entry for each finding that fails the audit, or will once the policy is enforced, pinned to all that is known. */
export function suggestAllowlist(
  findings: readonly ReportedFinding[],
  threshold: Threshold,
  now: number,
): AllowlistEntry[] {
  return (
    findings
      .filter((finding) => SEVERITY[enforcedActionOf(finding)] >= SEVERITY[threshold])
      // An entry for this rule would let the garbage collector have the Secret.
      .filter(({ rule }) => rule !== 'protected-secret')
      .filter(({ name }) => name !== WITHHELD)
      .map((finding) => entryFor(finding, now))
  );
}
