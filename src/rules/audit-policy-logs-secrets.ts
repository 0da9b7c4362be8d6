import type { AuditRule } from '../kinds/audit-policy.ts';
import { groupBy } from '../text/groups.ts';
import { offlineRule } from './rule.ts';

const WRITES = ['create', 'update', 'patch'];

/** With these verbs only the response holds a value, and the request does not. */
const READS = ['get', 'list', 'watch', 'delete', 'deletecollection'];

const SENSITIVE = [
  { group: '', resource: 'secrets', verbs: [...WRITES, ...READS] },
  { group: '', resource: 'serviceaccounts/token', verbs: ['create'] },
  { group: 'authentication.k8s.io', resource: 'tokenreviews', verbs: ['create'] },
];

type Listed = AuditRule['resources'][number];

function covers({ group, resources }: Listed, wanted: (typeof SENSITIVE)[number]): boolean {
  const [parent = '', sub] = wanted.resource.split('/');
  const names = ['*', wanted.resource, `${parent}/*`, ...(sub === undefined ? [] : [`*/${sub}`])];
  return (
    (group === wanted.group || group === '*') &&
    (resources.length === 0 || resources.some((name) => names.includes(name)))
  );
}

/** The first rule that logs a body for some request. A rule for some users, namespaces or names lets the others go on. */
function loggingRule(
  rules: readonly AuditRule[],
  wanted: (typeof SENSITIVE)[number],
  verb: string,
): number | undefined {
  const decided = new Set<string>();
  for (const [index, { level, verbs, users, userGroups, namespaces, nonResourceURLs, resources }] of rules.entries()) {
    const listed = resources.filter((entry) => covers(entry, wanted));
    if (
      nonResourceURLs.length > 0 ||
      (verbs.length > 0 && !verbs.includes(verb)) ||
      (resources.length > 0 && listed.length === 0)
    )
      continue;
    const names = listed.some(({ resourceNames }) => resourceNames.length === 0)
      ? []
      : listed.flatMap(({ resourceNames }) => resourceNames);
    const limits = [users, userGroups, namespaces, names];
    const logs = level === 'RequestResponse' || (level === 'Request' && WRITES.includes(verb));
    if (logs && !decided.has(JSON.stringify(limits))) return index;
    if (limits.flat().length === 0) break;
    decided.add(JSON.stringify(limits));
  }
  return undefined;
}

export const auditPolicyLogsSecrets = offlineRule({
  id: 'audit-policy-logs-secrets',
  defaultAction: 'warn',
  places: ['check'],
  takes: ['audit-policy'],
  selectors: [],
  summary: "an API server's audit Policy logs the bodies of Secrets or tokens",
  explanation: `At the level Request the audit log has every Secret that is written, and at RequestResponse also every one
that is read. The same goes for TokenReviews and the tokens of service accounts. The first rule that matches decides.
Put a rule with level: Metadata for secrets, serviceaccounts/token and tokenreviews above all others.`,
  check({ rules }) {
    const logged = SENSITIVE.flatMap((wanted) =>
      wanted.verbs.map((verb) => ({ resource: wanted.resource, verb, index: loggingRule(rules, wanted, verb) })),
    );
    return [...groupBy(logged, ({ index }) => index)].flatMap(([index, same]) =>
      index === undefined
        ? []
        : {
            path: ['rules', index],
            variant: same.map(({ verb, resource }) => `${verb} ${resource}`).join(),
            cause: `rule ${index + 1} writes the bodies of ${[...new Set(same.map(({ resource }) => resource))].join(' and ')} to the audit log.`,
            fix: 'Put a rule with level: Metadata for them above it, and rotate what the log already holds.',
          },
    );
  },
});
