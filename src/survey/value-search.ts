// Reads a cluster once, and says where some values stand and who uses those places. Values are compared while a page of
// the listing is in memory, and only names are kept.

import { ApiError } from '../cluster/client.ts';
import { resourceName } from '../cluster/discovery.ts';
import { itemsOfKind } from '../cluster/list-kind.ts';
import { refuseMissingNamespace } from '../cluster/namespaces.ts';
import { resourceOf } from '../cluster/paths.ts';
import { lastGitopsWrite } from '../gitops/last-writer.ts';
import { Inventory } from '../inventory/inventory.ts';
import { type Origin, originOf } from '../inventory/origin.ts';
import { type Referrer, controllerOf } from '../inventory/referrer.ts';
import { type SearchedObject, unparsedReferences } from '../inventory/unparsed-references.ts';
import { type User, type UserUse, usersOf, fullOriginOf } from '../inventory/users.ts';
import type { ValuePlace } from '../inventory/value-place.ts';
import { CONFIG_MAP } from '../kinds/config-map.ts';
import { WORKLOAD_KINDS } from '../kinds/index.ts';
import { JOB } from '../kinds/job.ts';
import type { KindName } from '../kinds/kind.ts';
import { type ObjectName, metadataSchema, type Metadata, type KindAndName } from '../kinds/metadata.ts';
import { POD } from '../kinds/pod.ts';
import { REPLICA_SET } from '../kinds/replica-set.ts';
import { SECRET, secretSchema } from '../kinds/secret.ts';
import { parseAs } from '../kinds/shape.ts';
import { fieldsAt } from '../text/fields.ts';
import { addTo } from '../text/groups.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { qualifiedName } from '../text/words.ts';
import { SERVED_KINDS, contentsOf, isMarkedCopy, marksOf, type KnownContents, type KnownKind } from '../tools/index.ts';
import type { Marks } from '../tools/tool.ts';
import { showKey, showName } from '../values/names.ts';
import { placeOf } from '../values/naming.ts';
import { type Match, ValueFinder, type SoughtValue } from '../values/value-finder.ts';
import { withConfigMapsAsSecrets, configMapAsSecret } from './config-map-users.ts';
import { otherKinds } from './other-kinds.ts';
import { type Sweep, type UnreadList, readList, type SurveyTarget, startSweep } from './sweep.ts';
import { type ObjectText, textsOfObject } from './texts-of-object.ts';
import { asUnchecked, asNotes } from './unread.ts';

/** A place, with the real names of its object and its key. */
export interface FoundPlace extends Pick<HoldingObject, 'renderedBy' | 'isUnapplied'> {
  /** For a workload's template: its Pods that run without the value. */
  readonly podsWithout: readonly string[];
  readonly place: ValuePlace;
  readonly object: ObjectName;
  readonly key: string;
}

export interface ValueSearch {
  /** By the id of the value. */
  readonly found: ReadonlyMap<string, readonly FoundPlace[]>;
  /** What is meant to be searched, and could not be. */
  readonly notSearched: readonly Unchecked[];
  /** The other kinds that could not be. */
  readonly notes: readonly string[];
  /** The ConfigMaps that hold a value, passing for Secrets, and the Pods that read them. */
  readonly configMaps: Inventory;
}

interface Hit extends Pick<ObjectText, 'part' | 'isRemnant'> {
  readonly id: string;
  readonly match: Match;
  readonly key: string;
  readonly shownKey: string;
}

interface HoldingObject extends Pick<Referrer, 'kind' | 'metadata' | 'owner'> {
  readonly hits: readonly Hit[];
  readonly origin: Origin;
  readonly renderedBy: Marks['renderedBy'];
  /** It applies its own spec, as a HelmRelease does, and has not yet. */
  readonly isUnapplied: boolean;
}

const SEARCHED_FIRST: readonly KindName[] = [SECRET, CONFIG_MAP, ...WORKLOAD_KINDS];

const HAVE_HELM_VALUES = new Set(['HelmRelease', 'Application']);

class Searcher {
  readonly #sweep: Sweep;
  readonly #finder: ValueFinder;
  readonly #holding: HoldingObject[] = [];
  /** By KIND/NAMESPACE/NAME of a workload that holds a value: its running Pods, and the values that they hold. */
  readonly #podsOfHolders = new Map<string, { name: string; ids: ReadonlySet<string> }[]>();
  readonly #secrets: Inventory;
  readonly configMaps = new Inventory();

