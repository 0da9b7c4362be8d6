import * as z from 'zod';
import type { Contents, Kind } from './kind.ts';
import { listOf, parseAs, text } from './shape.ts';

const strings = listOf(z.string());
const auditRule = z.object({
  level: text,
  verbs: strings,
  users: strings,
  userGroups: strings,
  namespaces: strings,
  nonResourceURLs: strings,
  resources: listOf(z.object({ group: text, resources: strings, resourceNames: strings })),
});

export type AuditRule = z.output<typeof auditRule>;

export interface AuditPolicy extends Contents {
  readonly type: 'audit-policy';
  readonly rules: readonly AuditRule[];
}

/** The file that the API server's --audit-policy-file names. No cluster serves it. */
export const AUDIT_POLICY: Kind<AuditPolicy> = {
  name: 'Policy',
  plural: 'policies',
  scope: 'Cluster',
  apiVersions: ['audit.k8s.io/v1'],
  parse: (object) => ({
    type: 'audit-policy',
    references: [],
    ...parseAs(z.object({ rules: listOf(auditRule) }), object, 'audit Policy'),
  }),
};
