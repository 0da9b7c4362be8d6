import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../cluster/client.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { type PolicyRule, readsAllBy } from '../kinds/role.ts';
import { groupBy } from '../text/groups.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { qualifiedName } from '../text/words.ts';
import { type Bound, type Rbac, type RbacName, readRbac } from './bindings.ts';
import { modeToBecome, rulesWhileImpersonating, waysAsNode } from './constrained-impersonation.ts';
import { operatorTest } from './operators.ts';
import type { Way } from './way.ts';
import { directWays, waysThroughNodes, waysToBecome, waysToGrant, waysToRun } from './ways-to-read.ts';

export interface Grant extends Omit<Bound, 'rules' | 'byChart'> {
  readonly ways: readonly Way[];
  /** One of the ways is a verb on the Secret itself. */
  readonly direct: boolean;
  /** It is an operator's, and covers every Secret of the cluster. */
  readonly isOperator: boolean;
}

export interface Readers {
  /** The direct ones first. */
  readonly grants: readonly Grant[];
  readonly notChecked: readonly Unchecked[];
  /** Roles and bindings could be listed only in the Secret's namespace. */
  readonly isLocal: boolean;
}

export function titleOfRbac({ kind, namespace = '', name }: RbacName): string {
  return `${kind} ${qualifiedName({ namespace, name })}`;
}

/** A service account as a user, or all of a namespace's as a group: `system:serviceaccount:shop:web`, `system:serviceaccounts:shop` */
const SERVICE_ACCOUNT_NAME = /^system:serviceaccounts?:([^:]+)(?::(.+))?$/;

/** A subject under each name by which someone could become it. */
function identitiesOf(subject: RbacName): RbacName[] {
  const { kind, name, namespace = '' } = subject;
  if (kind === 'ServiceAccount') return [subject];
  const [, home, account = '*'] = SERVICE_ACCOUNT_NAME.exec(name) ?? [];
  return home === undefined || namespace !== ''
    ? [subject]
    : [subject, { kind: 'ServiceAccount', namespace: home, name: account }];
}

/** By subject, the bindings that it has in its own name, and those of the groups that Kubernetes puts it in. */
function bindingFinder(bound: readonly Bound[]): (subject: RbacName) => Bound[] {
  const bySubject = groupBy(bound, ({ subject }) => titleOfRbac(subject));
  return (subject) => {
    const accounts = ['system:serviceaccounts', `system:serviceaccounts:${subject.namespace ?? ''}`];
    const groups = ['system:authenticated', ...(subject.kind === 'ServiceAccount' ? accounts : [])];
    const names = [subject, ...groups.map((name) => ({ kind: 'Group', name }))];
    return names.flatMap((name) => bySubject.get(titleOfRbac(name)) ?? []);
  };
}

/** The ways that need no reader's identity. */
function ownWays({ bound, roles }: Rbac, { namespace, name }: ObjectName): Map<Bound, Way[]> {
  const inReach = bound.filter(({ binding }) => (binding.namespace ?? namespace) === namespace);
  const bindingsOf = bindingFinder(inReach);
  const leading = (rules: readonly PolicyRule[]): Way[] => [...directWays(rules, name), ...waysToRun(rules)];
  const readingRoles = roles.filter(
    (role) => (role.namespace === '' || role.namespace === namespace) && leading(role.rules).length > 0,
  );
  return new Map(
    inReach.map((one) => {
      const held = bindingsOf(one.subject).flatMap(({ rules }) => rules);
      const onNodes = one.binding.namespace === undefined ? waysThroughNodes(one.rules) : [];
      const found = [...leading(one.rules), ...onNodes, ...waysToGrant(one.rules, held, readingRoles)];
      return [one, found.length > 0 ? found : waysAsNode(one, held, name)];
    }),
  );
}

