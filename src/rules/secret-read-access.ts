import { isBootstrap, READ_VERBS, readsAllBy } from '../kinds/role.ts';
import { offlineRule } from './rule.ts';

export const secretReadAccess = offlineRule({
  id: 'secret-read-access',
  defaultAction: 'warn',
  places: ['check', 'audit'],
  takes: ['role'],
  selectors: [],
  summary: 'a role grants get, list or watch on Secrets without resourceNames',
  explanation: `list and watch return the values too, so each of the three verbs reads every Secret in reach. Wildcards count
only where they cover Secrets in the core group. Kubernetes' own roles pass.

Name the Secrets in resourceNames. "secretgate audit --who-can NS/NAME" shows who can read one.`,
  check({ rules, metadata, kind }) {
    if (isBootstrap(metadata)) return [];
    const granted = rules.map(readsAllBy);
    const first = granted.findIndex((verbs) => verbs.length > 0);
    if (first === -1) return [];
    const verbs = READ_VERBS.filter((verb) => granted.some((list) => list.includes(verb)));
    return [
      {
        path: ['rules', first],
        variant: `${kind.scope} ${verbs.join()}`,
        cause: `it grants ${verbs.join(', ')} on every Secret ${kind.scope === 'Namespaced' ? 'in its namespace' : 'wherever it is bound'}.`,
        fix: 'Name the Secrets in resourceNames, or add an allowlist entry.',
      },
    ];
  },
});
