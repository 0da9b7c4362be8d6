import type { Related } from '../rules/subject.ts';
import { parseAs } from './fields.ts';
import { groupOf } from './metadata.ts';
import { roleSchema } from './rbac.ts';
import { parseExternalSecret, parseSealedSecret } from './synced-secret.ts';
import { parseWorkload } from './workload.ts';

/** A kind besides Secret that `check` and `audit` judge. */
export interface Kind {
  readonly kind: string;
  readonly plural: string;
  /** The newest first. */
  readonly apiVersions: readonly string[];
  readonly parse: (object: unknown, kind: string) => Related;
}

const RBAC = 'rbac.authorization.k8s.io/v1';

const workload: Kind['parse'] = (object, kind) => ({ type: 'workload', workload: parseWorkload(object, kind) });
const role: Kind['parse'] = (object, kind) => ({ type: 'role', rules: parseAs(roleSchema, object, kind).rules });

function define(kind: string, parse: Kind['parse'], ...apiVersions: string[]): Kind {
  return { kind, plural: `${kind.toLowerCase()}s`, apiVersions, parse };
}

/** Jobs and CronJobs are not here: each run reads its Secrets anew. */
export const LONG_RUNNING: readonly Kind[] = [
  define('Deployment', workload, 'apps/v1'),
  define('StatefulSet', workload, 'apps/v1'),
  define('DaemonSet', workload, 'apps/v1'),
  define('ReplicaSet', workload, 'apps/v1'),
  define('ReplicationController', workload, 'v1'),
  define('Pod', workload, 'v1'),
];

/** The controllers' objects that own Secrets. */
export const SECRET_OWNERS: readonly Kind[] = [
  define(
    'ExternalSecret',
    (object) => ({ type: 'external-secret', sync: parseExternalSecret(object) }),
    'external-secrets.io/v1',
    'external-secrets.io/v1beta1',
  ),
  define(
    'SealedSecret',
    (object) => ({ type: 'sealed-secret', sync: parseSealedSecret(object) }),
    'bitnami.com/v1alpha1',
  ),
];

export const KINDS: readonly Kind[] = [
  ...LONG_RUNNING,
  ...SECRET_OWNERS,
  define('Role', role, RBAC),
  define('ClusterRole', role, RBAC),
];

/** Matches any version of a kind's group. */
export function kindAmong(
  kinds: readonly Kind[],
  { apiVersion, kind }: { apiVersion?: unknown; kind?: unknown },
): Kind | undefined {
  if (typeof apiVersion !== 'string') return undefined;
  return kinds.find(
    (known) => known.kind === kind && known.apiVersions.some((version) => groupOf(version) === groupOf(apiVersion)),
  );
}
