import { type KnownContents, LONG_RUNNING, WORKLOAD_KINDS } from '../kinds/index.ts';
import { JOB } from '../kinds/job.ts';
import { kindAmong, type KindName, type Reference } from '../kinds/kind.ts';
import type { KindAndName, Metadata, ObjectName } from '../kinds/metadata.ts';
import type { ContainerState, Workload } from '../kinds/pod-template.ts';
import { POD } from '../kinds/pod.ts';
import type { Protection } from '../kinds/protection.ts';
import { REPLICA_SET } from '../kinds/replica-set.ts';
import { readsAllBy, type Role } from '../kinds/role.ts';
import { SECRET, type Secret, TOKEN_TYPE } from '../kinds/secret.ts';
import type { Sync } from '../kinds/sync.ts';
import { addTo, groupBy } from '../text/groups.ts';
import { showField } from '../values/names.ts';
import { type Changes, changesOf } from './changes.ts';
import { foundUnnamedBy } from './found-unnamed.ts';
import { KustomizeBuilds } from './kustomize-builds.ts';
import { type Origin, originOf, releaseOf } from './origin.ts';
import { type ReloaderMark, reloaderMarkOf, type Reloading, reloadingOf } from './reloader.ts';

/** All that is kept of an object's metadata. Annotations can hold values, so none is. */
export type Identity = Pick<Metadata, 'namespace' | 'name' | 'generateName'> & { readonly uid?: string };

export interface InventoriedSecret extends ObjectName, Changes {
  readonly uid: string;
  readonly type: string;
  readonly keys: readonly string[];
  readonly immutable: boolean;
  readonly owners: readonly KindAndName[];
  readonly protection?: Protection;
  readonly origin: Origin;
  readonly release?: string;
  readonly foundBy?: string;
  readonly reloader?: ReloaderMark;
  /** When the first of the certificates in it ends. */
  readonly expiresAt?: number;
  /** Nothing says that a controller will add keys to it. */
  readonly hasAllKeys: boolean;
  readonly file?: string;
}

/** The Secrets that exist. */
export interface SecretIndex {
  readonly named: (name: string) => readonly InventoriedSecret[];
  readonly all: () => Iterable<InventoriedSecret>;
}

/** An object that refers to Secrets. */
export interface Referrer {
  readonly kind: KindName;
  readonly metadata: Identity;
  readonly references: readonly Reference[];
  /** The file that it was read from, if any. */
  readonly file?: string;
  readonly owner?: KindAndName;
  /** A workload that will start containers, and is no part of another. */
  readonly starts?: boolean;
  /** It `starts`, and keeps running. A Job or CronJob reads its Secrets anew at each run, and is not. */
  readonly longRunning?: boolean;
  readonly idle?: boolean;
  readonly held?: boolean;
  readonly reloading?: Reloading;
  readonly containers?: readonly ContainerState[];
  /** How its last sync went, if it produces a Secret. */
  readonly sync?: Sync;
}

/** One reference to a Secret, with the object that makes it. */
export interface SecretUse {
  readonly referrer: Referrer;
  readonly reference: Reference;
}

/** Stands for every kind that the cluster serves, once each has been searched for references. */
export const EVERY_KIND: KindName = { name: '*', plural: '*', scope: 'Cluster', apiVersions: [''] };

/** Stands for the kinds without a parser, in the namespaces that were asked for. */
export const OTHER_KINDS: KindName = { ...EVERY_KIND };

const keyOf = ({ namespace, name }: ObjectName): string => `${namespace}/${name}`;

/** How many owners are followed up from a Pod. Owner references can form a circle. */
const MAX_GENERATIONS = 5;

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

function workloadFacts(kind: KindName, metadata: Metadata, workload: Workload): Partial<Referrer> {
  const { idle, held, containers } = workload;
  const starts = !idle && !metadata.ownerReferences.some((owner) => kindAmong(WORKLOAD_KINDS, owner));
  const longRunning = starts && LONG_RUNNING.some((one) => one === kind);
  return { idle, held, containers, starts, longRunning, reloading: reloadingOf(kind, metadata, workload) };
}

