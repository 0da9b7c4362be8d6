// Which Secrets hold the same values, as far as marks and flows tell. Each Secret taps places: an entry of a store, or a
// Secret of this cluster, its own included. Two that tap one place are linked.
import { isDeepStrictEqual } from 'node:util';
import { selects } from '../kinds/label-selector.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { SECRET } from '../kinds/secret.ts';
import { groupBy } from '../text/groups.ts';
import { qualifiedName } from '../text/words.ts';
import { type Flow, secretsOfNamespace } from '../tools/tool.ts';
import { isUuid } from '../values/appearance.ts';
import { isVersionedName, stemOf } from '../values/versioned-name.ts';
import type { OwnedFlow } from './flows.ts';
import { type Marked, markedCopiesAmong } from './marked-copies.ts';
import type { Referrer } from './referrer.ts';

export interface ListedSecret extends Marked {
  readonly labels: ReadonlyMap<string, string>;
}

/** One end of a link. */
export interface Side extends Pick<Flow, 'property' | 'pinnedTo' | 'key' | 'isVerbatim' | 'withholds'> {
  readonly secret: ObjectName;
  readonly role: 'source' | 'reader';
  /** The object through which the values pass. A marked copy has none. */
  readonly via?: Referrer;
}

export interface Link {
  readonly here: Side;
  readonly there: Side;
}

/** A Secret that reads another version of an entry. Both entries are spelled as a Secret's name would be. */
export interface OtherVersion {
  readonly reader: ObjectName;
  readonly entry: string;
  readonly own: string;
  /** What reads `own`. */
  readonly via?: Referrer;
  /** The reader reads `own` as well. */
  readonly readsBoth: boolean;
}

type Tap = Side & Pick<Flow, 'store' | 'entry'>;

const placeOfTap = ({ store, entry }: Tap): string | undefined =>
  store && typeof entry === 'string' ? JSON.stringify([store.kind, store.namespace, store.name, entry]) : undefined;

const isLocal = ({ store }: Tap): boolean => store?.kind === SECRET.name;

/** With its version at the end: `prod-db-v2` for `prod/DB_v2`, and `login-db-v2` for `db-v2/login`. Empty for a pattern. */
function nameOfEntry({ entry }: Tap): string {
  const parts = typeof entry === 'string' ? entry.toLowerCase().replaceAll('_', '-').split('/') : [];
  const versioned = parts.findLastIndex((part) => isVersionedName(`-${part}`));
  return (versioned === -1 ? parts : [...parts.toSpliced(versioned, 1), parts[versioned]]).join('-');
}

function sharesEntry({ entry: one }: Tap, { entry: other }: Tap): boolean {
  if (typeof one === 'string') return typeof other === 'string' ? one === other : other(one);
  return typeof other !== 'string' || one(other);
}

/** One store may have in its settings what the other has in the path. */
function isNamesake(tap: Tap, otherTap: Tap): boolean {
  const [one, other] = [tap.entry, otherTap.entry];
  if (typeof one !== 'string' || typeof other !== 'string') return sharesEntry(tap, otherTap);
  return `/${one}`.endsWith(`/${other}`) || `/${other}`.endsWith(`/${one}`);
}

const sharesStore = (one: Tap, other: Tap): boolean =>
  one.store && other.store ? isDeepStrictEqual(one.store, other.store) : !isLocal(one) && !isLocal(other);

const sharesProperty = (one: Tap, other: Tap): boolean =>
  !one.property || !other.property || one.property === other.property;

/** Whether all that passes goes to or from a key that is none of these. */
export const isOtherKey = ({ key, isVerbatim }: Side, keys: readonly string[] | undefined): boolean =>
  isVerbatim && !!key && !!keys && !keys.includes(key);

const opposite = ({ role }: Side): Side['role'] => (role === 'source' ? 'reader' : 'source');

function ownTap(secret: ObjectName, role: Side['role']): Tap {
  return { secret, role, isVerbatim: true, store: secretsOfNamespace(secret.namespace), entry: secret.name };
}

export class Copies {
  readonly #byNamespace: Map<string, ListedSecret[]>;
  readonly #taps: Tap[];
  readonly #bySecret: Map<string, Tap[]>;
  /** Those with a pattern, or with no one store, are under undefined. */
  readonly #byPlace: Map<string | undefined, Tap[]>;
  /** Those that read from outside the cluster, by their entry's name without a version. */
  readonly #byStem: Map<string, Tap[]>;

  constructor(secrets: readonly ListedSecret[], flows: readonly OwnedFlow[]) {
    this.#byNamespace = groupBy(secrets, ({ namespace }) => namespace);
    const marked = [...markedCopiesAmong(secrets)].flatMap(([{ namespace, name }, sources]) =>
      sources.map((source) => ({ ...ownTap(source, 'reader'), secret: { namespace, name } })),
    );
    this.#taps = [...marked, ...flows.flatMap((flow) => this.#tapsOfFlow(flow))];
    this.#bySecret = groupBy(this.#taps, ({ secret }) => qualifiedName(secret));
    this.#byPlace = groupBy(this.#taps, placeOfTap);
    const outside = this.#taps.filter((tap) => tap.role === 'reader' && !isLocal(tap));
    this.#byStem = groupBy(outside, (tap) => stemOf(nameOfEntry(tap)));
  }

