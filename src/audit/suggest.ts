import { isObjectName } from '../kinds/metadata.ts';
import { enforcedActionOf, SEVERITY } from '../policy/finding.ts';
import type { AllowlistEntry } from '../policy/schema.ts';
import { gitopsStringData } from '../rules/gitops-string-data.ts';
import { RULES } from '../rules/index.ts';
import { plaintextInGit } from '../rules/plaintext-in-git.ts';
import { requiredOrigin } from '../rules/required-origin.ts';
import type { RuleSelector } from '../rules/rule.ts';
import type { ReportedFinding, Threshold } from '../scan/report.ts';
import { groupBy } from '../text/groups.ts';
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

/** What kustomize adds to a generated Secret's name: `-5f8g9h2k6m` */
const KUSTOMIZE_HASH = /-[245-9bcdfghkmt]{10}$/;

/** The rules under which `check` reports the manifest of a value that a GitOps source writes. */
const RULES_IN_CHECK = [gitopsStringData.id, plaintextInGit.id];

/**
 * A file names no source and no app, so an entry that pins them cannot match in `check`. Its twin does, and with
 * `paths` matches nothing in a cluster.
 */
function twinsOf(entries: readonly AllowlistEntry[]): AllowlistEntry[] {
  const pinned = entries.filter(({ sources, apps }) => sources ?? apps);
  const idOf = ({ rules, namespaces, names }: AllowlistEntry): string =>
    JSON.stringify([rules.includes(requiredOrigin.id), namespaces, names]);
  // One manifest's keys may be spread over the findings of several rules.
  return [...groupBy(pinned, idOf).values()].flatMap((same) => {
    const keys = same.every((entry) => entry.keys)
      ? [...new Set(same.flatMap((entry) => entry.keys ?? []))]
      : undefined;
    return same.slice(0, 1).map(({ rules, namespaces, names, reason, expires }) => ({
      rules: rules.includes(requiredOrigin.id) ? [requiredOrigin.id] : [...RULES_IN_CHECK],
      paths: ['*'],
      namespaces: namespaces && [...namespaces],
      names: names?.map((name) => name.replace(KUSTOMIZE_HASH, '-*')),
      keys,
      reason: `${reason}; the same for check`,
      expires,
    }));
  });
}

/** One entry for each finding that fails the audit, or will once the policy is enforced, pinned to all that is known. */
export function suggestAllowlist(
  findings: readonly ReportedFinding[],
  threshold: Threshold,
  now: number,
): AllowlistEntry[] {
  const entries = findings
    .filter((finding) => SEVERITY[enforcedActionOf(finding)] >= SEVERITY[threshold])
    // An entry for this rule would let the garbage collector have the Secret.
    .filter(({ rule }) => rule !== 'protected-secret')
    .filter(({ name }) => name !== WITHHELD)
    .map((finding) => entryFor(finding, now));
  return [...entries, ...twinsOf(entries)];
}
