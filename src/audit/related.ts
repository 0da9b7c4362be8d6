import { type Cluster, hasStatus, readIfPresent } from '../cluster/client.ts';
import { itemsOf } from '../cluster/list.ts';
import { apiPath, pathTo } from '../cluster/paths.ts';
import { fieldsAt, parseAs } from '../objects/fields.ts';
import type { Kind } from '../objects/kinds.ts';
import { metadataSchema } from '../objects/metadata.ts';
import type { Finding } from '../policy/finding.ts';
import { judge } from '../policy/judge.ts';
import type { Policy } from '../policy/policy.ts';

/** The objects of a kind under the newest version that is served. A cluster without the kind has none. */
export async function* relatedItems(
  cluster: Cluster,
  { apiVersions, plural }: Kind,
  namespace: string | undefined,
): AsyncGenerator {
  for (const apiVersion of apiVersions) {
    try {
      yield* itemsOf(cluster, pathTo({ apiVersion, plural }, namespace));
      return;
    } catch (error) {
      // Authorization comes before routing, so a 403 does not show that the kind exists.
      const absent =
        hasStatus(error, 404) ||
        (hasStatus(error, 403) && (await readIfPresent(cluster, apiPath(apiVersion))) === undefined);
      if (!absent) throw error;
    }
  }
}

export function auditRelated(item: unknown, { kind, parse }: Kind, policy: Policy, now: number): Finding[] {
  const metadata = parseAs(metadataSchema, fieldsAt(item, 'metadata'), kind);
  return judge({ place: 'audit', kind, metadata, actor: { source: '', app: '' }, now, ...parse(item, kind) }, policy);
}