  #tapsOfFlow({ flow: { secret, direction, ...rest }, via }: OwnedFlow): Tap[] {
    const { namespace } = via.metadata;
    const role = direction === 'into Secret' ? 'reader' : 'source';
    const names =
      typeof secret === 'string' ? [secret] : this.#namesIn(namespace, ({ labels }) => selects(secret, labels));
    return names.map((name) => ({ ...rest, secret: { namespace, name }, role, via }));
  }

  #namesIn(namespace: string, isWanted: (secret: ListedSecret) => boolean): string[] {
    return (this.#byNamespace.get(namespace) ?? []).filter(isWanted).map(({ name }) => name);
  }

  #sharingEntry(tap: Tap): Tap[] {
    const place = placeOfTap(tap);
    const near = place === undefined ? this.#taps : [place, undefined].flatMap((one) => this.#byPlace.get(one) ?? []);
    return near.filter((other) => sharesStore(tap, other) && sharesEntry(tap, other));
  }

  #sharingPlace(tap: Tap): Tap[] {
    return this.#sharingEntry(tap).filter((other) => sharesProperty(tap, other));
  }

  #outsideTapsOf(secret: ObjectName): Tap[] {
    return (this.#bySecret.get(qualifiedName(secret)) ?? []).filter((tap) => !isLocal(tap));
  }

  /** The other ends of a tap. Those that read one Secret are linked through that, and those that read one entry directly. */
  #counterpartsOf(tap: Tap): Tap[] {
    const { store, entry } = tap;
    if (!store || !isLocal(tap))
      return this.#sharingPlace(tap).filter(({ role }) => role === 'reader' || tap.role === 'reader');
    const names = typeof entry === 'string' ? [entry] : this.#namesIn(store.namespace, ({ name }) => entry(name));
    return names.map((name) => ownTap({ namespace: store.namespace, name }, opposite(tap)));
  }

  /** The links of a Secret to others, its sources first. */
  linksOf(secret: ObjectName): Link[] {
    const id = qualifiedName(secret);
    const inward = this.#sharingPlace(ownTap(secret, 'source')).map((there) => ({
      here: ownTap(secret, opposite(there)),
      there,
    }));
    const outward = (this.#bySecret.get(id) ?? []).flatMap((here) =>
      this.#counterpartsOf(here).map((there) => ({ here, there })),
    );
    return [...outward, ...inward]
      .filter(({ there }) => qualifiedName(there.secret) !== id)
      .sort((one, other) => Number(other.there.role === 'source') - Number(one.there.role === 'source'));
  }

  /** The links to those that read another property of one of a Secret's entries. One may be made of the other, as a URL is. */
  linksToOtherParts(secret: ObjectName): Link[] {
    return this.#outsideTapsOf(secret).flatMap((here) =>
      this.#sharingEntry(here)
        .filter((there) => there.role === 'reader' && !sharesProperty(here, there))
        .filter((there) => qualifiedName(there.secret) !== qualifiedName(secret))
        // The two are never equal, so they are not compared as a copy and its source are.
        .map((there) => ({ here: { ...here, isVerbatim: false }, there: { ...there, isVerbatim: false } })),
    );
  }

  listed({ namespace, name }: ObjectName): ListedSecret | undefined {
    return this.#byNamespace.get(namespace)?.find((secret) => secret.name === name);
  }

  /** The names in a namespace that may have links: those of its Secrets, and those that a copy still names. */
  linkedNamesIn(namespace: string): string[] {
    const tapped = this.#taps.filter((tap) => isLocal(tap) && tap.store?.namespace === namespace);
    return [
      ...this.#namesIn(namespace, () => true),
      ...tapped.flatMap(({ entry }) => (typeof entry === 'string' ? entry : [])),
    ];
  }

  /** The objects that send a Secret to a store outside the cluster, or into another Secret. */
  sendersOf(secret: ObjectName, keys?: readonly string[]): Referrer[] {
    const taps = this.#bySecret.get(qualifiedName(secret)) ?? [];
    const sending = taps.filter(
      ({ role, key }) => role === 'source' && (key === undefined || !keys || keys.includes(key)),
    );
    return [...new Set(sending.flatMap(({ via }) => via ?? []))];
  }

  /** Those that read another version of a tap's entry, from any store. */
  #withOtherVersion(tap: Tap): Tap[] {
    const own = nameOfEntry(tap);
    const stem = stemOf(own);
    // In a store, a UUID tells one database or tenant from another.
    if (stem === own || isUuid(own.slice(stem.length + 1))) return [];
    return (this.#byStem.get(stem) ?? []).filter(({ entry }) => entry !== tap.entry);
  }

  /** Where a Secret reads the entry `db-v2` of a store, those that read `db-v1` or `db` of it. */
  readersOfOtherVersions(secret: ObjectName, keys?: readonly string[]): OtherVersion[] {
    const taps = this.#outsideTapsOf(secret).filter((tap) => !isOtherKey(tap, keys));
    return taps.flatMap((tap) =>
      this.#withOtherVersion(tap)
        .filter((other) => sharesStore(tap, other))
        .map((other) => ({
          reader: other.secret,
          entry: nameOfEntry(other),
          own: nameOfEntry(tap),
          via: tap.via,
          readsBoth: this.#outsideTapsOf(other.secret).some(({ entry }) => entry === tap.entry),
        })),
    );
  }

  /** The objects that read a Secret's entry, or a version of it, from a store of another name. That may be the same one. */
  readersOfNamesakes(secret: ObjectName): Referrer[] {
    const namesakes = this.#outsideTapsOf(secret).flatMap((tap) =>
      [...this.#taps.filter((other) => isNamesake(tap, other)), ...this.#withOtherVersion(tap)].filter(
        (other) => !isLocal(other) && !sharesStore(tap, other),
      ),
    );
    return [...new Set(namesakes.flatMap(({ via }) => via ?? []))];
  }
}
