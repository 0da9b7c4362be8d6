// Since Kubernetes 1.36, `impersonate:MODE` on an identity lets one act as it, but only in the requests that a verb
// `impersonate-on:MODE:VERB` allows. The two rights may come from different bindings.
import { type PolicyRule, READ_VERBS } from '../kinds/role.ts';
import { SECRET } from '../kinds/secret.ts';
import type { Bound, RbacName } from './bindings.ts';
import type { Way } from './way.ts';
import { ANY_NAME, allows } from './ways-to-read.ts';

const IDENTITY_GROUP = 'authentication.k8s.io';
const NODE_MODES = ['arbitrary-node', 'associated-node'];

/** What some rules allow while impersonating, as rules with ordinary verbs. */
export function rulesWhileImpersonating(rules: readonly PolicyRule[], mode: string): PolicyRule[] {
  const prefix = `impersonate-on:${mode}:`;
  const ordinary = (verb: string): string[] => {
    if (verb === '*') return [verb];
    // RBAC has no wildcard inside a verb.
    return verb.startsWith(prefix) && verb !== `${prefix}*` ? [verb.slice(prefix.length)] : [];
  };
  return rules.map((rule) => ({ ...rule, verbs: rule.verbs.flatMap(ordinary) }));
}

/** The mode in which a binding lets its subject act as `reader`, if it does. */
export function modeToBecome({ rules, binding }: Bound, reader: RbacName): string | undefined {
  const isAccount = reader.kind === 'ServiceAccount';
  const mode = isAccount ? 'serviceaccount' : 'user-info';
  const plural = isAccount ? 'serviceaccounts' : `${reader.kind.toLowerCase()}s`;
  const isInReach = binding.namespace === undefined || (isAccount && binding.namespace === reader.namespace);
  const name = isAccount && reader.name === '*' ? ANY_NAME : reader.name;
  return isInReach && allows(rules, [`impersonate:${mode}`], IDENTITY_GROUP, plural, name) ? mode : undefined;
}

/** `held` is all that the binding's subject has in the Secret's namespace. */
export function waysAsNode({ rules, binding }: Bound, held: readonly PolicyRule[], secret: string): Way[] {
  const reads = (mode: string): boolean =>
    allows(rules, [`impersonate:${mode}`], IDENTITY_GROUP, 'nodes', ANY_NAME) &&
    allows(rulesWhileImpersonating(held, mode), READ_VERBS, '', SECRET.plural, secret);
  return binding.namespace === undefined && NODE_MODES.some(reads) ? [{ type: 'impersonate a node' }] : [];
}
