import { LRUCache } from 'lru-cache';
import { type Decryption, decryptionOf, FLUX_KUSTOMIZATION, keepsValuesOutOfGit } from '../kinds/kustomization.ts';
import { SECOND } from '../text/time.ts';
import { type Cluster, hasStatus } from './client.ts';
import { pathTo, resourceOf } from './paths.ts';

/** Answers at once if it can. `asker` is the namespace of the Secret that names the Kustomization. */
export type DecryptionReader = (namespace: string, name: string, asker: string) => Decryption | Promise<Decryption>;

/** Runs a read when it is a namespace's turn. Undefined if that does not come in time. */
export type InTurn = <Result>(namespace: string, read: () => Promise<Result>) => Promise<Result | undefined>;

/** An answer that leads to a denial is kept only briefly, so that a fix counts at the next sync. */
const CACHE_TTL = { decrypts: 30 * SECOND, otherwise: 2 * SECOND };
const MAX_CACHED = 2000;

export function decryptionReader(
  cluster: Cluster,
  onError: (error: unknown, path: string) => void,
  deadline?: number,
  inTurn: InTurn = (_namespace, read) => read(),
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
  return (namespace, name, asker) => {
    const path = pathTo(resourceOf(FLUX_KUSTOMIZATION), namespace, name);
    const orLast = (found: Decryption | undefined): Decryption =>
      found ?? cache.peek(path, { allowStale: true }) ?? 'unreadable';
    return cache.peek(path) ?? inTurn(asker, () => cache.fetch(path)).then(orLast);
  };
}
