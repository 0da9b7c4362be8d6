import * as z from 'zod';
import type { KindName } from './kind.ts';
import { metadataSchema } from './metadata.ts';
import { ROLE } from './role.ts';
import { listOf, text } from './shape.ts';

export const bindingSchema = z.object({
  metadata: metadataSchema,
  roleRef: z.object({ kind: text, name: text }),
  subjects: listOf(z.object({ kind: text, name: text, namespace: text })),
});

export const ROLE_BINDING: KindName = {
  name: 'RoleBinding',
  plural: 'rolebindings',
  scope: 'Namespaced',
  apiVersions: ROLE.apiVersions,
};

export const CLUSTER_ROLE_BINDING: KindName = {
  ...ROLE_BINDING,
  name: 'ClusterRoleBinding',
  plural: 'clusterrolebindings',
  scope: 'Cluster',
};
