import * as z from 'zod';
import { and, type Cel, constant } from '../cel/expression.ts';
import { isBase64 } from '../values/malformed.ts';
import type { KindName } from './kind.ts';
import { type Metadata, metadataSchema } from './metadata.ts';
import { flag, text, textMap } from './shape.ts';

export const SECRET: KindName = { name: 'Secret', plural: 'secrets', scope: 'Namespaced', apiVersions: ['v1'] };

export const TOKEN_TYPE = 'kubernetes.io/service-account-token';
export const TOKEN_ACCOUNT = 'kubernetes.io/service-account.name';
export const HELM_RELEASE_TYPE = 'helm.sh/release.v1';
/** `sh.helm.release.v1.shop.v3` */
const HELM_RELEASE_NAME = /^sh\.helm\.release\.v1\..+\.v\d+$/;

type Values = ReadonlyMap<string, string>;

export interface Secret {
  readonly metadata: Metadata;
  readonly type: string;
  readonly immutable: boolean;
  /** As the API server stores it: base64, with `stringData` folded in. */
  readonly data: Values;
  /** As the document has it. Only files and hand-made reviews have `stringData`. */
  readonly literal: { readonly data: Values; readonly stringData: Values };
}

export const secretSchema = z
  .object({ metadata: metadataSchema, type: text, immutable: flag, data: textMap, stringData: textMap })
  .transform(({ metadata, type, immutable, data, stringData }): Secret => {
    const folded = [...stringData].map(([key, value]): [string, string] => [key, toBase64(value)]);
    return {
      metadata,
      type: type || 'Opaque',
      immutable,
      data: folded.length === 0 ? data : new Map([...data, ...folded]),
      literal: { data, stringData },
    };
  });

export function toBase64(value: string): string {
  return Buffer.from(value).toString('base64');
}

export function valueOf(secret: Secret, key: string): string {
  return Buffer.from(secret.data.get(key) ?? '', 'base64').toString();
}

/** The keys that hold a value which `old` does not have. */
export function writtenKeys(secret: Secret, old?: Secret): string[] {
  const keys: string[] = [];
  for (const [key, value] of secret.data) if (value !== '' && value !== old?.data.get(key)) keys.push(key);
  return keys;
}

export function isHelmRelease({ type, metadata, data }: Secret): boolean {
  return type === HELM_RELEASE_TYPE && HELM_RELEASE_NAME.test(metadata.name) && data.size === 1 && data.has('release');
}

/** `isHelmRelease` in CEL, for a Secret that has data. */
export const IS_HELM_RELEASE: Cel = and(
  `object.type == ${constant(HELM_RELEASE_TYPE)}`,
  `object.metadata.?name.orValue("").matches(${constant(HELM_RELEASE_NAME.source)})`,
  'size(object.data) == 1',
  '"release" in object.data',
);

/** People put placeholders, and by mistake plain text, in `data` too. */
function decoded(value: string): Buffer {
  return isBase64(value) ? Buffer.from(value, 'base64') : Buffer.from(value);
}

/** The values as a file has them. One key can be in both fields. */
export function literalValues({ literal: { data, stringData } }: Secret): (readonly [key: string, value: Buffer])[] {
  return [
    ...[...data].map(([key, value]) => [key, decoded(value)] as const),
    ...[...stringData].map(([key, value]) => [key, Buffer.from(value)] as const),
  ];
}
