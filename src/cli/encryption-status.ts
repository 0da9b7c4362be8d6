import type { Etcd } from '../encryption/etcd.ts';
import { titleOf } from '../encryption/file-finding.ts';
import { loadValidConfiguration } from '../encryption/load.ts';
import { encryptionStatus, type ResourceStatus, type StorageStatus } from '../encryption/status.ts';
import { SECRET } from '../kinds/secret.ts';
import { Problem } from '../text/problem.ts';
import { readSettings } from '../text/settings-file.ts';
import { clip, count } from '../text/words.ts';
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

const NAMES_SHOWN = 20;

function rows({ stored }: ResourceStatus): string[] {
  return stored.map(
    ({ provider, key, count: amount }) =>
      `${String(amount).padStart(8)}  ${provider === 'unknown' ? 'unknown prefix' : titleOf({ provider, name: key })}`,
  );
}

/** Most resources are not meant to be encrypted, so those that are wholly plain share a line. */
function otherResources({ resources }: StorageStatus): string[] {
  const others = resources.filter(({ resource }) => resource !== SECRET.plural);
  const plain = others.filter(({ stored }) => stored.every(({ provider }) => provider === 'identity'));
  const objects = plain.reduce((sum, { total }) => sum + total, 0);
  return [
    ...others
      .filter((one) => !plain.includes(one))
      .flatMap((one) => [`${one.total} ${clip(one.resource)}:`, ...rows(one)]),
    ...(plain.length > 0
      ? [`Plain: ${count(objects, 'object')} of ${count(plain.length, 'other resource')}, which --format json lists.`]
      : []),
  ];
}

function verdict({ resources }: StorageStatus, hasConfig: boolean): string[] {
  const lost = resources.filter(({ unreadable }) => unreadable.length > 0);
  const amount = lost
    .map(({ resource, unreadable: { length } }) =>
      resource === SECRET.plural ? count(length, 'Secret') : `${length} ${clip(resource)}`,
    )
    .join(', ');
  const names = lost.flatMap(({ resource, unreadable }) => {
    if (resource === SECRET.plural) return unreadable.map((name) => `  ${clip(name, 320)}`);
    const more = unreadable.length > NAMES_SHOWN ? [`and ${unreadable.length - NAMES_SHOWN} more`] : [];
    return [...unreadable.slice(0, NAMES_SHOWN), ...more].map((name) => `  ${clip(resource)} ${clip(name, 320)}`);
  });
  if (!hasConfig)
    return names.length === 0 ? [] : [`Not known to be safe: ${amount} with an unknown prefix.`, ...names];
  if (names.length > 0)
    return [
      `This configuration would lose ${amount}. Keep the keys that they need, and run "secretgate encryption rewrite --config" with the file that is loaded.`,
      ...names,
    ];
  const usesKms = resources.some(({ stored }) => stored.some(({ provider }) => provider.startsWith('kms')));
  return [
    `This configuration can read every stored Secret, and every other object.${usesKms ? ' KMS providers were matched by name only.' : ''}`,
  ];
}

export async function run(flags: EncryptionStatusFlags): Promise<void> {
  const configuration = flags.config === undefined ? undefined : loadValidConfiguration(flags.config);
  const { show, clear } = progress();
  const status = await encryptionStatus(etcdFrom(flags), flags.prefix, configuration, (total) =>
    show(`${total} objects read`),
  ).finally(clear);
  printResult(flags, {
    json: status,
    lines: [
      ...otherResources(status),
      `${count(status.total, 'Secret')} at revision ${status.revision}:`,
      ...rows(status),
      ...verdict(status, configuration !== undefined),
      'Backups of etcd still need the old keys that they were written with: keep those for as long as the backups.',
    ],
  });
  if (status.resources.some(({ unreadable }) => unreadable.length > 0)) process.exitCode = 1;
}
