import { type Fields, isFields } from '../text/fields.ts';

export interface Manifest {
  readonly object: Fields;
  /** Starts with the index of its document. */
  readonly path: readonly PropertyKey[];
}

/** The Kubernetes objects in a document, with lists unpacked. Other YAML has none. */
export function* manifestsIn(document: unknown, path: readonly PropertyKey[]): Generator<Manifest> {
  if (!isFields(document) || typeof document.kind !== 'string') return;
  const { apiVersion, kind, items } = document;
  if (!kind.endsWith('List') || !Array.isArray(items)) {
    yield { object: document, path };
    return;
  }
  // The items of a SecretList, as the API server gives it, do not repeat their kind.
  const implied = { apiVersion, kind: kind.slice(0, -'List'.length) };
  for (const [index, item] of items.entries()) {
    if (isFields(item)) yield* manifestsIn({ ...implied, ...item }, [...path, 'items', index]);
  }
}
