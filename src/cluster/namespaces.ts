import { type Selectors, selects, selectsEverything } from '../kinds/label-selector.ts';
import { type Metadata, metadataSchema } from '../kinds/metadata.ts';
import { NAMESPACE } from '../kinds/namespace.ts';
import { parseAs } from '../kinds/shape.ts';
import { fieldsAt } from '../text/fields.ts';
import { Problem } from '../text/problem.ts';
import { quote } from '../text/words.ts';
import { ApiError, type Cluster } from './client.ts';
import { pathTo, type Resource, resourceOf } from './paths.ts';

export const NAMESPACES: Resource = resourceOf(NAMESPACE);

/** A list in a mistyped namespace is simply empty, and would pass for clean. Not everyone may get namespaces, though. */
export async function refuseMissingNamespace(cluster: Cluster, namespace: string): Promise<void> {
  await cluster.call(pathTo(NAMESPACES, undefined, namespace)).catch((error: unknown) => {
    if (error instanceof ApiError && error.isMissing('namespaces'))
      throw new Problem(`there is no namespace ${quote(namespace)}`);
  });
}

/** Says whether an object passes all of some selectors. It reads a namespace's labels only if they matter, and once. */
export function selectorTest(cluster: Cluster): (all: readonly Selectors[], object: Metadata) => Promise<boolean> {
  const known = new Map<string, Promise<Metadata['labels']>>();
  async function readLabels(namespace: string): Promise<Metadata['labels']> {
    const { body } = await cluster.call(pathTo(NAMESPACES, undefined, namespace));
    return parseAs(metadataSchema, fieldsAt(body, 'metadata'), NAMESPACE.name).labels;
  }
  return async (all, { namespace, labels }) => {
    if (!all.every(({ objectSelector }) => selects(objectSelector, labels))) return false;
    if (all.every(({ namespaceSelector }) => selectsEverything(namespaceSelector))) return true;
    const reading = known.get(namespace) ?? readLabels(namespace);
    known.set(namespace, reading);
    const namespaceLabels = await reading;
    return all.every(({ namespaceSelector }) => selects(namespaceSelector, namespaceLabels));
  };
}
