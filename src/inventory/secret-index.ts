import type { ObjectName } from '../kinds/metadata.ts';
import { addTo, remembered } from '../text/groups.ts';
import { qualifiedName } from '../text/words.ts';

/** What the search for references needs to know of a Secret. */
export interface IndexedSecret extends ObjectName {
  readonly keys: readonly string[];
}

const partsOf = (name: string): string[] => name.split(/[-.]/);

/** The Secrets that exist, to be found by name. */
export class SecretIndex<Entry extends IndexedSecret = IndexedSecret> {
  readonly #byId = new Map<string, Entry[]>();
  readonly #byName = new Map<string, Entry[]>();
  readonly #byNamespace = new Map<string, Entry[]>();
  /** By namespace, and then by each part of the name. Made when it is first needed. */
  readonly #byPart = new Map<string, Map<string, Entry[]>>();

  add(secret: Entry): void {
    addTo(this.#byId, qualifiedName(secret), secret);
    addTo(this.#byName, secret.name, secret);
    addTo(this.#byNamespace, secret.namespace, secret);
    this.#byPart.clear();
  }

  /** Files can define a Secret several times. */
  definitionsOf(name: ObjectName): readonly Entry[] {
    return this.#byId.get(qualifiedName(name)) ?? [];
  }

  named(name: string): readonly Entry[] {
    return this.#byName.get(name) ?? [];
  }

  inNamespace(namespace: string): readonly Entry[] {
    return this.#byNamespace.get(namespace) ?? [];
  }

  all(): Entry[] {
    return [...this.#byId.values()].flat();
  }

  /** Those whose names have another in them, between dashes or dots. Without a namespace, in all. */
  builtFrom(name: string, namespace: string): Entry[] {
    const byPart = remembered(this.#byPart, namespace, () => {
      const parts = new Map<string, Entry[]>();
      for (const secret of namespace === '' ? this.all() : this.inNamespace(namespace))
        for (const part of new Set(partsOf(secret.name))) addTo(parts, part, secret);
      return parts;
    });
    const spelt = (text: string): string => `-${partsOf(text).join('-')}-`;
    const [fewest = []] = partsOf(name)
      .map((part) => byPart.get(part) ?? [])
      .sort((one, other) => one.length - other.length);
    return fewest.filter((secret) => spelt(secret.name).includes(spelt(name)));
  }
}
