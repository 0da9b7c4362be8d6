import { type KnownContents, LONG_RUNNING } from '../kinds/index.ts';
import { kindAmong, type KindName, type Reference } from '../kinds/kind.ts';
import { groupOf, type Metadata, type ObjectName, type Owner } from '../kinds/metadata.ts';
import type { Protection } from '../kinds/protection.ts';
import type { Secret } from '../kinds/secret.ts';
import { KustomizeBuilds } from './kustomize-builds.ts';
import { reloadedSecrets } from './reloader.ts';

/** All that is kept of an object's metadata. Annotations can hold values, so none is. */
export type Identity = Pick<Metadata, 'namespace' | 'name' | 'generateName'>;

export interface InventoriedSecret extends ObjectName {
  readonly keys: readonly string[];
  readonly owners: readonly Pick<Owner, 'kind' | 'name'>[];
  readonly protection?: Protection;
}

/** An object that refers to Secrets. */
export interface Referrer {
  readonly kind: KindName;
  readonly metadata: Identity;
  readonly references: readonly Reference[];
  /** The file that it was read from, if any. */
  readonly file?: string;
  /** For a workload that runs for long and answers for its Pods: the Secrets for which Reloader restarts it. */
  readonly reloaded?: readonly string[];
}

const keyOf = ({ namespace, name }: ObjectName): string => `${namespace}/${name}`;

/** A workload's Pods are its business, and a Job's read their Secrets anew at each run. */
function answersForItself({ ownerReferences }: Metadata): boolean {
  return !ownerReferences.some((owner) => kindAmong(LONG_RUNNING, owner) ?? groupOf(owner.apiVersion) === 'batch');
}

/** What the first pass has seen, for the rules that need several objects. It holds names, and never a value. */
export class Inventory {
  readonly builds = new KustomizeBuilds();
  readonly #secrets = new Map<string, InventoriedSecret>();
  readonly #targets = new Map<string, string>();
  readonly #complete = new Set<KindName>();

  noteSecret({ metadata, data }: Secret, protection?: Protection): InventoriedSecret {
    const owners = metadata.ownerReferences.map(({ kind, name }) => ({ kind, name }));
    const secret = { namespace: metadata.namespace, name: metadata.name, keys: [...data.keys()], owners, protection };
    this.#secrets.set(keyOf(secret), secret);
    return secret;
  }

  /** Returns what is kept of an object, or nothing if it refers to no Secret. */
  noteReferrer(kind: KindName, metadata: Metadata, contents: KnownContents, file?: string): Referrer | undefined {
    const { references } = contents;
    if (references.length === 0) return undefined;
    const { namespace, name, generateName } = metadata;
    const target = references.find(({ how }) => how === 'produces');
    if (target) this.#targets.set(`${kind.name}/${keyOf(metadata)}`, target.name);
    const runs = contents.type === 'workload' && !contents.idle && answersForItself(metadata);
    const reloaded = runs ? reloadedSecrets(metadata, contents) : undefined;
    return { kind, metadata: { namespace, name, generateName }, references, file, reloaded };
  }

  /** Says that every object of a kind has been noted. Files never show that, and neither does a list that broke off. */
  markComplete(kind: KindName): void {
    this.#complete.add(kind);
  }

  isComplete(kind: KindName): boolean {
    return this.#complete.has(kind);
  }

  /** The name of the Secret that an ExternalSecret or the like produces. */
  targetOf(kind: KindName, name: ObjectName): string | undefined {
    return this.#targets.get(`${kind.name}/${keyOf(name)}`);
  }

  secret(name: ObjectName): InventoriedSecret | undefined {
    return this.#secrets.get(keyOf(name));
  }
}
