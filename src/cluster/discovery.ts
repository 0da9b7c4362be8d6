import * as z from 'zod';
import { groupOf } from '../kinds/metadata.ts';
import { flag, listOf, parseAs, text } from '../kinds/shape.ts';
import type { Cluster } from './client.ts';
import { apiPath, type Resource } from './paths.ts';

export interface ServedResource extends Resource {
  readonly kind: string;
  readonly namespaced: boolean;
  readonly verbs: readonly string[];
}

const version = z.object({ groupVersion: z.string() });
const groupList = z.object({
  groups: listOf(z.object({ name: z.string(), preferredVersion: version, versions: listOf(version) })),
});
const resourceList = z.object({
  resources: listOf(z.object({ name: text, kind: text, namespaced: flag, verbs: listOf(z.string()) })),
});

/** The resources of one API version, without subresources. */
export async function resourcesOf(cluster: Cluster, apiVersion: string, deadline?: number): Promise<ServedResource[]> {
  const { resources } = parseAs(
    resourceList,
    (await cluster.call(apiPath(apiVersion), { deadline })).body,
    'API group',
  );
  return resources
    .filter(({ name }) => !name.includes('/'))
    .map(({ name, ...rest }) => ({ apiVersion, plural: name, ...rest }));
}

/** Each resource of the wanted groups once, under the preferred version if that has it. */
export async function servedResources(
  cluster: Cluster,
  isWanted: (group: string) => boolean,
  onError: (apiVersion: string, error: unknown) => void,
  deadline?: number,
): Promise<ServedResource[]> {
  const { groups } = parseAs(groupList, (await cluster.call('/apis')).body, 'list of API groups');
  const versions = groups.flatMap(({ preferredVersion, versions: all }) =>
    [preferredVersion, ...all].map(({ groupVersion }) => groupVersion),
  );
  const wanted = [...new Set(['v1', ...versions])].filter((apiVersion) => isWanted(groupOf(apiVersion)));
  const lists = await Promise.all(
    wanted.map((apiVersion) =>
      resourcesOf(cluster, apiVersion, deadline).catch((error: unknown) => {
        onError(apiVersion, error);
        return [];
      }),
    ),
  );
  const firstByName = new Map<string, ServedResource>();
  for (const resource of lists.flat()) {
    if (!firstByName.has(resourceName(resource))) firstByName.set(resourceName(resource), resource);
  }
  return [...firstByName.values()];
}

/** As kubectl and an EncryptionConfiguration write it: `secrets`, `deployments.apps`. */
export function resourceName({ apiVersion, plural }: Resource): string {
  return [plural, groupOf(apiVersion)].filter(Boolean).join('.');
}
