import type * as z from 'zod';
import type { Cluster } from '../cluster/client.ts';
import { itemsOfKind } from '../cluster/list-kind.ts';
import { LONG_RUNNING } from '../kinds/index.ts';
import type { KindName } from '../kinds/kind.ts';
import { groupOf, type ObjectName } from '../kinds/metadata.ts';
import { bindingSchema, CLUSTER_ROLE_BINDING, ROLE_BINDING } from '../kinds/role-binding.ts';
import { CLUSTER_ROLE, grants, type PolicyRule, READ_VERBS, ROLE, roleSchema } from '../kinds/role.ts';
import { parseAs } from '../text/fields.ts';
import { causeOf } from '../text/problem.ts';
import type { Unchecked } from './unchecked.ts';

interface Named {
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
}

export interface Grant {
  readonly subject: Named;
  /** `get`, `list` and `watch` read it directly; `create pods`, `exec` and the like lead to it. */
  readonly ways: readonly string[];
  readonly binding: Named;
  readonly role: Named;
}

const WORKLOADS: readonly (readonly [group: string, plural: string])[] = [
  ...LONG_RUNNING.map(({ apiVersions: [version], plural }) => [groupOf(version), plural] as const),
  ['batch', 'jobs'],
  ['batch', 'cronjobs'],
];

function waysBy(rule: PolicyRule, name: string): string[] {
  const unlimited = rule.resourceNames.length === 0;
  // A list or watch that is limited by name works with a field selector. A create has no name to be limited by.
  const direct =
    unlimited || rule.resourceNames.includes(name)
      ? READ_VERBS.filter((verb) => grants(rule, verb, '', 'secrets'))
      : [];
  const creates = WORKLOADS.filter(([group, plural]) => unlimited && grants(rule, 'create', group, plural));
  // An exec over WebSocket is authorized as a get.
  const execs = ['create', 'get'].some((verb) => grants(rule, verb, '', 'pods/exec'));
  return [
    ...direct,
    ...creates.map(([, plural]) => `create ${plural}`),
    ...(execs ? [unlimited ? 'exec' : 'exec in named pods'] : []),
  ];
}

/** Aggregated roles need no care here: the controller manager writes their rules into them. */
export async function whoCan(
  cluster: Cluster,
  { namespace, name }: ObjectName,
): Promise<{ grants: Grant[]; notChecked: Unchecked[] }> {
  const notChecked: Unchecked[] = [];
  async function list<T extends z.ZodType>(listed: KindName, schema: T): Promise<(z.output<T> & { kind: string })[]> {
    const { name: kind, plural } = listed;
    const objects = [];
    try {
      for await (const item of itemsOfKind(cluster, listed, namespace))
        objects.push(Object.assign({ kind }, parseAs(schema, item, kind)));
    } catch (error) {
      notChecked.push({ resource: plural, message: causeOf(error) });
    }
    return objects;
  }

  const roles = [...(await list(CLUSTER_ROLE, roleSchema)), ...(await list(ROLE, roleSchema))];
  const waysOf = new Map(
    roles.map(({ kind, metadata, rules }) => [
      `${kind}/${metadata.name}`,
      [...new Set(rules.flatMap((rule) => waysBy(rule, name)))],
    ]),
  );
  const bindings = [...(await list(CLUSTER_ROLE_BINDING, bindingSchema)), ...(await list(ROLE_BINDING, bindingSchema))];
  const found = bindings.flatMap(({ kind, metadata, roleRef, subjects }): Grant[] => {
    const ways = waysOf.get(`${roleRef.kind}/${roleRef.name}`) ?? [];
    const binding = { kind, name: metadata.name, namespace: metadata.namespace || undefined };
    return (ways.length === 0 ? [] : subjects).map((subject) => {
      const home = subject.kind === 'ServiceAccount' ? subject.namespace || metadata.namespace : undefined;
      return { subject: { ...subject, namespace: home }, ways, binding, role: roleRef };
    });
  });
  return { grants: found, notChecked };
}
