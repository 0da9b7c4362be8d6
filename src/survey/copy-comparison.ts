import type { Inventory } from '../inventory/inventory.ts';
import { markedCopiesAmong } from '../inventory/marked-copies.ts';
import type { Secret } from '../kinds/secret.ts';
import { qualifiedName } from '../text/words.ts';
import { marksOf, isMarkedCopy } from '../tools/index.ts';
import { fingerprintOf } from '../values/fingerprint.ts';

/** Compares marked copies with their sources, as the Secrets go by. It keeps fingerprints, and the inventory gets only the result. */
export class CopyComparison {
  readonly #fingerprints = new Map<string, ReadonlyMap<string, string>>();

  add({ metadata, data }: Secret): void {
    const marks = marksOf(metadata);
    if (!marks.allowsCopyIn && !isMarkedCopy(marks)) return;
    this.#fingerprints.set(
      qualifiedName(metadata),
      new Map([...data].map(([key, value]) => [key, fingerprintOf(value)])),
    );
  }

  /** Anyone can mark a Secret as a copy. So it is compared only with a source that would let it have the values anyway. */
  finish(inventory: Inventory): void {
    for (const [copy, [source, other]] of markedCopiesAmong(inventory.index.all())) {
      if (!source || other || !inventory.secret(source)?.marks.allowsCopyIn?.(copy.namespace)) continue;
      const [held, given] = [copy, source].map((secret) => this.#fingerprints.get(qualifiedName(secret)));
      const keys = held && given ? [...given.keys()].filter((key) => given.get(key) !== held.get(key)) : [];
      if (keys.length > 0) inventory.noteDifference(copy, { source, keys });
    }
  }
}
