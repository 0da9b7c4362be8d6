import { type Bound, type RbacName, readRbac } from '../access/bindings.ts';
import { makesOwnSecrets, operatorTest } from '../access/operators.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { fullOriginOf, keysOfReference } from '../inventory/users.ts';
import { ROLE_BINDING } from '../kinds/role-binding.ts';
import { ROLE } from '../kinds/role.ts';
import { enforcedActionOf, objectIdOf } from '../policy/finding.ts';
import { lastAppliedValues } from '../rules/last-applied-values.ts';
import { malformedValue } from '../rules/malformed-value.ts';
import { secretReadAccess } from '../rules/secret-read-access.ts';
import { secretSubPath } from '../rules/secret-sub-path.ts';
import { secretUnused } from '../rules/secret-unused.ts';
import type { Report, ReportedFinding } from '../scan/report.ts';
import type { Scan } from '../scan/scan.ts';
import { groupBy } from '../text/groups.ts';
import { WITHHELD } from '../values/names.ts';
import type { SurveyTarget } from './sweep.ts';

const idOfRbac = ({ kind, namespace = '', name }: RbacName): string => objectIdOf({ kind, namespace, name });

/** Marks the findings about roles that need no action. That takes all the bindings, so without them it marks none. */
async function markExpectedRoles({ findings }: Report, { cluster, namespace }: SurveyTarget): Promise<void> {
  if (!findings.some(({ rule }) => rule === secretReadAccess.id)) return;
  const { bound, notChecked, local, roles } = await readRbac(cluster, namespace ?? 'default');
  const lacksOwnBindings = notChecked.some(({ resource }) => resource === ROLE_BINDING.plural);
  const lacksAny = notChecked.length > 0 || local;
  if (namespace === undefined ? lacksAny : lacksOwnBindings) return;
  const isOperator = operatorTest(bound);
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
    const held = holders.get(idOfRbac(finding)) ?? [];
    const isHook = hooks.has(idOfRbac(finding));
    const needsIt = (one: Bound): boolean =>
      isOperator(one.subject) || makesOwnSecrets(one) || (isHook && one.subject.kind === 'ServiceAccount');
    if (held.every(needsIt))
      findings[index] = { ...finding, expected: held.length === 0 ? 'unbound role' : "controller's role" };
  }
}

function markExpectedValues({ findings }: Report): void {
  const fromGit = new Set(findings.filter(({ credentialKeys }) => credentialKeys).map(objectIdOf));
  for (const [index, finding] of findings.entries()) {
    if (finding.credentialKeys?.length === 0 && !finding.standInKeys?.length && enforcedActionOf(finding) === 'warn')
      findings[index] = { ...finding, expected: 'plain configuration' };
    if (finding.rule === lastAppliedValues.id && fromGit.has(objectIdOf(finding)))
      findings[index] = { ...finding, expected: 'copy of a reported value' };
  }
}

/** A checksum covers only what the same chart renders, and nothing that a tool rotates. */
function markExpectedMounts({ findings }: Report, inventory: Inventory): void {
  for (const [index, finding] of findings.entries()) {
    if (finding.rule !== secretSubPath.id || !inventory.referrer(finding.namespace, finding)?.hasChecksum) continue;
    const app = inventory.appOf(finding.object?.uid);
    const isOwn = (name: string): boolean => {
      const secret = inventory.secret({ namespace: finding.namespace, name });
      if (!secret || app === undefined || inventory.appOf(secret.uid) !== app) return false;
      return ['gitops', 'helm'].includes(fullOriginOf(inventory, secret).type);
    };
    if (finding.secrets.every(isOwn)) findings[index] = { ...finding, expected: 'restarted by checksum' };
  }
}

/** The passwords of what a program can do without, or reaches with none: `smtp-password`, `REDIS_PASSWORD` */
const OF_OPTIONAL_SERVICE = /smtp|mail|redis|ldap|proxy/i;

/** Why an empty password calls for no action, if it does not. It is shown again once something asks for it. */
function excuseOfEmpty(finding: ReportedFinding, inventory: Inventory, isUnused: boolean): ReportedFinding['expected'] {
  const { namespace, secrets, keys = [], isBesideCredential } = finding;
  const uses = secrets.flatMap((name) => inventory.usesOf({ namespace, name }));
  const read = uses.map(({ reference }) => keysOfReference(reference));
  const isAskedFor = keys.some((key) => read.some((named) => named?.includes(key)));
  const isReadWhole = read.includes(undefined);
  const mayBeNeeded = isAskedFor || (isReadWhole && !keys.every((key) => OF_OPTIONAL_SERVICE.test(key)));
  if (isBesideCredential && !mayBeNeeded) return 'left empty by a chart';
  // A chart often renders the password of a feature that is turned off.
  const isPassedOver = read.length > 0 && !isAskedFor && !isReadWhole;
  return finding.name !== WITHHELD && (isUnused || isPassedOver) ? 'empty and unused' : undefined;
}

function markEmptyPasswords({ findings }: Report, inventory: Inventory): void {
  const unused = new Set(findings.filter(({ rule }) => rule === secretUnused.id).map(objectIdOf));
  for (const [index, finding] of findings.entries())
    if (finding.rule === malformedValue.id && finding.variant === 'empty')
      findings[index] = { ...finding, expected: excuseOfEmpty(finding, inventory, unused.has(objectIdOf(finding))) };
}

/** Marks the findings that call for no action of their own. */
export async function markExpected({
  report,
  inventory,
  target,
}: Pick<Scan, 'report' | 'inventory'> & { readonly target: SurveyTarget }): Promise<void> {
  markExpectedMounts(report, inventory);
  markEmptyPasswords(report, inventory);
  markExpectedValues(report);
  await markExpectedRoles(report, target);
}
