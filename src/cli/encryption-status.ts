import type { Etcd } from '../encryption/etcd.ts';
import { loadValidConfiguration } from '../encryption/load.ts';
import { encryptionStatus } from '../encryption/status.ts';
import { renderStorageStatus } from '../report/encryption-status.ts';
import { Problem } from '../text/problem.ts';
import { readSettings } from '../text/settings-file.ts';
import { printResult, type ResultFlags } from './output.ts';
import { progress } from './progress.ts';

export interface EncryptionStatusFlags extends ResultFlags {
  readonly etcd: string;
  readonly cacert?: string;
  readonly cert?: string;
  readonly key?: string;
  readonly prefix: string;
  readonly config?: string;
}

function etcdFrom({ etcd: url, cacert, cert, key }: EncryptionStatusFlags): Etcd {
  if (!/^https?:\/\/[^,]+$/.test(url) || !URL.canParse(url))
    throw new Problem('--etcd takes one URL, such as https://127.0.0.1:2379');
  if ((cert === undefined) !== (key === undefined)) throw new Problem('--cert and --key go together');
  const read = (file: string | undefined): Buffer | undefined => (file === undefined ? undefined : readSettings(file));
  return { url, tls: { ca: read(cacert), cert: read(cert), key: read(key) } };
}

export async function run(flags: EncryptionStatusFlags): Promise<void> {
  const configuration = flags.config === undefined ? undefined : loadValidConfiguration(flags.config);
  const { show, clear } = progress();
  const status = await encryptionStatus(etcdFrom(flags), flags.prefix, configuration, (total) =>
    show(`${total} objects read`),
  ).finally(clear);
  printResult(flags, renderStorageStatus(status, configuration !== undefined));
  if (status.resources.some(({ unreadable }) => unreadable.length > 0)) process.exitCode = 1;
}
