import { parseDuration } from '../text/time.ts';
import type { Path } from '../text/words.ts';
import { placeOf } from '../values/naming.ts';
import {
  CIPHERS,
  type EncryptionConfiguration,
  groupOfResource,
  type Provider,
  qualified,
  wildcardsOver,
} from './configuration.ts';
import { error, type FileFinding } from './file-finding.ts';

/** A place, and what is wrong there if anything is. */
type Fault = readonly [Path, string | false | undefined];

const KEY_BYTES = { aescbc: [16, 24, 32], aesgcm: [16, 24, 32], secretbox: [32] };

/** The API server refuses these: the resources have no REST API, and what is in the groups is stored under another. */
const REFUSED_RESOURCES = ['apiserveripinfo', 'serviceipallocations', 'servicenodeportallocations'];
const REFUSED_GROUPS = ['extensions', 'events.k8s.io'];

/** `YWJjZA==`. The length is tested apart. */
const BASE64_CHARACTERS = /^[A-Za-z0-9+/]+={0,2}$/;

function secretFault(secret: string, sizes: readonly number[]): string | undefined {
  const joined = secret.replace(/[\r\n]/g, '');
  const fix = 'make one with: head -c 32 /dev/urandom | base64';
  if (joined.length % 4 !== 0 || !BASE64_CHARACTERS.test(joined)) return `is missing or not base64; ${fix}`;
  return sizes.includes(Buffer.byteLength(joined, 'base64'))
    ? undefined
    : `must decode to ${sizes.join(' or ')} bytes; ${fix}`;
}

function kmsFaults(
  { apiVersion, name, endpoint, timeout, cachesize }: NonNullable<Provider['kms']>,
  at: Path,
  names: Set<string>,
): Fault[] {
  const v2 = apiVersion === 'v2';
  const repeated = names.has(name);
  names.add(name);
  return [
    [[...at, 'apiVersion'], !['', 'v1', 'v2'].includes(apiVersion) && 'must be v1 or v2'],
    [[...at, 'name'], name === '' && 'is required'],
    [[...at, 'name'], v2 && (repeated || name.includes(':')) && 'must be unique, and have no colon'],
    [[...at, 'endpoint'], !/^unix:/i.test(endpoint) && 'must be a socket, as unix:///path'],
    [[...at, 'timeout'], !parseDuration(timeout ?? '3s') && 'must be a positive duration, such as 3s'],
    [
      [...at, 'cachesize'],
      typeof cachesize === 'number' && (v2 || cachesize === 0) && 'is for KMS v1 only, and must not be 0',
    ],
  ];
}

function providerFaults(provider: Provider, at: Path, kmsNames: Set<string>): Fault[] {
  return [
    [
      at,
      Object.values(provider).filter(Boolean).length !== 1 &&
        'must hold exactly one provider; identity is written "identity: {}"',
    ],
    ...(provider.kms ? kmsFaults(provider.kms, [...at, 'kms'], kmsNames) : []),
    ...CIPHERS.flatMap((cipher): Fault[] => [
      [[...at, cipher], provider[cipher]?.keys.length === 0 && 'has no keys'],
      ...(provider[cipher]?.keys ?? []).flatMap(({ name, secret }, index): Fault[] => [
        [[...at, cipher, 'keys', index, 'name'], name === '' && 'is required'],
        [[...at, cipher, 'keys', index, 'secret'], secretFault(secret, KEY_BYTES[cipher])],
      ]),
    ]),
  ];
}

function resourceFault(resource: string, beside: readonly string[], earlier: ReadonlySet<string>): string | undefined {
  const name = qualified(resource);
  const group = groupOfResource(resource);
  if (resource === '*') return 'must be "*." for the core group or "*.*" for everything';
  if (resource !== resource.toLowerCase()) return 'must be in lower case';
  if (REFUSED_RESOURCES.includes(resource) || REFUSED_GROUPS.includes(group))
    return 'cannot be encrypted under this name';
  if (group === '*' && name !== '*.*') return 'cannot name one resource across all groups';
  if (beside.includes(resource) || wildcardsOver(name).some((wildcard) => beside.includes(wildcard)))
    return 'overlaps another name in its list';
  if (wildcardsOver(name).some((wildcard) => earlier.has(wildcard)))
    return 'is masked by a wildcard in an earlier entry; move this entry above it';
  return undefined;
}

/** Why the API server would refuse to load a configuration. */
export function validationErrors({ apiVersion, kind, resources: entries }: EncryptionConfiguration): FileFinding[] {
  const earlier = new Set<string>();
  const kmsNames = new Set<string>();
  const faults: Fault[] = [
    [['resources'], entries.length === 0 && 'must not be empty'],
    // The older kind goes only with the older apiVersion, and the other way round.
    [
      ['kind'],
      (apiVersion === 'v1') !== (kind === 'EncryptionConfig') &&
        'must be EncryptionConfiguration, or EncryptionConfig with apiVersion v1',
    ],
  ];
  for (const [entry, { resources, providers }] of entries.entries()) {
    const at = ['resources', entry];
    faults.push(
      [[...at, 'resources'], resources.length === 0 && 'must not be empty'],
      [[...at, 'providers'], providers.length === 0 && 'must not be empty'],
      ...resources.map((resource, index): Fault => [
        [...at, 'resources', index],
        resourceFault(resource, resources.toSpliced(index, 1), earlier),
      ]),
      ...providers.flatMap((provider, index) => providerFaults(provider, [...at, 'providers', index], kmsNames)),
    );
    for (const resource of resources) earlier.add(qualified(resource));
  }
  return faults.flatMap(([path, fault]) => (fault ? [error('invalid', path, `${placeOf(path)} ${fault}`)] : []));
}
