import type { Metadata } from '../objects/metadata.ts';
import type { Protection } from '../objects/protection.ts';
import type { PolicyRule } from '../objects/rbac.ts';
import type { Secret } from '../objects/secret.ts';
import type { ExternalSecret, SealedSecret } from '../objects/synced-secret.ts';
import type { Workload } from '../objects/workload.ts';
import type { Place } from './rule.ts';

/** Who acts. An absent field cannot be known here; an empty one is known to be none. */
export interface Actor {
  readonly user?: string;
  readonly groups?: readonly string[];
  readonly source?: string;
  readonly app?: string;
}

interface Base {
  readonly place: Place;
  readonly kind: string;
  readonly metadata: Metadata;
  readonly actor: Actor;
  readonly now: number;
}

/** What is known of the Flux Kustomization behind a write. `unnamed`: the Secret's labels name none. */
export type Decryption = 'configured' | 'absent' | 'unreadable' | 'unnamed';

export interface GitopsWrite {
  /** The keys that get a value from this write. */
  readonly keys: readonly string[];
  readonly stringDataKeys: ReadonlySet<string>;
  /** Set only for a source that erases the traces of `stringData`. */
  readonly decryption?: Decryption;
}

export interface Owner {
  readonly kind: string;
  readonly name: string;
  readonly state: 'alive' | 'terminating' | 'gone' | 'unreadable';
}

/** A Secret as it would be written: by a request, from a file, or by whoever wrote the stored one. */
export interface SecretWrite extends Base {
  readonly type: 'write';
  readonly secret: Secret;
  readonly old?: Secret;
  readonly gitops?: GitopsWrite;
  /** Of the stored Secret: a write cannot lift it in the same breath. */
  readonly protection?: Protection;
  /** At admission, the owners that an update adds. In an audit, those of a protected Secret. */
  readonly owners?: readonly Owner[];
}

export interface SecretDeletion extends Base {
  readonly type: 'deletion';
  readonly by: 'client' | 'garbage collector' | 'namespace controller';
  readonly protection?: Protection;
}

/** Values that a kustomize `secretGenerator` takes from one file. */
export interface Generator extends Base {
  readonly type: 'generator';
  readonly values: readonly (readonly [key: string, value: Buffer])[];
}

/** An object that uses, opens up or produces Secrets. */
export type Related =
  | { readonly type: 'workload'; readonly workload: Workload }
  | { readonly type: 'role'; readonly rules: readonly PolicyRule[] }
  | { readonly type: 'external-secret'; readonly sync: ExternalSecret }
  | { readonly type: 'sealed-secret'; readonly sync: SealedSecret };

/** All that rules can see. */
export type Subject = SecretWrite | SecretDeletion | Generator | (Base & Related);
