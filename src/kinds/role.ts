import * as z from 'zod';
import { showRbacName } from '../values/names.ts';
import type { Contents, Kind, Reference } from './kind.ts';
import { type Metadata, metadataSchema } from './metadata.ts';
import { listOf, parseAs } from './shape.ts';

const strings = listOf(z.string());
const policyRule = z.object({ apiGroups: strings, resources: strings, verbs: strings, resourceNames: strings });

export type PolicyRule = z.output<typeof policyRule>;

export const roleSchema = z.object({ metadata: metadataSchema, rules: listOf(policyRule) });

export const READ_VERBS = ['get', 'list', 'watch'] as const;

/** Whether one rule grants a verb on a resource or `resource/subresource`, leaving `resourceNames` aside. */
export function grants(
  { apiGroups, resources, verbs }: PolicyRule,
  verb: string,
  group: string,
  resource: string,
): boolean {
  const covers = (list: readonly string[], wanted: string): boolean => list.includes('*') || list.includes(wanted);
  const [, subresource] = resource.split('/');
  const reaches = covers(resources, resource) || (subresource !== undefined && resources.includes(`*/${subresource}`));
  return reaches && covers(apiGroups, group) && covers(verbs, verb);
}

export interface Role extends Contents {
  readonly type: 'role';
  readonly rules: readonly PolicyRule[];
}

function grantsByName(rule: PolicyRule, index: number): Reference[] {
  const reaches = [...READ_VERBS, ...rule.verbs].some((verb) => grants(rule, verb, '', 'secrets'));
  return reaches ? rule.resourceNames.map((name) => ({ how: 'grant', name, path: ['rules', index] })) : [];
}

/** The verbs with which a rule reads every Secret, wherever its role is bound. */
export function readsAllBy(rule: PolicyRule): string[] {
  return rule.resourceNames.length > 0 ? [] : READ_VERBS.filter((verb) => grants(rule, verb, '', 'secrets'));
}

const parserFor =
  (kind: string) =>
  (object: unknown): Role => {
    const { rules } = parseAs(roleSchema, object, kind);
    return { type: 'role', references: rules.flatMap(grantsByName), rules };
  };

export const ROLE: Kind<Role> = {
  name: 'Role',
  plural: 'roles',
  scope: 'Namespaced',
  showName: showRbacName,
  apiVersions: ['rbac.authorization.k8s.io/v1'],
  parse: parserFor('Role'),
};

export const CLUSTER_ROLE: Kind<Role> = {
  ...ROLE,
  name: 'ClusterRole',
  plural: 'clusterroles',
  scope: 'Cluster',
  parse: parserFor('ClusterRole'),
};

const DEFAULT_ROLES = new Set(['cluster-admin', 'admin', 'edit', 'view']);

/** Whether a role comes with Kubernetes. The label alone is not enough: people start their own from a copy of these. */
export function isBootstrap({ name, labels }: Metadata): boolean {
  const hasBuiltInName = name.startsWith('system:') || DEFAULT_ROLES.has(name);
  return hasBuiltInName && labels.get('kubernetes.io/bootstrapping') === 'rbac-defaults';
}
