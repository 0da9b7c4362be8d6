import { overloaded } from './uploads.ts';

/** A review that waits for a lookup holds a few findings, and perhaps a patch. */
interface Load {
  reviews: number;
  patchLength: number;
}

const MAX_IN_ALL: Readonly<Load> = { reviews: 2000, patchLength: 16 * 1024 * 1024 };
const MAX_IN_NAMESPACE: Readonly<Load> = { reviews: 500, patchLength: 4 * 1024 * 1024 };

const reaches = (load: Load, limit: Load): boolean =>
  load.reviews >= limit.reviews || load.patchLength > limit.patchLength;

/** Counts the reviews that wait for a lookup. One namespace can take only a part of the room. */
export class WaitingReviews {
  readonly #all: Load = { reviews: 0, patchLength: 0 };
  readonly #byNamespace = new Map<string, Load>();

  /** Throws if there is no room. Call the result when the review has its answer. */
  enter(namespace: string, patchLength: number): () => void {
    const own = this.#byNamespace.get(namespace) ?? { reviews: 0, patchLength: 0 };
    if (reaches(this.#all, MAX_IN_ALL) || reaches(own, MAX_IN_NAMESPACE)) throw overloaded();
    const add = (sign: number): void => {
      for (const load of [this.#all, own]) {
        load.reviews += sign;
        load.patchLength += sign * patchLength;
      }
    };
    add(1);
    this.#byNamespace.set(namespace, own);
    return () => {
      add(-1);
      if (own.reviews === 0) this.#byNamespace.delete(namespace);
    };
  }
}
