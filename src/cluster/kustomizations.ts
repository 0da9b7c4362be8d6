import { LRUCache } from 'lru-cache';
import type { DecryptionReader } from '../gitops/attribution.ts';
import { fieldsAt } from '../objects/fields.ts';
import type { Decryption } from '../rules/subject.ts';
import { SECOND } from '../time.ts';
import { type Cluster, hasStatus } from './client.ts';
import { pathTo, type Resource } from './paths.ts';

const KUSTOMIZATIONS: Resource = { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', plural: 'kustomizations' };

/** An answer that leads to a denial is kept only briefly, so that a fix counts at the next sync. */
const KEPT = { decrypts: 30 * SECOND, otherwise: 2 * SECOND };

export function decryptionReader(
  cluster: Cluster,
  onError: (error: unknown, path: string) => void,
  deadline?: number,
): DecryptionReader {
  async function read(path: string, last: Decryption | undefined): Promise<Decryption> {
    try {
      const { body } = await cluster.call(path, { deadline });
      return fieldsAt(body, 'spec').decryption ? 'configured' : 'absent';
    } catch (error) {
      onError(error, path);
      // A busy API server is no reason to start refusing a Kustomization that was known to decrypt.
      return hasStatus(error, 403, 404) ? 'unreadable' : (last ?? 'unreadable');
    }
  }

  const cache = new LRUCache<string, Decryption>({
    max: 2000,
    ttl: KEPT.otherwise,
    ignoreFetchAbort: true,
    async fetchMethod(path, last, { options }) {
      const decryption = await read(path, last);
      if (decryption === 'configured') options.ttl = KEPT.decrypts;
      return decryption;
    },
  });
  return async (namespace, name) => (await cache.fetch(pathTo(KUSTOMIZATIONS, namespace, name))) ?? 'unreadable';
}
