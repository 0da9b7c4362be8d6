import { CONFIG_MAP } from '../kinds/config-map.ts';
import { lastWriteOf, metadataSchema } from '../kinds/metadata.ts';
import type { ProjectedSource } from '../kinds/projection.ts';
import { fieldsAt } from '../text/fields.ts';
import { instantOf } from '../text/time.ts';
import { type Cluster, hasStatus, readIfPresent } from './client.ts';
import { pathTo, type Resource, resourceOf, SECRETS } from './paths.ts';

const RESOURCES: Record<Exclude<ProjectedSource['kind'], 'other'>, Resource> = {
  Secret: SECRETS,
  ConfigMap: resourceOf(CONFIG_MAP),
  ServiceAccount: { apiVersion: 'v1', plural: 'serviceaccounts' },
};

/** Since when, at the latest, a source has had all that a volume needs of it. */
export type SourceState = number | 'source missing' | 'source unread';

export async function readSourceState(
  cluster: Cluster,
  namespace: string,
  { kind, name, keys }: ProjectedSource,
): Promise<SourceState> {
  if (kind === 'other') return 'source unread';
  let object: unknown;
  try {
    object = await readIfPresent(cluster, pathTo(RESOURCES[kind], namespace, name));
  } catch (error) {
    if (hasStatus(error, 403)) return 'source unread';
    throw error;
  }
  const held = { ...fieldsAt(object, 'data'), ...fieldsAt(object, 'binaryData') };
  if (object === undefined || !keys.every((key) => Object.hasOwn(held, key))) return 'source missing';
  const metadata = metadataSchema.parse(fieldsAt(object, 'metadata'));
  // Any write may have brought a key that was lacking.
  return (keys.length > 0 ? lastWriteOf(metadata) : instantOf(metadata.creationTimestamp)) ?? 0;
}
