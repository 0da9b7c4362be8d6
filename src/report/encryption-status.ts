import { SECRET } from '../kinds/secret.ts';
import { clip, count } from '../text/words.ts';
import { titleOfKey } from '../values/encryption-key.ts';
import type { Rendered } from './layout.ts';

export interface Tally {
  /** `unknown` for a prefix that no provider writes. */
  readonly provider: string;
  readonly key: string;
  readonly count: number;
}

export interface ResourceStatus {
  readonly total: number;
  readonly stored: readonly Tally[];
  /** `namespace/name` of each object that the given file could not read; without a file, of those in no known form. */
  readonly unreadable: readonly string[];
}

/** The fields that it inherits are about Secrets alone. `resources` has the same for every resource. */
export interface StorageStatus extends ResourceStatus {
  readonly revision: string;
  readonly resources: readonly (ResourceStatus & { readonly resource: string })[];
}

const NAMES_SHOWN = 20;

function rows({ stored }: ResourceStatus): string[] {
  return stored.map(
    ({ provider, key, count: amount }) =>
      `${String(amount).padStart(8)}  ${provider === 'unknown' ? 'unknown prefix' : titleOfKey({ provider, name: key })}`,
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

export function renderStorageStatus(status: StorageStatus, hasConfig: boolean): Rendered {
  return {
    json: status,
    lines: [
      ...otherResources(status),
      `${count(status.total, 'Secret')} at revision ${status.revision}:`,
      ...rows(status),
      ...verdict(status, hasConfig),
      'Backups of etcd still need the old keys that they were written with: keep those for as long as the backups.',
    ],
  };
}
