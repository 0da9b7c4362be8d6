import { readRbac } from '../access/bindings.ts';
import { titleOfRbac } from '../access/readers.ts';
import { ROLE_BINDING } from '../kinds/role-binding.ts';
import { type PolicyRule, ROLE } from '../kinds/role.ts';
import { objectOf } from '../report/wording.ts';
import { lastAppliedValues } from '../rules/last-applied-values.ts';
import { secretReadAccess } from '../rules/secret-read-access.ts';
import type { Report } from '../scan/report.ts';
import type { Surveyed } from '../survey/survey.ts';
import { groupBy } from '../text/groups.ts';
import { WITHHELD } from '../values/names.ts';

/** Controllers that hold no lease and write no status. */
const KNOWN_CONTROLLERS =
  /reloader|reflector|replicator|kube-state-metrics|traefik|external-secrets|sealed-secrets|cert-manager|argocd|velero|kyverno/;

/** Only a controller elects a leader or writes other objects' status. */
function isControllersRule(rule: PolicyRule): boolean {
  const writes = rule.verbs.some((verb) => /^(?:update|patch|\*)$/.test(verb));
  return writes && rule.resources.some((resource) => resource === 'leases' || resource.endsWith('/status'));
}

/** Says which findings about roles need no action. Without all the bindings, none is known to. */
async function markExpectedRoles({ findings }: Report, { cluster, namespace }: Surveyed): Promise<void> {
  if (!findings.some(({ rule }) => rule === secretReadAccess.id)) return;
  const { bound, notChecked, local, roles } = await readRbac(cluster, namespace ?? 'default');
  if (
    notChecked.some(({ resource }) => resource === ROLE_BINDING.plural || namespace === undefined) ||
    (local && namespace === undefined)
  )
    return;
  const controllers = new Set(
    bound
      .filter(
        ({ subject, rules }) =>
          subject.kind === 'ServiceAccount' && (KNOWN_CONTROLLERS.test(subject.name) || rules.some(isControllersRule)),
      )
      .map(({ subject }) => titleOfRbac(subject)),
  );
  const holders = groupBy(bound, ({ role, binding }) =>
    titleOfRbac({ ...role, namespace: role.kind === ROLE.name ? binding.namespace : '' }),
  );
  // Whoever may view then reads Secrets, with no binding to this role.
  const widensView = new Set(roles.filter((role) => role.widensView).map(titleOfRbac));
  // A chart's hook reads the Secret that it is about to make.
  const hooks = new Set(roles.filter((role) => role.isHook).map(titleOfRbac));
  for (const [index, finding] of findings.entries()) {
    if (finding.rule !== secretReadAccess.id || widensView.has(titleOfRbac(finding)) || finding.name === WITHHELD)
      continue;
    const subjects = (holders.get(titleOfRbac(finding)) ?? []).map(({ subject }) => titleOfRbac(subject));
    if (
      subjects.every(
        (subject) =>
          controllers.has(subject) || (hooks.has(titleOfRbac(finding)) && subject.startsWith('ServiceAccount ')),
      )
    )
      findings[index] = {
        ...finding,
        expected:
          subjects.length === 0 ? 'roles that nobody is bound to' : 'roles of controllers whose job is to read Secrets',
      };
  }
}

function markExpectedValues({ findings }: Report): void {
  const fromGit = new Set(findings.filter(({ credentialKeys }) => credentialKeys).map(objectOf));
  for (const [index, finding] of findings.entries()) {
    if (finding.credentialKeys?.length === 0 && finding.action === 'warn' && !finding.wouldDeny)
      findings[index] = { ...finding, expected: 'Secrets from Git in which nothing looks like a credential' };
    if (finding.rule === lastAppliedValues.id && fromGit.has(objectOf(finding)))
      findings[index] = { ...finding, expected: 'last-applied copies of values that are reported as coming from Git' };
  }
}

/** Marks the findings that call for no action of their own. */
export async function markExpected(report: Report, of: Surveyed): Promise<void> {
  markExpectedValues(report);
  await markExpectedRoles(report, of);
}
