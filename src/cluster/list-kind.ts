import type { KindName } from '../kinds/kind.ts';
import { listAt, textAt } from '../text/fields.ts';
import { type Call, type Cluster, hasStatus, readIfPresent } from './client.ts';
import { itemsOf } from './list.ts';
import { apiPath, pathTo } from './paths.ts';

async function isServed(cluster: Cluster, apiVersion: string, plural: string): Promise<boolean> {
  const resources = listAt(await readIfPresent(cluster, apiPath(apiVersion)), 'resources');
  return resources.some((resource) => textAt(resource, 'name') === plural);
}

/** The objects of a kind under the newest version that is served. A cluster without the kind has none. */
export async function* itemsOfKind(
  cluster: Cluster,
  { apiVersions, plural, scope }: KindName,
  namespace: string | undefined,
  call?: Call,
): AsyncGenerator {
  for (const apiVersion of apiVersions) {
    try {
      yield* itemsOf(cluster, pathTo({ apiVersion, plural }, scope === 'Cluster' ? undefined : namespace), call);
      return;
    } catch (error) {
      // Authorization comes before routing, so a 403 does not show that the kind exists.
      const absent = hasStatus(error, 404) || (hasStatus(error, 403) && !(await isServed(cluster, apiVersion, plural)));
      if (!absent) throw error;
    }
  }
}
