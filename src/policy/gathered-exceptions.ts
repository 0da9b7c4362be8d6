import type { SecretException } from '../kinds/secret-exception.ts';
import { groupBy } from '../text/groups.ts';
import { ExceptionStore } from './exception-store.ts';
import { canCount, type Delegation, type ExceptionFinder, standingOf } from './exceptions.ts';

/** The exceptions of one reading of a cluster. They count within the same limits as in the webhook. */
export class GatheredExceptions {
  /** Those without effect are kept only to say why. They have limits of their own, and so take no room from the others. */
  readonly idle = new ExceptionStore();
  readonly counting = new ExceptionStore((leftOut) => this.idle.add({ ...leftOut, isOverLimit: true }));
  readonly #delegation: Delegation | undefined;
  readonly #now: number;

  constructor(delegation: Delegation | undefined, now: number) {
    this.#delegation = delegation;
    this.#now = now;
  }

  add(exception: SecretException): void {
    const standing = standingOf(exception, this.#delegation, this.#now);
    (canCount(standing) ? this.counting : this.idle).add(exception);
  }

  *in(namespace: string): Generator<SecretException> {
    yield* this.counting.in(namespace);
    yield* this.idle.in(namespace);
  }
}

/** Files can hold one name several times, as the overlays of two clusters do, and then each counts. */
export function exceptionsOfFiles(
  exceptions: readonly SecretException[],
  delegation: Delegation | undefined,
  now: number,
): { readonly in: ExceptionFinder } {
  const leftOut = new Set<SecretException>();
  const store = new ExceptionStore((exception) => leftOut.add(exception));
  for (const exception of exceptions) if (canCount(standingOf(exception, delegation, now))) store.add(exception);
  const marked = exceptions.map((one): SecretException => (leftOut.has(one) ? { ...one, isOverLimit: true } : one));
  const byNamespace = groupBy(marked, ({ namespace }) => namespace);
  return { in: (namespace) => byNamespace.get(namespace) ?? [] };
}
