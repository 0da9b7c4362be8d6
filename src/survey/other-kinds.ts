import type { Cluster } from '../cluster/client.ts';
import { resourceName, servedResources } from '../cluster/discovery.ts';
import { SERVED_KINDS } from '../kinds/index.ts';
import { kindAmong, type KindName } from '../kinds/kind.ts';
import { SECOND } from '../text/time.ts';

/** Kinds that name Secrets without using them, or that hold no reference and are large. */
const PASSED_OVER =
  /^(?:secrets|events|endpoints|nodes|namespaces|componentstatuses|(?:ipaddresses|servicecidrs|networkpolicies)\.networking\.k8s\.io|limitranges|resourcequotas|secretexceptions\.secretgate\.internal|(?:certificaterequests|(?:orders|challenges)\.acme)\.cert-manager\.io)$/;
const PASSED_OVER_GROUP =
  /metrics\.k8s\.io$|^(?:events|discovery|coordination|flowcontrol\.apiserver|rbac\.authorization|certificates|scheduling|node)\.k8s\.io$|^(?:autoscaling|policy|openreports\.io|wgpolicyk8s\.io|reports\.kyverno\.io|aquasecurity\.github\.io)$/;

/** An API whose server is down must not hold up the rest. */
const DISCOVERY_DEADLINE = 10 * SECOND;

/** Every kind that can be listed and has no parser of its own. */
export async function otherKinds(
  cluster: Cluster,
  onError: (resource: string, error: unknown) => void,
): Promise<KindName[]> {
  const served = await servedResources(
    cluster,
    (group) => !PASSED_OVER_GROUP.test(group),
    onError,
    DISCOVERY_DEADLINE,
  ).catch((error: unknown) => {
    onError('API groups', error);
    return [];
  });
  return served
    .filter(
      (resource) =>
        resource.verbs.includes('list') &&
        !PASSED_OVER.test(resourceName(resource)) &&
        !kindAmong(SERVED_KINDS, resource),
    )
    .map(({ kind, plural, namespaced, apiVersion }) => ({
      name: kind,
      plural,
      scope: namespaced ? 'Namespaced' : 'Cluster',
      apiVersions: [apiVersion],
      optional: true,
    }));
}
