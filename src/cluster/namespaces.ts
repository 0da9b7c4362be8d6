import { NAMESPACE } from '../kinds/namespace.ts';
import { Problem } from '../text/problem.ts';
import { quote } from '../text/words.ts';
import { ApiError, type Cluster } from './client.ts';
import { pathTo, type Resource, resourceOf } from './paths.ts';

export const NAMESPACES: Resource = resourceOf(NAMESPACE);

/** A list in a mistyped namespace is simply empty, and would pass for clean. Not everyone may get namespaces, though. */
export async function refuseMissingNamespace(cluster: Cluster, namespace: string): Promise<void> {
  await cluster.call(pathTo(NAMESPACES, undefined, namespace)).catch((error: unknown) => {
    if (error instanceof ApiError && error.isMissing('namespaces'))
      throw new Problem(`there is no namespace ${quote(namespace)}`);
  });
}
