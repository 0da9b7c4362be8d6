import { effectiveChain } from '../encryption/configuration.ts';
import type { Etcd } from '../encryption/etcd.ts';
import { loadValidConfiguration } from '../encryption/load.ts';
import { titleOf } from '../encryption/file-finding.ts';
import { encryptionStatus, type StorageStatus } from '../encryption/status.ts';
import { Problem } from '../text/problem.ts';
import { clip, count } from '../text/words.ts';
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

function verdict({ unreadable, stored }: StorageStatus, hasConfig: boolean): string[] {
  const names = unreadable.map((name) => `  ${clip(name, 320)}`);
  const amount = count(unreadable.length, 'Secret');
  if (!hasConfig)
    return names.length === 0 ? [] : [`Not known to be safe: ${amount} with an unknown prefix.`, ...names];
  if (names.length > 0)
    return [
      `This configuration would lose ${amount}. Keep the keys that they need, and run "secretgate encryption rewrite".`,
      ...names,
    ];
  const kms = stored.some(({ provider }) => provider.startsWith('kms'))
    ? ' KMS providers were matched by name only.'
    : '';
  return [`This configuration can read every stored Secret.${kms}`];
}

export async function run(flags: EncryptionStatusFlags): Promise<void> {
  const chain =
    flags.config === undefined ? undefined : effectiveChain(loadValidConfiguration(flags.config), 'secrets');
  const { show, clear } = progress();
  const status = await encryptionStatus(etcdFrom(flags), flags.prefix, chain, (total) =>
    show(`${total} Secrets read`),
  ).finally(clear);
  printResult(flags, status, [
    `${count(status.total, 'Secret')} at revision ${status.revision}:`,
    ...status.stored.map(
      ({ provider, key, count: amount }) =>
        `${String(amount).padStart(8)}  ${provider === 'unknown' ? 'unknown prefix' : titleOf({ provider, name: key })}`,
    ),
    ...verdict(status, chain !== undefined),
    'Backups of etcd still need the old keys that they were written with: keep those for as long as the backups.',
  ]);
  if (status.unreadable.length > 0) process.exitCode = 1;
}
