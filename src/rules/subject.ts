import type { GitopsWrite } from '../gitops/write.ts';
import type { Author } from '../inventory/authors.ts';
import type { InventoriedSecret } from '../inventory/inventoried-secret.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Identity, Referrer } from '../inventory/referrer.ts';
import type { KindName } from '../kinds/kind.ts';
import type { Metadata, Owner } from '../kinds/metadata.ts';
import type { Protection } from '../kinds/protection.ts';
import type { SecretException } from '../kinds/secret-exception.ts';
import type { Secret } from '../kinds/secret.ts';
import type { Setting } from '../kinds/setting.ts';
import type { Deleter } from '../tools/controllers.ts';
import type { KnownContents } from '../tools/index.ts';

/** Who acts. An absent field cannot be known here; an empty one is known to be none. */
export interface Actor {
  readonly user?: string;
  readonly groups?: readonly string[];
  readonly source?: string;
  readonly app?: string;
}

export type Place = 'admission' | 'check' | 'audit';

/** What every subject has, whatever its type. */
export interface Circumstances {
  readonly place: Place;
  readonly kind: KindName;
  readonly metadata: Identity;
  readonly actor: Actor;
  /** What kustomize will call a generated object. Any hash in it is a stand-in. */
  readonly builtName?: string;
  /** The file that it was read from, relative to the policy file. */
  readonly file?: string;
  readonly now: number;
}

interface WithMetadata extends Circumstances {
  readonly metadata: Metadata;
}

/** A Secret as it would be written: by a request, from a file, or by whoever wrote the stored one. */
export interface SecretWrite extends WithMetadata {
  readonly type: 'write';
  readonly secret: Secret;
  readonly old?: Secret;
  readonly gitops?: GitopsWrite;
  /** The writer is a GitOps source, also if it gives no key a value. */
  readonly byGitops?: boolean;
  /** Who gives it values, unless that is a controller. At admission, it is set only where a requirement applies. */
  readonly author?: Author;
  /** When cert-manager means to renew its certificate. Only an audit reads this, and only for one that ends soon. */
  readonly renewsAt?: number;
  /** Why the stored Secret is protected. A write that removes the label is still judged as protected. */
  readonly protection?: Protection;
  /** Set when the writer is the controller that makes the Secret. `label kept`: it drops the protection label, which is put back. */
  readonly controller?: 'writes' | 'label kept';
  /** Its owners, which only an audit reads, and only for a protected Secret. */
  readonly owners?: readonly Owner[];
}

/** The deletion of a Secret or a Namespace. */
export interface Deletion extends WithMetadata {
  readonly type: 'deletion';
  readonly by: Deleter;
  readonly protection?: Protection;
}

/** An owner that an update gives a Secret. */
export interface Adoption extends WithMetadata {
  readonly type: 'adoption';
  readonly owner: Owner;
}

/** Values that a kustomize `secretGenerator` takes from one file. */
export interface GeneratedValues extends WithMetadata {
  readonly type: 'generator';
  readonly values: readonly (readonly [key: string, value: Buffer])[];
}

/** The named values of something that is no Secret. */
export interface SettingsSubject extends Circumstances {
  readonly type: 'settings';
  readonly settings: readonly Setting[];
}

/** A file that ought to be encrypted with SOPS. */
export interface SopsFile extends Circumstances {
  readonly type: 'sops-file';
  readonly markedBy: 'its name' | '.sops.yaml' | 'its sops section';
  readonly state: 'plain' | 'matched nothing' | 'encrypted';
  readonly hasLostMac?: boolean;
  /** By how many they differ from those of its rule in .sops.yaml, if they do. */
  readonly recipients?: { readonly missing: number; readonly extra: number };
}

/** A Secret that a chart was rendered into twice, and the keys whose values came out differently. */
export interface RenderedTwice extends Circumstances {
  readonly type: 'rendered-twice';
  readonly differing: readonly string[];
}

/** In the second pass: an object that refers to Secrets, beside all else that the first pass saw. */
export interface ReferrerSubject extends Circumstances {
  readonly type: 'referrer';
  readonly referrer: Referrer;
  readonly inventory: Inventory;
}

/** In the second pass: a Secret, beside all else that the first pass saw. */
export interface InventoriedSubject extends Circumstances {
  readonly type: 'inventoried';
  readonly secret: InventoriedSecret;
  readonly inventory: Inventory;
}

/** After the second pass of an audit: a SecretException that the policy lets count, or did until it expired. */
export interface ExceptionSubject extends Circumstances {
  readonly type: 'exception';
  readonly exception: SecretException;
  /** `unused` takes proof. Whatever an audit cannot see counts as `in use`. */
  readonly use: 'in use' | 'unused' | 'expired';
}

/** An object of one of the kinds in src/kinds. */
export type KnownSubject = WithMetadata & KnownContents;

/** One object, as the first pass and the webhook see it. */
export type ObjectSubject =
  SecretWrite | Deletion | Adoption | GeneratedValues | SettingsSubject | SopsFile | RenderedTwice | KnownSubject;

/** All that rules can see. */
export type Subject = ObjectSubject | ReferrerSubject | InventoriedSubject | ExceptionSubject;
export type SubjectOf<Type extends Subject['type']> = Extract<Subject, { type: Type }>;
