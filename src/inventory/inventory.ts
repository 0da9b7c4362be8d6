import { WORKLOAD_KINDS } from '../kinds/index.ts';
import { JOB } from '../kinds/job.ts';
import type { KindName, Reference } from '../kinds/kind.ts';
import type { KindAndName, Metadata, ObjectName } from '../kinds/metadata.ts';
import { POD } from '../kinds/pod.ts';
import { REPLICA_SET } from '../kinds/replica-set.ts';
import { readsAllBy, type Role } from '../kinds/role.ts';
import { SECRET, type Secret } from '../kinds/secret.ts';
import { addTo, groupBy } from '../text/groups.ts';
import type { KnownContents } from '../tools/index.ts';
import type { ControllerFlag, ProvidedMount } from '../tools/tool.ts';
import { appOf } from './app.ts';
import { Flows } from './flows.ts';
import { inventoried, type InventoriedSecret, type SecretContext } from './inventoried-secret.ts';
import { KustomizeBuilds } from './kustomize-builds.ts';
import { releaseOf } from './origin.ts';
import { controllerOf, referenceOfMount, type Referrer, referrerOf, type SecretUse } from './referrer.ts';
import { SecretIndex } from './secret-index.ts';

/** Stands for every kind that the cluster serves, once each has been searched for references. */
export const EVERY_KIND: KindName = { name: '*', plural: '*', scope: 'Cluster', apiVersions: [''] };

/** Stands for the kinds without a parser, in the namespaces that were asked for. */
export const OTHER_KINDS: KindName = { ...EVERY_KIND };

const keyOf = ({ namespace, name }: ObjectName): string => `${namespace}/${name}`;

/** How many owners are followed up from a Pod. Owner references can form a circle. */
const MAX_GENERATIONS = 5;

/** A bare name can stand in any number of namespaces. This many are named as possible uses of a Secret that has no other. */
const MAX_FAR_MENTIONS = 3;

export interface CopyDifference {
  readonly source: ObjectName;
  readonly keys: readonly string[];
}

/** What the first pass has seen, for the rules that need several objects. It holds names, and never a value. */
export class Inventory {
  readonly builds = new KustomizeBuilds();
  readonly index = new SecretIndex<InventoriedSecret>();
  readonly flows = new Flows();
  /** The one namespace that was read, if not all were. */
  readonly namespace?: string;
  /** By NAMESPACE/NAME. What an object outside all namespaces names without one is under /NAME. */
  readonly #uses = new Map<string, SecretUse[]>();
  /** By NAMESPACE/NAME. Apart from the uses, since each of thousands of users may ask for them. */
  readonly #producers = new Map<string, Referrer[]>();
  /** By name, the references that leave the namespace open. */
  readonly #farUses = new Map<string, SecretUse[]>();
  /** By the KIND/NAMESPACE/NAME of what is mounted. */
  readonly #mounts = new Map<string, { referrer: Referrer; mount: ProvidedMount }[]>();
  readonly #flags: ControllerFlag[] = [];
  readonly #differing = new Map<InventoriedSecret, CopyDifference>();
  readonly #referrers = new Map<string, Referrer>();
  readonly #owners = new Map<string, KindAndName>();
  readonly #dependents = new Map<string, KindAndName[]>();
  readonly #pods: Referrer[] = [];
  #podsByWorkload?: Map<string, Referrer[]>;
  readonly #readingReleases = new Set<string>();
  /** By uid. */
  readonly #apps = new Map<string, string>();
  readonly #complete = new Set<KindName>();

  constructor(namespace?: string) {
    this.namespace = namespace;
  }

  noteSecret(secret: Secret, context: SecretContext = {}): InventoriedSecret {
    const noted = inventoried(secret, context);
    this.index.add(noted);
    return noted;
  }

