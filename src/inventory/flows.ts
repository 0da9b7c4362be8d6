import type { ObjectName } from '../kinds/metadata.ts';
import { SECRET } from '../kinds/secret.ts';
import { groupBy } from '../text/groups.ts';
import { type Flow, type Store } from '../tools/tool.ts';
import type { Referrer, SecretUse } from './referrer.ts';

/** A flow, with the object that has it. */
export interface OwnedFlow {
  readonly flow: Flow;
  readonly via: Referrer;
}

const idOfStore = ({ kind, namespace, name }: Store): string => `${kind}/${namespace}/${name}`;

/** The flows of all objects, and what their stores stand for. */
export class Flows {
  readonly #given: OwnedFlow[] = [];
  readonly #stores = new Map<string, Referrer>();
  /** By NAMESPACE/NAME, or by namespace alone where the name is open. Made when it is first needed. */
  #bySecret?: Map<string, OwnedFlow[]>;

  add(via: Referrer): void {
    const { flows = [], standsFor, kind, metadata } = via;
    for (const flow of flows) this.#given.push({ flow, via });
    if (standsFor !== undefined) this.#stores.set(idOfStore({ ...metadata, kind: kind.name }), via);
    if (flows.length > 0 || standsFor !== undefined) this.#bySecret = undefined;
  }

  /** Each, with what its store stands for, where that is known. */
  all(): OwnedFlow[] {
    return this.#given.map(({ flow, via }) => {
      const { standsFor, usualSpellingOf } = (flow.store && this.#stores.get(idOfStore(flow.store))) ?? {};
      const entry = usualSpellingOf && typeof flow.entry === 'string' ? usualSpellingOf(flow.entry) : flow.entry;
      return { flow: { ...flow, store: standsFor ?? flow.store, entry }, via };
    });
  }

  /** The uses that no reference shows: a Secret that is read as a store's entry, or that a selector may pick. */
  usesOf({ namespace, name }: ObjectName): SecretUse[] {
    this.#bySecret ??= groupBy(this.all(), readSecretsOf);
    const reading = [...(this.#bySecret.get(`${namespace}/${name}`) ?? []), ...(this.#bySecret.get(namespace) ?? [])];
    return reading
      .filter(({ flow }) => flow.direction === 'out of Secret' || typeof flow.entry === 'string' || flow.entry(name))
      .map(({ flow, via }) => {
        const possible = flow.direction === 'out of Secret' || typeof flow.entry !== 'string';
        return { referrer: via, reference: { how: 'field', name, namespace, possible, path: ['spec'] } };
      });
  }
}

/** The key of a flow in `#bySecret`. It is `/` for one that reads no Secret unnamed. */
function readSecretsOf({ flow: { direction, secret, store, entry }, via }: OwnedFlow): string {
  if (direction === 'out of Secret') return typeof secret === 'string' ? '/' : via.metadata.namespace;
  if (store?.kind !== SECRET.name) return '/';
  return typeof entry === 'string' ? `${store.namespace}/${entry}` : store.namespace;
}
