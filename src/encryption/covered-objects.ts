import type { Call, Cluster } from '../cluster/client.ts';
import { resourceName, type ServedResource, servedResources } from '../cluster/discovery.ts';
import { itemsOf } from '../cluster/list.ts';
import { pathTo, type Resource } from '../cluster/paths.ts';
import { type ObjectName, storedIdentityOf } from '../kinds/metadata.ts';
import { SECRET } from '../kinds/secret.ts';
import { chainFor, type EncryptionConfiguration, groupOfResource } from './configuration.ts';

export const METADATA_ONLY = {
  accept: 'application/json;as=PartialObjectMetadata;v=v1;g=meta.k8s.io',
} as const satisfies Call;

/** The resources besides Secrets that a file covers and that the cluster stores. */
export async function coveredResources(
  cluster: Cluster,
  configuration: EncryptionConfiguration,
  onError: (apiVersion: string, error: unknown) => void,
): Promise<ServedResource[]> {
  const groups = configuration.resources.flatMap(({ resources }) => resources.map(groupOfResource));
  // Events are served under two groups and stored once.
  const isWanted = (group: string): boolean =>
    group !== 'events.k8s.io' && (groups.includes('*') || groups.includes(group));
  return (await servedResources(cluster, isWanted, onError)).filter(
    (resource) =>
      resourceName(resource) !== SECRET.plural &&
      ['list', 'patch'].every((verb) => resource.verbs.includes(verb)) &&
      chainFor(configuration, resourceName(resource)),
  );
}

export async function objectsOf(
  cluster: Cluster,
  resource: Resource,
  namespace: string | undefined,
): Promise<ObjectName[]> {
  const names: ObjectName[] = [];
  const accept = 'application/json;as=PartialObjectMetadataList;v=v1;g=meta.k8s.io';
  for await (const item of itemsOf(cluster, pathTo(resource, namespace), { accept })) {
    const metadata = storedIdentityOf(item);
    names.push({ namespace: metadata.namespace, name: metadata.name });
  }
  return names;
}