  /** Returns what is kept of an object, or nothing if it has nothing to do with any Secret. */
  noteReferrer(
    kind: KindName,
    metadata: Metadata,
    contents?: KnownContents,
    file?: string,
    mentions: readonly Reference[] = [],
  ): Referrer | undefined {
    const id = `${kind.name}/${keyOf(metadata)}`;
    const owner = controllerOf(metadata);
    this.noteDependent(kind, metadata);
    if (owner && (kind === REPLICA_SET || kind === JOB)) this.#owners.set(id, owner);
    if (contents?.type === 'role') this.#noteRole(metadata, contents);
    this.#flags.push(...(contents?.flags ?? []));

    const referrer = referrerOf(kind, metadata, contents, mentions, file);
    if (!referrer) return undefined;
    for (const reference of referrer.references) this.#noteUse({ referrer, reference });
    for (const mount of referrer.mounts ?? [])
      addTo(this.#mounts, `${mount.kind}/${metadata.namespace}/${mount.name}`, { referrer, mount });
    this.flows.add(referrer);
    if (kind === POD) this.#pods.push(referrer);
    else this.#referrers.set(id, referrer);
    return referrer;
  }

  #noteUse(use: SecretUse): void {
    const { anywhere, how, name, namespace = use.referrer.metadata.namespace } = use.reference;
    if (!anywhere && how === 'produces') addTo(this.#producers, keyOf({ namespace, name }), use.referrer);
    if (!anywhere) addTo(this.#uses, keyOf({ namespace, name }), use);
    else if (how !== 'mention' || (this.#farUses.get(name)?.length ?? 0) < MAX_FAR_MENTIONS)
      addTo(this.#farUses, name, use);
  }

  /** Says that a marked copy does not hold what its source does. */
  noteDifference(copy: InventoriedSecret, difference: CopyDifference): void {
    this.#differing.set(copy, difference);
  }

  differenceOf(copy: InventoriedSecret): CopyDifference | undefined {
    return this.#differing.get(copy);
  }

  /** Whether a tool's controller runs with a flag, for a namespace. */
  hasFlag(name: string, namespace: string): boolean {
    return this.#flags.some((flag) => flag.name === name && flag.appliesIn(namespace));
  }

  get pods(): readonly Referrer[] {
    return this.#pods;
  }

  referrers(): Referrer[] {
    return [...this.#pods, ...this.#referrers.values()];
  }

  #noteRole(metadata: Metadata, { rules }: Role): void {
    const release = releaseOf(metadata);
    if (release && rules.some((rule) => readsAllBy(rule).length > 0)) this.#readingReleases.add(release);
  }

  noteDependent(kind: KindName, { name, ownerReferences }: Metadata): void {
    for (const owner of ownerReferences)
      if (owner.kind === SECRET.name) addTo(this.#dependents, owner.uid, { kind: kind.name, name });
  }

  noteApp(metadata: Metadata): void {
    const app = metadata.uid && appOf(metadata);
    if (app) this.#apps.set(metadata.uid, app);
  }

  appOf(uid = ''): string | undefined {
    return this.#apps.get(uid);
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

  secret(name: ObjectName): InventoriedSecret | undefined {
    return this.index.definitionsOf(name).at(-1);
  }

  usesOf(secret: ObjectName): SecretUse[] {
    const unplaced = secret.namespace === '' ? [] : (this.#uses.get(`/${secret.name}`) ?? []);
    const near = [
      ...(this.#uses.get(keyOf(secret)) ?? []),
      ...unplaced,
      ...this.flows.usesOf(secret),
      ...this.#mountsOf(secret),
    ];
    const isUsedNear = near.some(({ reference }) => reference.how !== 'produces');
    const far = this.#farUses.get(secret.name) ?? [];
    return [...near, ...far.filter(({ reference }) => !isUsedNear || reference.how !== 'mention')];
  }

  /** A workload that mounts what a Secret is made from has the same values, in files. */
  #mountsOf(secret: ObjectName): SecretUse[] {
    return this.producersOf(secret)
      .flatMap(({ kind, metadata }) => this.#mounts.get(`${kind.name}/${keyOf(metadata)}`) ?? [])
      .map(({ referrer, mount }) => ({ referrer, reference: referenceOfMount(mount, secret.name) }));
  }

  producersOf(secret: ObjectName): readonly Referrer[] {
    return this.#producers.get(keyOf(secret)) ?? [];
  }

  /** Whether a release has a role that reads any Secret, so that its program needs no reference to its own. */
  readsSecrets(release: string | undefined): boolean {
    return release !== undefined && this.#readingReleases.has(release);
  }

  /** What an object is part of, such as the Deployment of a Pod, or else the object itself. */
  topOf({ kind, metadata: { namespace, name }, owner }: Pick<Referrer, 'kind' | 'metadata' | 'owner'>): KindAndName {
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
    for (const { name } of this.index.all()) yield name;
    for (const [first] of this.#uses.values()) if (first) yield first.reference.name;
  }
}