function syncOf(contents: KnownContents | undefined): Sync | undefined {
  if (contents?.type === 'certificate') {
    if (!contents.ready) return { state: 'none' };
    return { state: contents.ready === 'False' ? 'failed' : 'synced' };
  }
  if (contents?.type !== 'external-secret' && contents?.type !== 'sealed-secret') return undefined;
  const { state, syncedAt, interval, windows, store } = contents;
  return { state, syncedAt, interval, windows, store };
}

/** What the first pass has seen, for the rules that need several objects. It holds names, and never a value. */
export class Inventory {
  readonly builds = new KustomizeBuilds();
  readonly #secrets = new Map<string, InventoriedSecret[]>();
  readonly #byName = new Map<string, InventoriedSecret[]>();
  /** By NAMESPACE/NAME. What an object outside all namespaces names without one is under /NAME. */
  readonly #uses = new Map<string, SecretUse[]>();
  readonly #referrers = new Map<string, Referrer>();
  readonly #owners = new Map<string, KindAndName>();
  readonly #dependents = new Map<string, KindAndName[]>();
  readonly #pods: Referrer[] = [];
  #podsByWorkload?: Map<string, Referrer[]>;
  readonly #readingReleases = new Set<string>();
  readonly #complete = new Set<KindName>();

  readonly index: SecretIndex = {
    named: (name) => this.#byName.get(name) ?? [],
    all: () => [...this.#secrets.values()].flat(),
  };

  noteSecret(
    secret: Secret,
    more: Pick<InventoriedSecret, 'protection' | 'file' | 'expiresAt'> & { source?: string; app?: string } = {},
  ): InventoriedSecret {
    const { metadata, data, type, immutable } = secret;
    const { namespace, name, uid, annotations } = metadata;
    const origin = originOf(secret, more);
    const noted: InventoriedSecret = {
      namespace,
      name,
      uid,
      immutable,
      origin,
      type: showField(type),
      keys: [...data.keys()],
      owners: metadata.ownerReferences.map((owner) => ({ kind: owner.kind, name: owner.name })),
      protection: more.protection,
      release: releaseOf(metadata),
      foundBy: foundUnnamedBy(secret, origin),
      reloader: reloaderMarkOf(metadata),
      expiresAt: more.expiresAt,
      hasAllKeys: data.size > 0 && type !== TOKEN_TYPE && ![...annotations.keys()].some(asksForKeys),
      file: more.file,
      ...changesOf(secret),
    };
    addTo(this.#secrets, keyOf(noted), noted);
    addTo(this.#byName, name, noted);
    return noted;
  }

  /** Returns what is kept of an object, or nothing if it refers to no Secret. */
  noteReferrer(
    kind: KindName,
    metadata: Metadata,
    contents?: KnownContents,
    file?: string,
    mentions: readonly Reference[] = [],
  ): Referrer | undefined {
    const { namespace, name, generateName, uid, ownerReferences } = metadata;
    const id = `${kind.name}/${keyOf(metadata)}`;
    const [owner] = ownerReferences
      .filter(({ controller }) => controller || ownerReferences.length === 1)
      .map((one) => ({ kind: one.kind, name: one.name }));
    this.noteDependent(kind, metadata);
    if (owner && (kind === REPLICA_SET || kind === JOB)) this.#owners.set(id, owner);
    if (contents?.type === 'role') this.#noteRole(metadata, contents);

    const references = [...(contents?.references ?? []), ...mentions];
    if (references.length === 0) return undefined;
    const facts = contents?.type === 'workload' ? workloadFacts(kind, metadata, contents) : { sync: syncOf(contents) };
    const referrer: Referrer = {
      kind,
      metadata: { namespace, name, generateName, uid },
      references,
      file,
      owner,
      ...facts,
    };
    for (const reference of references)
      addTo(this.#uses, `${reference.namespace ?? namespace}/${reference.name}`, { referrer, reference });
    if (kind === POD) this.#pods.push(referrer);
    else this.#referrers.set(id, referrer);
    return referrer;
  }

  #noteRole(metadata: Metadata, { rules }: Role): void {
    const release = releaseOf(metadata);
    if (release && rules.some((rule) => readsAllBy(rule).length > 0)) this.#readingReleases.add(release);
  }

  noteDependent(kind: KindName, { name, ownerReferences }: Metadata): void {
    for (const owner of ownerReferences)
      if (owner.kind === SECRET.name) addTo(this.#dependents, owner.uid, { kind: kind.name, name });
  }

  /** The objects that a Secret owns. */
  dependentsOf({ uid }: InventoriedSecret): readonly KindAndName[] {
    return this.#dependents.get(uid) ?? [];
  }

  /** Says that every object of a kind has been noted. Files never show that, and neither does a list that broke off. */
  markComplete(kind: KindName): void {
    this.#complete.add(kind);
  }

  isComplete(kind: KindName): boolean {
    return this.#complete.has(kind);
  }

  referrer(namespace: string, { kind, name }: KindAndName): Referrer | undefined {
    return this.#referrers.get(`${kind}/${namespace}/${name}`);
  }

  /** The name of the Secret that an ExternalSecret or the like produces. */
  targetOf(kind: KindName, { namespace, name }: ObjectName): string | undefined {
    return this.referrer(namespace, { kind: kind.name, name })?.references.find(({ how }) => how === 'produces')?.name;
  }

  /** Files can define a Secret several times. */
  definitionsOf(name: ObjectName): readonly InventoriedSecret[] {
    return this.#secrets.get(keyOf(name)) ?? [];
  }

  secret(name: ObjectName): InventoriedSecret | undefined {
    return this.definitionsOf(name).at(-1);
  }

  usesOf(secret: ObjectName): SecretUse[] {
    const anywhere = secret.namespace === '' ? [] : (this.#uses.get(`/${secret.name}`) ?? []);
    return [...(this.#uses.get(keyOf(secret)) ?? []), ...anywhere];
  }

  producersOf(secret: ObjectName): Referrer[] {
    return this.usesOf(secret)
      .filter(({ reference }) => reference.how === 'produces')
      .map(({ referrer }) => referrer);
  }

  /** Whether a release has a role that reads any Secret, so that its program needs no reference to its own. */
  readsSecrets(release: string | undefined): boolean {
    return release !== undefined && this.#readingReleases.has(release);
  }

  /** What an object is part of, such as the Deployment of a Pod, or else the object itself. */
  topOf({ kind, metadata: { namespace, name }, owner }: Referrer): KindAndName {
    const isPart =
      owner && owner.kind !== 'Node' && (kind === POD || WORKLOAD_KINDS.some((one) => one.name === owner.kind));
    if (!isPart) return { kind: kind.name, name };
    let top = owner;
    for (let step = 0; step < MAX_GENERATIONS; step++)
      top = this.#owners.get(`${top.kind}/${namespace}/${top.name}`) ?? top;
    return top;
  }

  /** The Pods that are reported on an object: a workload's own. If it names no Secret itself, its first Pod takes its place. */
  podsOf(referrer: Referrer): readonly Referrer[] {
    const idOf = (one: Referrer): string => `${one.metadata.namespace} ${Object.values(this.topOf(one)).join('/')}`;
    this.#podsByWorkload ??= groupBy(this.#pods, idOf);
    const pods = this.#podsByWorkload.get(idOf(referrer)) ?? [];
    const reportedOn = this.referrer(referrer.metadata.namespace, this.topOf(referrer)) ?? pods[0];
    return reportedOn === referrer ? pods : [];
  }

  /** The names of all Secrets that are defined, made or referred to, in any namespace. */
  *secretNames(): Generator<string> {
    yield* this.#byName.keys();
    for (const [first] of this.#uses.values()) if (first) yield first.reference.name;
  }
}
