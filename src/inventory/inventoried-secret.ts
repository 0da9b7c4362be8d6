import type { KindAndName, ObjectName } from '../kinds/metadata.ts';
import type { Protection } from '../kinds/protection.ts';
import { type Secret, TOKEN_TYPE, writtenKeys } from '../kinds/secret.ts';
import { marksOf } from '../tools/index.ts';
import type { Marks } from '../tools/tool.ts';
import { showField } from '../values/names.ts';
import type { RotatedKeys } from './ages.ts';
import { type Author, type KeyWriter, keyWritersOf } from './authors.ts';
import { type Changes, changesOf } from './changes.ts';
import { foundUnnamedBy } from './found-unnamed.ts';
import { type Origin, originOf, releaseOf } from './origin.ts';

export interface InventoriedSecret extends ObjectName, Changes {
  readonly uid: string;
  readonly type: string;
  readonly keys: readonly string[];
  /** The keys whose values are not empty. */
  readonly filledKeys: readonly string[];
  readonly writers: readonly KeyWriter[];
  /** Who would write it again, unless that is a controller. Only where a requirement applies. */
  readonly author?: Author;
  /** Only where a requirement limits their age. */
  readonly rotated?: RotatedKeys;
  readonly immutable: boolean;
  readonly owners: readonly KindAndName[];
  readonly protection?: Protection;
  readonly origin: Origin;
  readonly release?: string;
  readonly foundBy?: string;
  readonly marks: Marks;
  /** When the first of the certificates in it ends. */
  readonly expiresAt?: number;
  /** Nothing says that a controller will add keys to it. */
  readonly hasAllKeys: boolean;
  readonly file?: string;
}

/** What is known of a Secret from elsewhere than itself. */
export interface SecretContext extends Pick<
  InventoriedSecret,
  'protection' | 'file' | 'expiresAt' | 'rotated' | 'author'
> {
  readonly source?: string;
  readonly app?: string;
  /** The policy says that a program finds it by its name. */
  readonly isSaidFound?: boolean;
}

/** Parts of the annotations by which a Secret asks a controller for further keys. */
const FILLED_IN = [
  'replicat',
  'reflect',
  'generat',
  'copyFrom',
  'inject',
  'sealedsecrets.bitnami.com/patch',
  'sealedsecrets.bitnami.com/managed',
];
const asksForKeys = (annotation: string): boolean => FILLED_IN.some((part) => annotation.includes(part));

/** What is kept of a Secret. */
export function inventoried(secret: Secret, context: SecretContext): InventoriedSecret {
  const { metadata, data, type, immutable } = secret;
  const { namespace, name, uid, annotations } = metadata;
  const marks = marksOf(metadata);
  const origin = originOf(secret, marks, context);
  return {
    namespace,
    name,
    uid,
    immutable,
    origin,
    marks,
    type: showField(type),
    keys: [...data.keys()],
    filledKeys: writtenKeys(secret),
    writers: keyWritersOf(secret),
    author: context.author,
    rotated: context.rotated,
    owners: metadata.ownerReferences.map((owner) => ({ kind: owner.kind, name: owner.name })),
    protection: context.protection,
    release: releaseOf(metadata),
    foundBy: context.isSaidFound ? 'its name, as the policy says' : foundUnnamedBy(secret, origin),
    expiresAt: context.expiresAt,
    hasAllKeys: data.size > 0 && type !== TOKEN_TYPE && ![...annotations.keys()].some(asksForKeys),
    file: context.file,
    ...changesOf(secret),
  };
}
