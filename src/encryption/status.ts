import { posix } from 'node:path';
import { SECRET } from '../kinds/secret.ts';
import type { ResourceStatus, Tally, StorageStatus } from '../report/encryption-status.ts';
import { groupBy } from '../text/groups.ts';
import { Problem } from '../text/problem.ts';
import { clip } from '../text/words.ts';
import { showableName } from '../values/encryption-key.ts';
import { effectiveChain, type EncryptionConfiguration, type Method } from './configuration.ts';
import { nameInFile, objectAt } from './etcd-keys.ts';
import { type Etcd, valuesUnder } from './etcd.ts';
import { canRead, type Form, formOf, type StoredValue, trueForms } from './stored-value.ts';

interface Counts {
  readonly chain?: readonly Method[];
  readonly forms: Map<string, { form: Form | undefined; count: number }>;
  readonly unreadable: string[];
}

const byCount = (one: { count: number }, other: { count: number }): number => other.count - one.count;

function summed({ forms, unreadable }: Counts, trueForm: (form: Form) => Form): ResourceStatus {
  const named = [...forms.values()].map(({ form, count }) => ({ form: form && trueForm(form), count }));
  const stored = [...groupBy(named, ({ form }) => JSON.stringify(form ?? null)).values()].map((same): Tally => ({
    provider: same[0]?.form?.provider ?? 'unknown',
    key: showableName(same[0]?.form?.name ?? ''),
    count: same.reduce((sum, { count }) => sum + count, 0),
  }));
  return { total: stored.reduce((sum, { count }) => sum + count, 0), stored: stored.sort(byCount), unreadable };
}

function countIn({ chain, forms, unreadable }: Counts, name: string, stored: StoredValue): void {
  const form = formOf(stored.value);
  const id = JSON.stringify(form ?? null);
  forms.set(id, { form, count: (forms.get(id)?.count ?? 0) + 1 });
  const isReadable = chain ? chain.some((method) => canRead(method, stored)) : form !== undefined;
  if (!isReadable) unreadable.push(name);
}

/** Reads all that the API server has stored. Resolves only after a complete pass. */
export async function encryptionStatus(
  etcd: Etcd,
  prefix: string,
  configuration: EncryptionConfiguration | undefined,
  onProgress: (total: number) => void,
): Promise<StorageStatus> {
  const folder = posix.join('/', prefix, '/');
  const byResource = new Map<string, Counts>();
  let total = 0;
  let revision = '';
  for await (const page of valuesUnder(etcd, folder)) {
    for (const stored of page.values) {
      const object = objectAt(stored.key.toString().slice(folder.length));
      if (!object) continue;
      const counts = byResource.get(object.resource) ?? {
        chain: configuration && effectiveChain(configuration, nameInFile(object, configuration)),
        forms: new Map(),
        unreadable: [],
      };
      byResource.set(object.resource, counts);
      countIn(counts, object.name, stored);
    }
    total += page.values.length;
    revision = page.revision;
    onProgress(total);
  }

  const secrets = byResource.get(SECRET.plural);
  if (!secrets)
    throw new Problem(
      `found no Secret under ${clip(folder)}secrets/; check --etcd, and that --prefix is the API server's --etcd-prefix`,
    );
  const all = [...byResource.values()];
  const trueForm = trueForms(
    all.flatMap(({ forms }) => [...forms.values()].flatMap(({ form, count }) => (form ? { ...form, count } : []))),
    all.flatMap(({ chain = [] }) => chain),
  );
  const resources = [...byResource].map(([resource, counts]) => ({ resource, ...summed(counts, trueForm) }));
  return { revision, ...summed(secrets, trueForm), resources };
}