/** Whether a binding lets its subject act as a reader, in requests that could lead to the Secret. */
function constrainedWayFinder(rbac: Rbac, secret: ObjectName): (one: Bound, reader: RbacName) => Way[] {
  const bindingsOf = bindingFinder(rbac.bound);
  /** A member of a group may have the second right in its own name. */
  const holdersOf = (one: Bound): RbacName[] =>
    one.subject.kind === 'Group'
      ? rbac.bound.map(({ subject }) => subject).filter((subject) => bindingsOf(subject).includes(one))
      : [one.subject];
  function mayLeadToSecret(subject: RbacName, mode: string): boolean {
    const bound = bindingsOf(subject).map((one) => ({ ...one, rules: rulesWhileImpersonating(one.rules, mode) }));
    const anyAccount = (one: Bound): RbacName => ({
      kind: 'ServiceAccount',
      name: '*',
      namespace: one.binding.namespace,
    });
    return (
      [...ownWays({ ...rbac, bound }, secret).values()].some((ways) => ways.length > 0) ||
      bound.some((one) => waysToBecome(one.rules, one.binding.namespace, anyAccount(one)).length > 0)
    );
  }
  return (one, reader) => {
    const mode = modeToBecome(one, reader);
    const leads = mode !== undefined && holdersOf(one).some((subject) => mayLeadToSecret(subject, mode));
    return leads ? [{ type: 'constrained impersonation of', reader }] : [];
  };
}

/** Adds those who can become a reader, those who can become one of them, and so on. Each way names its first example. */
function addBorrowedWays(ways: Map<Bound, Way[]>, rbac: Rbac, secret: ObjectName): void {
  const { bound } = rbac;
  const { namespace } = secret;
  const constrainedWays = constrainedWayFinder(rbac, secret);
  const readers = new Map<string, RbacName>();
  const addReader = ({ subject }: Bound): void => {
    for (const identity of identitiesOf(subject)) readers.set(titleOfRbac(identity), identity);
  };
  for (const [one, found] of ways) if (found.length > 0) addReader(one);
  // A Map's iteration takes in what is added meanwhile.
  for (const reader of readers.values()) {
    for (const one of bound.filter(
      ({ subject, binding }) =>
        (binding.namespace ?? reader.namespace) === reader.namespace && !isDeepStrictEqual(subject, reader),
    )) {
      const known = ways.get(one) ?? [];
      // Whoever can run a Pod beside the Secret is listed for that already.
      const saysMore = ({ type }: Way): boolean =>
        !known.some((other) => other.type === type) &&
        !(type === 'run a Pod as' && (one.binding.namespace ?? namespace) === namespace);
      const added = waysToBecome(one.rules, one.binding.namespace, reader).filter(saysMore);
      // This one is named only for a binding that has no other way, as a wildcard would always have it too.
      if (added.length === 0 && known.length === 0) added.push(...constrainedWays(one, reader));
      if (added.length === 0) continue;
      ways.set(one, [...known, ...added]);
      addReader(one);
    }
  }
}

export async function whoCan(cluster: Cluster, secret: ObjectName): Promise<Readers> {
  const rbac = await readRbac(cluster, secret.namespace);
  const ways = ownWays(rbac, secret);
  addBorrowedWays(ways, rbac, secret);
  const isOperator = operatorTest(rbac.bound);
  const all = [...ways].map(([{ subject, binding, role, rules, builtIn }, found]): Grant => ({
    subject,
    binding,
    role,
    builtIn,
    ways: found,
    direct: found.some(({ type }) => type === 'direct'),
    isOperator:
      binding.namespace === undefined && isOperator(subject) && rules.some((rule) => readsAllBy(rule).length > 0),
  }));
  const order = (grant: Grant): string => `${grant.direct ? 0 : 1} ${titleOfRbac(grant.subject)}`;
  return {
    grants: all.filter((grant) => grant.ways.length > 0).sort((one, other) => order(one).localeCompare(order(other))),
    notChecked: rbac.notChecked,
    isLocal: rbac.local,
  };
}
