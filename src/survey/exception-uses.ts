import { isProduct } from '../inventory/origin.ts';
import { fullOriginOf } from '../inventory/users.ts';
import { SECRET_EXCEPTION, type SecretException } from '../kinds/secret-exception.ts';
import { standingOf } from '../policy/exceptions.ts';
import type { Finding } from '../policy/finding.ts';
import { judge } from '../policy/judge.ts';
import { RULES } from '../rules/index.ts';
import { groupBy } from '../text/groups.ts';
import { anyOf } from '../text/pattern.ts';
import type { Sweep } from './sweep.ts';

/** Whether an audit sees all that a rule could find about an object that is stored. Helm values in Git it does not. */
function isSeenByAudit(id: string): boolean {
  const rule = RULES.find((one) => one.id === id);
  if (!rule) return true;
  return rule.takes.includes('write') || (rule.places.includes('audit') && !rule.takes.includes('settings'));
}

/** The findings about the cluster's SecretExceptions, once all else has been judged. */
export function judgeExceptions({ policy, scan: { report, inventory }, now }: Sweep): Finding[] {
  if (!policy.gathered) return [];
  const used = new Set(report.allowlisted.map(({ namespace, exception = '' }) => `${namespace}/${exception}`));
  // A stored Secret does not always show how its manifest gave the values, unless it has none.
  const unmade = [...inventory.index.all()].filter(
    (secret) => !isProduct(fullOriginOf(inventory, secret)) || secret.origin.type === 'gitops',
  );
  const unmadeIn = groupBy(unmade, ({ namespace }) => namespace);

  function isUnused({ namespace, name, names, rules }: SecretException): boolean {
    if (report.incomplete || used.has(`${namespace}/${name}`) || !rules.every(isSeenByAudit)) return false;
    const isNamed = anyOf(names);
    return !unmadeIn.get(namespace)?.some((secret) => isNamed(secret.name));
  }

  return [...policy.gathered.counting.all(), ...policy.gathered.idle.all()].flatMap((exception) => {
    const { state } = standingOf(exception, policy.delegation, now);
    if (state !== 'Active' && state !== 'Expired') return [];
    const ifActive = isUnused(exception) ? 'unused' : 'in use';
    const metadata = { namespace: exception.namespace, name: exception.name, generateName: '' };
    const use = state === 'Expired' ? 'expired' : ifActive;
    return judge(
      { type: 'exception', place: 'audit', kind: SECRET_EXCEPTION, metadata, actor: {}, now, exception, use },
      policy,
    );
  });
}
