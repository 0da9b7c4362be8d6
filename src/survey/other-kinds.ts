import type { Cluster } from '../cluster/client.ts';
import { resourceName, servedResources } from '../cluster/discovery.ts';
import { kindAmong, type KindName } from '../kinds/kind.ts';
import { SECOND } from '../text/time.ts';
import { SERVED_KINDS } from '../tools/index.ts';
import type { UnreadList } from './sweep.ts';

/** Resources that name Secrets without using them, or that hold no reference and are large. */
const PASSED_OVER = new Set([
  'secrets',
  'events',
  'endpoints',
  'nodes',
  'componentstatuses',
  'limitranges',
  'resourcequotas',
  'ipaddresses.networking.k8s.io',
  'servicecidrs.networking.k8s.io',
  'networkpolicies.networking.k8s.io',
  'secretexceptions.secretgate.internal',
  'certificaterequests.cert-manager.io',
  'orders.acme.cert-manager.io',
  'challenges.acme.cert-manager.io',
]);

/** API groups in which every resource is like that. */
const PASSED_OVER_GROUPS = new Set([
  'events.k8s.io',
  'discovery.k8s.io',
  'coordination.k8s.io',
  'flowcontrol.apiserver.k8s.io',
  'rbac.authorization.k8s.io',
  'certificates.k8s.io',
  'scheduling.k8s.io',
  'node.k8s.io',
  'autoscaling',
  'policy',
  'openreports.io',
  'wgpolicyk8s.io',
  'reports.kyverno.io',
  'aquasecurity.github.io',
]);

const isSearchedGroup = (group: string): boolean => !PASSED_OVER_GROUPS.has(group) && !group.endsWith('metrics.k8s.io');

/** An API whose server is down must not hold up the rest. */
const DISCOVERY_DEADLINE = 10 * SECOND;

/** Every kind that can be listed and has no parser of its own. */
export async function otherKinds(cluster: Cluster): Promise<{ kinds: KindName[]; unread: UnreadList[] }> {
  const unread: UnreadList[] = [];
  const onError = (resource: string, error: unknown): void => void unread.push({ resource, error });
  const served = await servedResources(cluster, isSearchedGroup, onError, DISCOVERY_DEADLINE).catch(
    (error: unknown) => {
      onError('API groups', error);
      return [];
    },
  );
  const kinds = served
    .filter(
      (resource) =>
        resource.verbs.includes('list') &&
        !PASSED_OVER.has(resourceName(resource)) &&
        !kindAmong(SERVED_KINDS, resource),
    )
    .map(({ kind, plural, namespaced, apiVersion }): KindName => ({
      name: kind,
      plural,
      scope: namespaced ? 'Namespaced' : 'Cluster',
      apiVersions: [apiVersion],
      optional: true,
    }));
  return { kinds, unread };
}
