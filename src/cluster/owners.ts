import { posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import { kindAmong } from '../kinds/kind.ts';
import { metadataSchema, type Owner, type OwnerReference } from '../kinds/metadata.ts';
import { parseAs } from '../kinds/shape.ts';
import { listAt } from '../text/fields.ts';
import { Problem } from '../text/problem.ts';
import { qualifiedName } from '../text/words.ts';
import { SECRET_OWNERS } from '../tools/controllers.ts';
import { ApiError, type Cluster, hasStatus } from './client.ts';
import { resourcesOf, type ServedResource } from './discovery.ts';
import { WITHOUT_CONTENTS } from './list.ts';
import { pathTo } from './paths.ts';

export type OwnerReader = (namespace: string, reference: OwnerReference) => Promise<Owner['state']>;

const MAX_CACHED_API_VERSIONS = 100;

/** An owner's state is never cached: its deletion starts moments before the write that has to be refused. */
export function ownerReader(
  cluster: Cluster,
  onError: (error: unknown, object: string) => void,
  deadline?: number,
): OwnerReader {
  const resources = new LRUCache<string, ServedResource[]>({
    max: MAX_CACHED_API_VERSIONS,
    fetchMethod: (apiVersion) => resourcesOf(cluster, apiVersion, deadline),
  });

  /** A reference may name a version that is no longer served, so the known kinds are tried under each of theirs. */
  async function placesOf(namespace: string, reference: OwnerReference): Promise<{ plural: string; paths: string[] }> {
    const { apiVersion, kind, name } = reference;
    const known = kindAmong(SECRET_OWNERS, reference);
    const resource = known
      ? { plural: known.plural, namespaced: true }
      : (await resources.fetch(apiVersion))?.find((entry) => entry.kind === kind);
    if (!resource) throw new Problem("the owner's kind is not served");
    const versions = new Set([apiVersion, ...(known?.apiVersions ?? [])]);
    const scope = resource.namespaced ? namespace : undefined;
    return {
      plural: resource.plural,
      paths: [...versions].map((version) => pathTo({ apiVersion: version, plural: resource.plural }, scope, name)),
    };
  }

  /** The audit's CronJob may list any kind, and get only a few. A review has no time for a second try. */
  async function read(path: string): Promise<unknown> {
    try {
      const accept = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json';
      return (await cluster.call(path, { deadline, accept })).body;
    } catch (error) {
      if (!hasStatus(error, 403) || deadline !== undefined) throw error;
      const query = { fieldSelector: `metadata.name=${decodeURIComponent(posix.basename(path))}` };
      return listAt((await cluster.call(posix.dirname(path), { ...WITHOUT_CONTENTS, query })).body, 'items')[0] ?? {};
    }
  }

  async function stateAt([path = '', ...others]: string[], plural: string, uid: string): Promise<Owner['state']> {
    try {
      const { metadata } = parseAs(z.object({ metadata: metadataSchema }), await read(path), 'owner');
      if (metadata.uid !== uid) return 'gone';
      return metadata.deletionTimestamp === '' ? 'alive' : 'terminating';
    } catch (error) {
      if (error instanceof ApiError && error.isMissing(plural)) return 'gone';
      if (hasStatus(error, 404) && others.length > 0) return stateAt(others, plural, uid);
      throw error;
    }
  }

  return async (namespace, reference) => {
    try {
      const { plural, paths } = await placesOf(namespace, reference);
      return await stateAt(paths, plural, reference.uid);
    } catch (error) {
      onError(error, `${reference.kind} ${qualifiedName({ namespace, name: reference.name })}`);
      return 'unreadable';
    }
  };
}

export function readOwners(
  read: OwnerReader,
  namespace: string,
  references: readonly OwnerReference[],
): Promise<Owner[]> {
  return Promise.all(
    references.map(async (reference) => ({
      kind: reference.kind,
      name: reference.name,
      state: await read(namespace, reference),
    })),
  );
}
