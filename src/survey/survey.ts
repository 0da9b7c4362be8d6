import { ApiError, type Cluster, hasStatus, readIfPresent } from '../cluster/client.ts';
import { resourceName } from '../cluster/discovery.ts';
import { decryptionReader } from '../cluster/kustomizations.ts';
import { itemsOfKind } from '../cluster/list-kind.ts';
import { itemsOf } from '../cluster/list.ts';
import type { Lookups } from '../cluster/lookups.ts';
import { ownerReader } from '../cluster/owners.ts';
import { pathTo, resourceOf, SECRETS } from '../cluster/paths.ts';
import { renewalReader } from '../cluster/renewals.ts';
import { unreadableSecret } from '../cluster/secrets.ts';
import { EVERY_KIND, type InventoriedSecret, OTHER_KINDS } from '../inventory/inventory.ts';
import { mentionsIn } from '../inventory/mentions.ts';
import { seemsUnused } from '../inventory/users.ts';
import { type KnownKind, SERVED_KINDS } from '../kinds/index.ts';
import type { KindName } from '../kinds/kind.ts';
import { metadataSchema, type ObjectName } from '../kinds/metadata.ts';
import { HELM_RELEASE_TYPE, SECRET } from '../kinds/secret.ts';
import { parseAs } from '../kinds/shape.ts';
import { judge } from '../policy/judge.ts';
import type { Policy } from '../policy/policy.ts';
import { Scan } from '../scan/scan.ts';
import { fieldsAt } from '../text/fields.ts';
import { groupBy } from '../text/groups.ts';
import { causeOf, Problem } from '../text/problem.ts';
import { printable, qualifiedName } from '../text/words.ts';
import { containerSettings, listedSubject, settingsSubjects } from './listed-object.ts';
import { otherKinds } from './other-kinds.ts';
import { storedSecretFindings, storedSecretSubject } from './stored-secret.ts';

export interface Surveyed {
  readonly cluster: Cluster;
  readonly policy: Policy;
  /** Without it, all of them. */
  readonly namespace?: string;
  readonly now: number;
  readonly onProgress?: (resource: string, objects: number) => void;
}

