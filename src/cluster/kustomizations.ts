import { LRUCache } from 'lru-cache';
import { type Decryption, decryptionOf, FLUX_KUSTOMIZATION, keepsValuesOutOfGit } from '../kinds/kustomization.ts';
import { SECOND } from '../text/time.ts';
import { type Cluster, hasStatus } from './client.ts';
import { pathTo, resourceOf } from './paths.ts';

/** Answers at once if it can. */
export type DecryptionReader = (namespace: string, name: string) => Decryption | Promise<Decryption>;

/** An answer that leads to a denial is kept only briefly, so that a fix counts at the next sync. */
const CACHE_TTL = { decrypts: 30 * SECOND, otherwise: 2 * SECOND };
const MAX_CACHED = 2000;

export function decryptionReader(
  cluster: Cluster,
  onError: (error: unknown, path: string) => void,
  deadline?: number,
): DecryptionReader {
  async function read(path: string, last: Decryption | undefined): Promise<Decryption> {
    try {
      const { body } = await cluster.call(path, { deadline });
      return decryptionOf(body);
    } catch (error) {
      onError(error, path);
      // A busy API server is no reason to start refusing a Kustomization that was known to decrypt.
      return hasStatus(error, 403, 404) ? 'unreadable' : (last ?? 'unreadable');
    }
  }

  const cache = new LRUCache<string, Decryption>({
    max: MAX_CACHED,
    ttl: CACHE_TTL.otherwise,
    ignoreFetchAbort: true,
    async fetchMethod(path, last, { options }) {
      const decryption = await read(path, last);
      if (keepsValuesOutOfGit(decryption)) options.ttl = CACHE_TTL.decrypts;
      return decryption;
    },
  });
  return (namespace, name) => {
    const path = pathTo(resourceOf(FLUX_KUSTOMIZATION), namespace, name);
    return cache.peek(path) ?? cache.fetch(path).then((found) => found ?? 'unreadable');
  };
}
