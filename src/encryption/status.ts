import { posix } from 'node:path';
import { Problem } from '../text/problem.ts';
import { clip } from '../text/words.ts';
import type { Method } from './configuration.ts';
import { type Etcd, valuesUnder } from './etcd.ts';
import { showableName } from './file-finding.ts';
import { canRead, type Form, formOf } from './stored-value.ts';

export interface Tally {
  readonly provider: Form['provider'] | 'unknown';
  readonly key: string;
  count: number;
}

export interface StorageStatus {
  readonly revision: string;
  readonly total: number;
  readonly stored: readonly Tally[];
  /** `namespace/name` of each Secret that the given chain could not read; without a chain, of those in no known form. */
  readonly unreadable: readonly string[];
}

/** Resolves only after a complete pass. */
export async function encryptionStatus(
  etcd: Etcd,
  prefix: string,
  chain: readonly Method[] | undefined,
  onProgress: (total: number) => void,
): Promise<StorageStatus> {
  const folder = posix.join('/', prefix, 'secrets/');
  const tallies = new Map<string, Tally>();
  const unreadable: string[] = [];
  let [total, revision] = [0, ''];
  for await (const page of valuesUnder(etcd, folder)) {
    for (const stored of page.values) {
      const form = formOf(stored.value);
      const id = JSON.stringify(form ?? null);
      const tally = tallies.get(id) ?? {
        provider: form?.provider ?? 'unknown',
        key: showableName(form?.name ?? ''),
        count: 0,
      };
      tally.count++;
      tallies.set(id, tally);
      if (chain ? !chain.some((method) => canRead(method, stored)) : !form)
        unreadable.push(stored.key.toString().slice(folder.length));
    }
    [total, revision] = [total + page.values.length, page.revision];
    onProgress(total);
  }
  if (total === 0)
    throw new Problem(
      `found no Secret under ${clip(folder)}; check --etcd, and that --prefix is the API server's --etcd-prefix`,
    );
  return { revision, total, stored: [...tallies.values()].sort((one, other) => other.count - one.count), unreadable };
}