  constructor(sweep: Sweep, finder: ValueFinder) {
    this.#sweep = sweep;
    this.#finder = finder;
    this.#secrets = sweep.scan.inventory;
  }

  search(kind: KindName): Promise<UnreadList[]> {
    const { cluster, namespace } = this.#sweep;
    const isEssential = SEARCHED_FIRST.includes(kind) || HAVE_HELM_VALUES.has(kind.name);
    const list = {
      resource: isEssential ? kind.plural : resourceName(resourceOf(kind)),
      judgedKind: isEssential ? kind : undefined,
    };
    return readList(this.#sweep, list, itemsOfKind(cluster, kind, namespace), (item) => {
      const metadata = parseAs(metadataSchema, fieldsAt(item, 'metadata'), kind.name);
      const hits = new Map<string, Hit>();
      try {
        for (const text of textsOfObject(item, kind, metadata)) this.#searchText(text, hits);
      } finally {
        this.#note(item, kind, metadata, [...hits.values()]);
      }
    });
  }

  #searchText({ bytes, takesShort, at, part, isRemnant }: ObjectText, hits: Map<string, Hit>): void {
    for (const [id, match] of this.#finder.find(bytes, takesShort)) {
      const [key, shownKey] = typeof at === 'string' ? [at, showKey(at)] : ['', placeOf(at) || 'the top'];
      hits.set(JSON.stringify([id, part, key, shownKey]), { id, match, part, isRemnant, key, shownKey });
    }
  }

  #note(item: unknown, kind: KindName, metadata: Metadata, hits: readonly Hit[]): void {
    const known = SERVED_KINDS.find((one) => one === kind);
    // Until something has been found, only what leads from a Pod to its workload is kept.
    const matters = hits.length > 0 || this.#holding.length > 0 || kind === REPLICA_SET || kind === JOB;
    const contents = known && matters ? contentsOf(known, item) : undefined;
    if (hits.length > 0) this.#noteHolding({ item, kind, metadata, contents }, hits);
    if (matters && kind !== SECRET) this.#noteUses({ item, kind, metadata, contents }, known);
    if (contents?.type === 'workload' && contents.containers?.length) this.#notePod(metadata, hits);
  }

  #notePod(metadata: Metadata, hits: readonly Hit[]): void {
    const { kind, name } = this.#secrets.topOf({ kind: POD, metadata, owner: controllerOf(metadata) });
    const pods = this.#podsOfHolders.get(`${kind}/${metadata.namespace}/${name}`);
    pods?.push({ name: metadata.name, ids: new Set(hits.map(({ id }) => id)) });
  }

  #noteHolding({ item, kind, metadata, contents }: SearchedObject, hits: readonly Hit[]): void {
    // Nothing starts from a finished Pod or an old revision.
    const isPast = (contents?.type === 'workload' && contents.idle) || kind.name === 'ControllerRevision';
    const { namespace, name, generateName } = metadata;
    if (contents?.type === 'workload') this.#podsOfHolders.set(`${kind.name}/${namespace}/${name}`, []);
    this.#holding.push({
      kind,
      metadata: { namespace, name, generateName },
      owner: controllerOf(metadata),
      renderedBy: marksOf(metadata).renderedBy,
      isUnapplied: contents?.type === 'tool' && contents.facts.keeps?.isApplied === false,
      origin: this.#originOf(item, kind, metadata),
      hits: hits.map((hit) => ({ ...hit, isRemnant: hit.isRemnant || isPast })),
    });
  }

  #noteUses(object: SearchedObject, known: KnownKind | undefined): void {
    const { item, kind, metadata, contents } = object;
    const mentions = unparsedReferences(object, this.#secrets.index, []);
    this.#secrets.noteReferrer(kind, metadata, contents && toHoldersIn(this.#secrets, contents), undefined, mentions);
    const hasConfigMaps = this.configMaps.index.inNamespace(metadata.namespace).length > 0;
    if (!known || contents?.type !== 'workload' || !hasConfigMaps) return;
    const { references } = contentsOf(known, withConfigMapsAsSecrets(item));
    this.configMaps.noteReferrer(
      kind,
      metadata,
      toHoldersIn(this.configMaps, { ...contents, references, driverMounts: [] }),
    );
  }

  /** A Secret or a ConfigMap goes into its inventory, for its users to be found. */
  #originOf(item: unknown, kind: KindName, metadata: Metadata): Origin {
    if (kind === CONFIG_MAP) return this.configMaps.noteSecret(configMapAsSecret(item)).origin;
    if (kind !== SECRET) return originOf({ metadata, type: '' }, {}, {});
    const secret = parseAs(secretSchema, item, SECRET.name);
    const gitops = lastGitopsWrite(secret, this.#sweep.policy.sourceOf, isMarkedCopy(marksOf(metadata)));
    return this.#secrets.noteSecret(secret, { source: gitops?.source, app: gitops?.app }).origin;
  }

  #usersOf(object: HoldingObject, { part, key, isRemnant }: Hit): User[] {
    if (isRemnant) return [];
    if (part === 'key') {
      const readsKey = ({ keys }: UserUse): boolean => !keys || keys.includes(showKey(key));
      const inventory = object.kind === SECRET ? this.#secrets : this.configMaps;
      return usersOf(inventory, object.metadata).filter(({ uses }) => uses.some(readsKey));
    }
    if (!WORKLOAD_KINDS.some((kind) => kind === object.kind)) return [];
    const top = this.#secrets.topOf(object);
    return [
      {
        kind: showKey(top.kind),
        namespace: object.metadata.namespace,
        name: showName(top.name),
        sure: true,
        required: false,
        uses: [],
      },
    ];
  }

  /** What a Pod or a revision has from its workload's template is said once, of the workload. */
  #repeatsWorkload(object: HoldingObject, hit: Hit, said: ReadonlySet<string>): boolean {
    const top = this.#secrets.topOf(object);
    return top.kind !== object.kind.name && said.has(idOfHit(object.metadata.namespace, top, hit));
  }

  places(): Map<string, FoundPlace[]> {
    const said = new Set(
      this.#holding.flatMap(({ kind, metadata: { namespace, name }, hits }) =>
        hits.map((hit) => idOfHit(namespace, { kind: kind.name, name }, hit)),
      ),
    );
    const found = new Map<string, FoundPlace[]>();
    for (const object of this.#holding) {
      const { kind, metadata } = object;
      const pods = this.#podsOfHolders.get(`${kind.name}/${qualifiedName(metadata)}`) ?? [];
      const secret = kind === SECRET ? this.#secrets.secret(metadata) : undefined;
      const origin = secret ? fullOriginOf(this.#secrets, secret) : object.origin;
      for (const hit of object.hits.filter((one) => !this.#repeatsWorkload(object, one, said))) {
        const { id, part, key, shownKey, match, isRemnant } = hit;
        const names = { kind: showKey(kind.name), namespace: metadata.namespace, name: showName(metadata.name) };
        addTo(found, id, {
          object: metadata,
          renderedBy: object.renderedBy,
          isUnapplied: object.isUnapplied,
          podsWithout:
            part === 'env' || part === 'argument' ? pods.filter(({ ids }) => !ids.has(id)).map((pod) => pod.name) : [],
          key,
          place: { ...names, part, key: shownKey, match, isRemnant, origin, users: this.#usersOf(object, hit) },
        });
      }
    }
    return found;
  }
}

const idOfHit = (namespace: string, { kind, name }: KindAndName, { id, part, key }: Hit): string =>
  JSON.stringify([namespace, kind, name, id, part, key]);

/** Without its references to anything that holds no sought value, so that the inventory stays small. */
function toHoldersIn({ index }: Inventory, contents: KnownContents): KnownContents {
  return { ...contents, references: contents.references.filter(({ name }) => index.named(name).length > 0) };
}

/** Throws if the cluster cannot be reached. */
export async function searchValues(target: SurveyTarget, sought: Iterable<SoughtValue>): Promise<ValueSearch> {
  const { cluster, namespace } = target;
  const searcher = new Searcher(startSweep(target), new ValueFinder(sought));
  const unread = await searcher.search(SECRET);
  for (const { error, object } of unread)
    if (!object && (!(error instanceof ApiError) || error.status === 401)) throw error;
  if (namespace !== undefined) await refuseMissingNamespace(cluster, namespace);
  const others = await otherKinds(cluster);
  const kinds = [...new Set([...SEARCHED_FIRST, ...SERVED_KINDS, ...others.kinds])].slice(1);
  for (const kind of kinds.filter(({ scope }) => namespace === undefined || scope === 'Namespaced'))
    unread.push(...(await searcher.search(kind)));
  return {
    found: searcher.places(),
    notSearched: unread.filter(({ judgedKind }) => judgedKind).map((list) => asUnchecked(list, namespace)),
    notes: asNotes([...unread.filter(({ judgedKind }) => !judgedKind), ...others.unread]),
    configMaps: searcher.configMaps,
  };
}
