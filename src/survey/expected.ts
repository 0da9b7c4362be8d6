import { type Bound, type RbacName, readRbac } from '../access/bindings.ts';
import { ROLE_BINDING } from '../kinds/role-binding.ts';
import { type PolicyRule, ROLE } from '../kinds/role.ts';
import { enforcedActionOf, objectIdOf } from '../policy/finding.ts';
import { lastAppliedValues } from '../rules/last-applied-values.ts';
import { secretReadAccess } from '../rules/secret-read-access.ts';
import type { Report } from '../scan/report.ts';
import { groupBy } from '../text/groups.ts';
import { WITHHELD } from '../values/names.ts';
import type { SurveyTarget } from './sweep.ts';

/** Parts of the account names of controllers that hold no lease and write no status. */
const KNOWN_CONTROLLERS = [
  'reloader',
  'reflector',
  'replicator',
  'kube-state-metrics',
  'traefik',
  'external-secrets',
  'sealed-secrets',
  'cert-manager',
  'argocd',
  'velero',
  'kyverno',
];

/** Only a controller elects a leader or writes other objects' status. */
function isControllersRule(rule: PolicyRule): boolean {
  const writes = rule.verbs.some((verb) => ['update', 'patch', '*'].includes(verb));
  return writes && rule.resources.some((resource) => resource === 'leases' || resource.endsWith('/status'));
}

const idOfRbac = ({ kind, namespace = '', name }: RbacName): string => objectIdOf({ kind, namespace, name });

function isController({ subject, rules }: Bound): boolean {
  if (subject.kind !== 'ServiceAccount') return false;
  return KNOWN_CONTROLLERS.some((name) => subject.name.includes(name)) || rules.some(isControllersRule);
}

/** Marks the findings about roles that need no action. That takes all the bindings, so without them it marks none. */
async function markExpectedRoles({ findings }: Report, { cluster, namespace }: SurveyTarget): Promise<void> {
  if (!findings.some(({ rule }) => rule === secretReadAccess.id)) return;
  const { bound, notChecked, local, roles } = await readRbac(cluster, namespace ?? 'default');
  const lacksOwnBindings = notChecked.some(({ resource }) => resource === ROLE_BINDING.plural);
  const lacksAny = notChecked.length > 0 || local;
  if (namespace === undefined ? lacksAny : lacksOwnBindings) return;
  const controllers = new Set(bound.filter(isController).map(({ subject }) => idOfRbac(subject)));
  const holders = groupBy(bound, ({ role, binding }) =>
    idOfRbac({ ...role, namespace: role.kind === ROLE.name ? binding.namespace : '' }),
  );
  // Whoever may view then reads Secrets, with no binding to this role.
  const widensView = new Set(roles.filter((role) => role.widensView).map(idOfRbac));
  // A chart's hook reads the Secret that it is about to make.
  const hooks = new Set(roles.filter((role) => role.isHook).map(idOfRbac));
  for (const [index, finding] of findings.entries()) {
    if (finding.rule !== secretReadAccess.id || widensView.has(idOfRbac(finding)) || finding.name === WITHHELD)
      continue;
    const subjects = (holders.get(idOfRbac(finding)) ?? []).map(({ subject }) => subject);
    const isHook = hooks.has(idOfRbac(finding));
    const needsIt = (subject: RbacName): boolean =>
      controllers.has(idOfRbac(subject)) || (isHook && subject.kind === 'ServiceAccount');
    if (subjects.every(needsIt))
      findings[index] = { ...finding, expected: subjects.length === 0 ? 'unbound role' : "controller's role" };
  }
}

function markExpectedValues({ findings }: Report): void {
  const fromGit = new Set(findings.filter(({ credentialKeys }) => credentialKeys).map(objectIdOf));
  for (const [index, finding] of findings.entries()) {
    if (finding.credentialKeys?.length === 0 && enforcedActionOf(finding) === 'warn')
      findings[index] = { ...finding, expected: 'plain configuration' };
    if (finding.rule === lastAppliedValues.id && fromGit.has(objectIdOf(finding)))
      findings[index] = { ...finding, expected: 'copy of a reported value' };
  }
}

/** Marks the findings that call for no action of their own. */
export async function markExpected(report: Report, target: SurveyTarget): Promise<void> {
  markExpectedValues(report);
  await markExpectedRoles(report, target);
}
