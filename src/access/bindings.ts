import type * as z from 'zod';
import { type Cluster, hasStatus } from '../cluster/client.ts';
import { itemsOfKind } from '../cluster/list-kind.ts';
import type { KindName } from '../kinds/kind.ts';
import { isOfChart, storedIdentityOf } from '../kinds/metadata.ts';
import { bindingSchema, CLUSTER_ROLE_BINDING, ROLE_BINDING } from '../kinds/role-binding.ts';
import { CLUSTER_ROLE, isBootstrap, type PolicyRule, ROLE, roleSchema } from '../kinds/role.ts';
import { parseAs } from '../kinds/shape.ts';
import { causeOf } from '../text/problem.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { showObjectName } from '../values/naming.ts';

export interface RbacName {
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
}

/** What one binding gives one subject. */
export interface Bound {
  readonly subject: RbacName;
  readonly binding: RbacName;
  readonly role: RbacName;
  readonly rules: readonly PolicyRule[];
  /** Kubernetes made the binding, for one of its own components. */
  readonly builtIn: boolean;
  /** A Helm chart made the binding. */
  readonly byChart: boolean;
}

export interface Rbac {
  readonly bound: readonly Bound[];
  readonly roles: readonly (RbacName & {
    readonly rules: readonly PolicyRule[];
    readonly widensView: boolean;
    readonly isHook: boolean;
  })[];
  readonly notChecked: Unchecked[];
  /** Roles and bindings were read in one namespace only. */
  readonly local: boolean;
}

/** `system:kube-scheduler`, `system:nodes` */
const COMPONENT_NAME = /^system:(?:kube-[a-z-]+|nodes)$/;

function isComponent({ kind, name, namespace }: RbacName): boolean {
  if (kind === 'ServiceAccount') return namespace === 'kube-system';
  return COMPONENT_NAME.test(name);
}

/** Aggregated roles need no care here: the controller manager writes their rules into them. */
export async function readRbac(cluster: Cluster, namespace: string): Promise<Rbac> {
  const notChecked: Unchecked[] = [];
  const narrowed = new Set<KindName>();
  async function list<T extends z.ZodType>(
    kind: KindName,
    schema: T,
    scope?: string,
  ): Promise<(z.output<T> & { kind: string })[]> {
    const objects = [];
    try {
      for await (const item of itemsOfKind(cluster, kind, scope)) {
        try {
          objects.push(Object.assign({ kind: kind.name }, parseAs(schema, item, kind.name)));
        } catch (error) {
          notChecked.push({
            resource: `${kind.plural} ${showObjectName(storedIdentityOf(item))}`,
            message: causeOf(error),
          });
        }
      }
    } catch (error) {
      if (hasStatus(error, 403) && kind.scope === 'Namespaced' && scope === undefined) {
        narrowed.add(kind);
        return list(kind, schema, namespace);
      }
      notChecked.push({ resource: kind.plural, message: causeOf(error) });
    }
    return objects;
  }

  const roles = [...(await list(CLUSTER_ROLE, roleSchema)), ...(await list(ROLE, roleSchema))].map(
    ({ kind, metadata, rules }) => ({
      kind,
      name: metadata.name,
      namespace: metadata.namespace,
      rules,
      isHook: metadata.annotations.has('helm.sh/hook'),
      widensView: metadata.labels.has('rbac.authorization.k8s.io/aggregate-to-view'),
    }),
  );
  const rulesOf = new Map(roles.map((role) => [`${role.namespace}/${role.name}`, role.rules]));
  const bindings = [...(await list(CLUSTER_ROLE_BINDING, bindingSchema)), ...(await list(ROLE_BINDING, bindingSchema))];
  const bound = bindings.flatMap(({ kind, metadata, roleRef: role, subjects }) => {
    const rules = rulesOf.get(`${role.kind === ROLE.name ? metadata.namespace : ''}/${role.name}`) ?? [];
    const binding = { kind, name: metadata.name, namespace: metadata.namespace || undefined };
    return subjects.map((listed): Bound => {
      const subject = {
        ...listed,
        namespace: listed.kind === 'ServiceAccount' ? listed.namespace || metadata.namespace : undefined,
      };
      return {
        subject,
        binding,
        role,
        rules,
        byChart: isOfChart(metadata),
        builtIn: isBootstrap(metadata) && isComponent(subject),
      };
    });
  });
  return { bound, roles, notChecked, local: narrowed.size > 0 };
}
