import { LONG_RUNNING } from '../kinds/index.ts';
import { groupOf } from '../kinds/metadata.ts';
import { CLUSTER_ROLE_BINDING, ROLE_BINDING } from '../kinds/role-binding.ts';
import { CLUSTER_ROLE, grants, type PolicyRule, READ_VERBS, ROLE } from '../kinds/role.ts';
import { SECRET } from '../kinds/secret.ts';
import type { RbacName } from './bindings.ts';
import type { Way } from './way.ts';

const WORKLOADS: readonly (readonly [group: string, plural: string])[] = [
  ...LONG_RUNNING.map(({ apiVersions: [version], plural }) => [groupOf(version), plural] as const),
  ['batch', 'jobs'],
  ['batch', 'cronjobs'],
];

const RBAC_GROUP = 'rbac.authorization.k8s.io';
const EDITS = ['update', 'patch'];

/** A stream over WebSocket is authorized as a get. */
const STREAMS = ['create', 'get'];

/** Besides the three reads: an empty patch, and a dry run of either deletion, answer with the whole Secret. */
const RETURNS_VALUES = [...READ_VERBS, 'patch', 'delete', 'deletecollection'];

export const ANY_NAME = Symbol('any name');

/** Whether some rule grants one of the verbs. Without a name, that is on all objects; with `ANY_NAME`, on at least one. */
export function allows(
  rules: readonly PolicyRule[],
  verbs: readonly string[],
  group: string,
  resource: string,
  name?: string | typeof ANY_NAME,
): boolean {
  const covers = ({ resourceNames }: PolicyRule): boolean =>
    resourceNames.length === 0 || name === ANY_NAME || (name !== undefined && resourceNames.includes(name));
  return rules.some((rule) => covers(rule) && verbs.some((verb) => grants(rule, verb, group, resource)));
}

/** A list or watch that is limited by name works with a field selector. A `deletecollection` has no name. */
export function directWays(rules: readonly PolicyRule[], name: string): Way[] {
  return RETURNS_VALUES.filter((verb) =>
    allows(rules, [verb], '', SECRET.plural, verb === 'deletecollection' ? undefined : name),
  ).map((verb) => ({ type: 'direct', verb }));
}

/** `way`, if the rules grant one of the verbs on all objects of a resource or on some. */
function wayOn(
  rules: readonly PolicyRule[],
  verbs: readonly string[],
  [group, resource]: readonly [string, string],
  way: Extract<Way, { named?: boolean }>,
): Way[] {
  if (allows(rules, verbs, group, resource)) return [way];
  return allows(rules, verbs, group, resource, ANY_NAME) ? [{ ...way, named: true }] : [];
}

/** The ways to run something in a namespace, where it can mount any Secret and act as any service account. */
export function waysToRun(rules: readonly PolicyRule[]): Way[] {
  const creatable = WORKLOADS.filter(([group, plural]) => allows(rules, ['create'], group, plural));
  // A Job's template cannot be changed.
  const editable = WORKLOADS.filter(([, plural]) => plural !== 'jobs');
  return [
    ...creatable.map(([, plural]): Way => ({ type: 'create', workloads: plural })),
    ...editable.flatMap(([group, plural]) => wayOn(rules, EDITS, [group, plural], { type: 'edit', workloads: plural })),
    ...wayOn(rules, EDITS, ['', 'pods/ephemeralcontainers'], { type: 'ephemeral containers' }),
    ...wayOn(rules, STREAMS, ['', 'pods/exec'], { type: 'exec' }),
    ...wayOn(rules, STREAMS, ['', 'pods/attach'], { type: 'attach' }),
  ];
}

/** The kubelet's API runs commands in any container of its node. */
export function waysThroughNodes(rules: readonly PolicyRule[]): Way[] {
  return wayOn(rules, STREAMS, ['', 'nodes/proxy'], { type: 'nodes/proxy' });
}

/**
 * The ways to grant oneself more. Each needs two rights, which may come from different bindings: `held` is all that the
 * subject has in the namespace. `readingRoles` are those that lead to the Secret.
 */
export function waysToGrant(
  rules: readonly PolicyRule[],
  held: readonly PolicyRule[],
  readingRoles: readonly RbacName[],
): Way[] {
  const pluralOf = ({ kind }: RbacName): string => (kind === ROLE.name ? ROLE : CLUSTER_ROLE).plural;
  const writes = (plural: string): boolean => allows(held, ['create', ...EDITS], RBAC_GROUP, plural, ANY_NAME);
  const binds = readingRoles.some((role) => allows(rules, ['bind'], RBAC_GROUP, pluralOf(role), role.name));
  const escalates = [ROLE, CLUSTER_ROLE].some(
    ({ plural }) => allows(rules, ['escalate'], RBAC_GROUP, plural, ANY_NAME) && writes(plural),
  );
  const ways: Way[] = [];
  if (binds && [ROLE_BINDING, CLUSTER_ROLE_BINDING].some(({ plural }) => writes(plural))) ways.push({ type: 'bind' });
  if (escalates) ways.push({ type: 'escalate' });
  return ways;
}

/** The ways to become a subject that can read. `namespace` is that of the binding, if it has one. */
export function waysToBecome(rules: readonly PolicyRule[], namespace: string | undefined, reader: RbacName): Way[] {
  const { kind, name } = reader;
  if (kind !== 'ServiceAccount') {
    const plural = kind === 'User' ? 'users' : 'groups';
    return namespace === undefined && allows(rules, ['impersonate'], '', plural, name)
      ? [{ type: 'impersonate', reader }]
      : [];
  }
  if (namespace !== undefined && namespace !== reader.namespace) return [];
  const account = name === '*' ? ANY_NAME : name;
  const ways: Way[] = [];
  if (allows(rules, ['impersonate'], '', 'serviceaccounts', account)) ways.push({ type: 'impersonate', reader });
  if (allows(rules, ['create'], '', 'serviceaccounts/token', account))
    ways.push({ type: 'create a token for', reader });
  if (waysToRun(rules).length > 0) ways.push({ type: 'run a Pod as', reader });
  return ways;
}