const METADATA_ONLY = { accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1' };
const SHOWN = 8;

/** Reads a cluster into a Scan, and changes nothing. Only one page of objects is held at a time. */
export class Survey {
  readonly scan: Scan;
  /** What could not be listed, and why. */
  readonly unread = new Map<string, unknown>();
  readonly #of: Surveyed;
  readonly #lookups: Lookups;

  constructor(of: Surveyed) {
    this.#of = of;
    this.scan = new Scan('audit', of.policy);
    const { notChecked } = this.scan.report;
    const failed = (error: unknown, resource: string): void => {
      if (!hasStatus(error, 404) && !notChecked.some((unchecked) => unchecked.resource === resource))
        notChecked.push({ resource, message: causeOf(error) });
    };
    this.#lookups = {
      decryption: decryptionReader(of.cluster, failed),
      owner: ownerReader(of.cluster, failed),
      renewal: renewalReader(of.cluster),
    };
  }

  async #addSecret(item: unknown): Promise<void> {
    const subject = await storedSecretSubject(item, this.#of.policy, this.#lookups, this.#of.now);
    this.scan.add(subject, storedSecretFindings(subject, this.#of.policy));
  }

  /** All Secrets but Helm's release records. */
  async secrets(): Promise<void> {
    const items = itemsOf(this.#of.cluster, pathTo(SECRETS, this.#of.namespace), {
      query: { fieldSelector: `type!=${HELM_RELEASE_TYPE}` },
    });
    const complete = await this.#sweep(SECRET, items, (item) => this.#addSecret(item));
    if (complete) this.scan.inventory.markComplete(SECRET);
    const error = this.unread.get(SECRET.plural);
    // Without a connection or valid credentials, there is no point in going on.
    if (!complete && this.scan.report.objects === 0 && (!(error instanceof ApiError) || error.status === 401))
      throw error;
  }

  async secret(name: ObjectName): Promise<InventoriedSecret> {
    const item = await readIfPresent(this.#of.cluster, pathTo(SECRETS, name.namespace, name.name)).catch(
      (error: unknown) => {
        throw unreadableSecret(name, error);
      },
    );
    if (item !== undefined) await this.#addSecret(item);
    const secret = this.scan.inventory.secret(name);
    if (!secret) throw new Problem(`there is no Secret ${qualifiedName(name)}`);
    return secret;
  }

  /** Notes which of a Secret's neighbours it owns, without asking for their data. */
  async dependentSecrets({ namespace }: ObjectName): Promise<void> {
    const items = itemsOfKind(this.#of.cluster, SECRET, namespace, METADATA_ONLY);
    await this.#sweep({ ...SECRET, plural: 'other secrets' }, items, (item) =>
      this.scan.inventory.noteDependent(SECRET, parseAs(metadataSchema, fieldsAt(item, 'metadata'), SECRET.name)),
    );
  }

  /** Judges the objects of these kinds. Secrets come first, so that their names can be recognised. */
  async known(kinds: readonly KnownKind[] = SERVED_KINDS): Promise<void> {
    const { cluster, namespace, policy, now } = this.#of;
    const { scan } = this;
    for (const kind of kinds.filter(({ scope }) => namespace === undefined || scope === 'Namespaced')) {
      const complete = await this.#sweep(kind, itemsOfKind(cluster, kind, namespace), (item) => {
        const subject = listedSubject(item, kind, now);
        const findings = [subject, ...settingsSubjects(item, subject)].flatMap((one) => judge(one, policy));
        scan.add(
          subject,
          findings,
          undefined,
          mentionsIn(item, subject.metadata.namespace, subject, scan.inventory.index),
        );
      });
      if (complete) scan.inventory.markComplete(kind);
    }
  }

  /**
   * Searches all other kinds for references. From one namespace it looks at what usually reaches across, and at the
   * rest of the cluster only if a Secret seems unused.
   */
  async references(): Promise<void> {
    const { cluster, namespace } = this.#of;
    const { inventory } = this.scan;
    const unreadBefore = this.unread.size;
    const others = await otherKinds(cluster, (resource, error) => this.unread.set(resource, error));
    const reachesAcross = (kind: KindName): boolean => kind.scope === 'Cluster' || kind.name === 'Gateway';
    for (const kind of others.filter((one) => namespace === undefined || one.scope === 'Namespaced'))
      await this.#search(kind, namespace);
    if (this.unread.size === unreadBefore) inventory.markComplete(OTHER_KINDS);
    if (namespace !== undefined) {
      const all = [...SERVED_KINDS, ...others];
      for (const kind of all.filter(reachesAcross)) await this.#search(kind, undefined, namespace);
      if (this.unread.size > 0 || ![...inventory.index.all()].some((secret) => seemsUnused(inventory, secret))) return;
      for (const kind of all.filter((one) => !reachesAcross(one))) await this.#search(kind, undefined, namespace);
    }
    if (this.unread.size === 0) inventory.markComplete(EVERY_KIND);
  }

  /** Moves what was not read into the report. With `strict`, a kind that is not optional makes it incomplete. */
  noteUnread(strict: boolean): void {
    const { notChecked, notes } = this.scan.report;
    const minor = [...this.unread].filter(([resource, error]) => {
      const kind = [SECRET, ...SERVED_KINDS].find(({ plural }) => plural === resource);
      const outside = this.#of.namespace !== undefined && kind?.scope === 'Cluster';
      if (!strict || !kind || outside || (kind.optional && hasStatus(error, 403))) return true;
      const advice = hasStatus(error, 403)
        ? `; get the right to list them${this.#of.namespace === undefined ? ', or pass -n' : ''}`
        : '';
      notChecked.push({ resource, message: causeOf(error) + advice });
      return false;
    });
    for (const [reason, same] of groupBy(minor, ([, error]) =>
      hasStatus(error, 403) ? 'this account may not list them' : causeOf(error),
    )) {
      const more = same.length > SHOWN ? ` and ${same.length - SHOWN} more` : '';
      notes.push(
        `Left out, as ${reason}: ${printable(
          same
            .slice(0, SHOWN)
            .map(([resource]) => resource)
            .join(', '),
        )}${more}.`,
      );
    }
    if (minor.length > 0 && strict) notes.push('So no Secret is called unused.');
  }

  async #search(kind: KindName, namespace: string | undefined, apartFrom?: string): Promise<void> {
    const { inventory } = this.scan;
    const known = SERVED_KINDS.find((one) => one === kind);
    // A definition is large, and only its annotations can name a Secret.
    const call = kind.plural === 'customresourcedefinitions' ? METADATA_ONLY : undefined;
    const resource =
      apartFrom !== undefined && kind.scope === 'Namespaced'
        ? `${kind.plural} of other namespaces`
        : known
          ? kind.plural
          : resourceName(resourceOf(kind));
    await this.#sweep({ ...kind, plural: resource }, itemsOfKind(this.#of.cluster, kind, namespace, call), (item) => {
      const metadata = parseAs(metadataSchema, fieldsAt(item, 'metadata'), kind.name);
      if (metadata.namespace === apartFrom) return;
      if (apartFrom === undefined)
        for (const subject of containerSettings(item, kind, metadata, this.#of.now))
          this.scan.addPart(judge(subject, this.#of.policy));
      const contents = known?.parse(item);
      const mentions = mentionsIn(item, metadata.namespace, contents, inventory.index);
      if (mentions.length > 0 || contents?.type === 'role')
        inventory.noteReferrer(kind, metadata, contents, undefined, mentions);
      else inventory.noteDependent(kind, metadata);
    });
  }

  async #sweep(
    { plural }: KindName,
    items: AsyncIterable<unknown>,
    add: (item: unknown) => Promise<void> | void,
  ): Promise<boolean> {
    const { report } = this.scan;
    try {
      for await (const item of items) {
        await add(item);
        if (report.objects % 100 === 1) this.#of.onProgress?.(plural, report.objects);
      }
      return true;
    } catch (error) {
      this.unread.set(plural, error);
      return false;
    }
  }
}
