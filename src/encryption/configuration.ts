import * as z from 'zod';
import { listOf, text } from '../kinds/shape.ts';
import type { Path } from '../text/words.ts';

const keys = z.strictObject({ keys: listOf(z.strictObject({ name: text, secret: text })) }).nullish();

const provider = z.strictObject({
  identity: z.strictObject({}).nullish(),
  aescbc: keys,
  aesgcm: keys,
  secretbox: keys,
  kms: z
    .strictObject({
      apiVersion: text,
      name: text,
      endpoint: text,
      timeout: z.string().nullish(),
      cachesize: z.int().nullish(),
    })
    .nullish(),
});

export const configurationSchema = z.strictObject({
  apiVersion: z.enum(['apiserver.config.k8s.io/v1', 'v1']),
  kind: z.enum(['EncryptionConfiguration', 'EncryptionConfig']),
  resources: listOf(z.strictObject({ resources: listOf(z.string()), providers: listOf(provider) })),
});

export type EncryptionConfiguration = z.output<typeof configurationSchema>;
export type Provider = z.output<typeof provider>;

export const CIPHERS = ['aescbc', 'aesgcm', 'secretbox'] as const;

/** One way to store a value: plain, under a local key, or through a KMS. */
export interface Method {
  readonly provider: 'identity' | (typeof CIPHERS)[number] | 'kms:v1' | 'kms:v2';
  readonly name: string;
  /** Key material. It is compared and used to decrypt, and goes nowhere else. */
  readonly key?: Buffer;
  readonly path: Path;
}

function methodsOf({ identity, kms, ...ciphers }: Provider, path: Path): Method[] {
  if (identity) return [{ provider: 'identity', name: '', path }];
  if (kms) return [{ provider: kms.apiVersion === 'v2' ? 'kms:v2' : 'kms:v1', name: kms.name, path }];
  return CIPHERS.flatMap((cipher) =>
    (ciphers[cipher]?.keys ?? []).map(({ name, secret }, index) => ({
      provider: cipher,
      name,
      key: Buffer.from(secret, 'base64'),
      path: [...path, cipher, 'keys', index],
    })),
  );
}

/** `secrets` as `secrets.`, so that every name has a group after its first dot. */
export function qualified(resource: string): string {
  return resource.includes('.') ? resource : `${resource}.`;
}

/** The API group of a resource: `apps` for `deployments.apps`, and empty for `secrets`. */
export function groupOfResource(resource: string): string {
  const name = qualified(resource);
  return name.slice(name.indexOf('.') + 1);
}

/** The wildcards that take in a resource, the narrower first. */
export function wildcardsOver(resource: string): string[] {
  return [`*.${groupOfResource(resource)}`, '*.*'];
}

/**
 * The methods for a resource: the first writes, and any may read. Undefined if no entry covers it.
 * Entries that name it are joined; a wildcard counts only if none does.
 */
export function chainFor({ resources: entries }: EncryptionConfiguration, resource: string): Method[] | undefined {
  for (const name of [qualified(resource), ...wildcardsOver(resource)]) {
    const chain = entries.flatMap(({ resources, providers }, entry) =>
      resources.map(qualified).includes(name)
        ? providers.flatMap((one, index) => methodsOf(one, ['resources', entry, 'providers', index]))
        : [],
    );
    if (chain.length > 0) return chain;
  }
  return undefined;
}

/** What is not covered is stored plain. */
export function effectiveChain(configuration: EncryptionConfiguration, resource: string): Method[] {
  return chainFor(configuration, resource) ?? [{ provider: 'identity', name: '', path: [] }];
}
