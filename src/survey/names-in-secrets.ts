// A Secret can name another: in an annotation, as a copy does, or in a value, as a configuration file does.
import { isUtf8 } from 'node:buffer';
import { itemsOfKind } from '../cluster/list-kind.ts';
import { WITHOUT_CONTENTS } from '../cluster/list.ts';
import type { InventoriedSecret } from '../inventory/inventoried-secret.ts';
import { mentionsIn } from '../inventory/mentions.ts';
import { SecretIndex } from '../inventory/secret-index.ts';
import type { Reference } from '../kinds/kind.ts';
import { type Secret, HELM_RELEASE_TYPE, secretSchema, SECRET } from '../kinds/secret.ts';
import { parseAs } from '../kinds/shape.ts';
import { fieldsAt } from '../text/fields.ts';
import { readList, type Sweep, type UnreadList } from './sweep.ts';

/** The possible uses in a Secret's values. Only those in its own namespace count, where whoever reads one can read both. */
function namedInValues({ metadata, data }: Secret, sought: SecretIndex): Reference[] {
  const { namespace } = metadata;
  if (sought.inNamespace(namespace).length === 0) return [];
  const texts = [...data]
    .map(([key, value]) => [key, Buffer.from(value, 'base64')] as const)
    .filter(([, bytes]) => isUtf8(bytes));
  const values = { data: Object.fromEntries(texts.map(([key, bytes]) => [key, bytes.toString()])) };
  return mentionsIn(values, namespace, undefined, sought).filter((reference) => reference.namespace === namespace);
}

function referencesOfSecret(item: unknown, secret: Secret, sought: SecretIndex): Reference[] {
  const { namespace, name } = secret.metadata;
  const { annotations } = fieldsAt(item, 'metadata');
  const inAnnotations = mentionsIn({ metadata: { annotations } }, namespace, undefined, sought);
  return [...inAnnotations, ...namedInValues(secret, sought)].filter(
    (reference) => !reference.anywhere && (reference.namespace !== namespace || reference.name !== name),
  );
}

/** Lists the Secrets again, now that the names to look for are known. No value is kept, or asked for where none can count. */
export async function searchSecrets(sweep: Sweep, candidates: readonly InventoriedSecret[]): Promise<UnreadList[]> {
  const { cluster, namespace, scan } = sweep;
  const sought = new SecretIndex();
  for (const candidate of candidates) sought.add(candidate);
  const query = { fieldSelector: `type!=${HELM_RELEASE_TYPE}` };
  function search(item: unknown): void {
    const secret = parseAs(secretSchema, item, SECRET.name);
    const references = referencesOfSecret(item, secret, sought);
    if (references.length > 0)
      scan.inventory.noteReferrer(
        SECRET,
        { ...secret.metadata, ownerReferences: [] },
        undefined,
        undefined,
        references,
      );
  }
  const inside = await readList(
    sweep,
    { resource: 'other secrets' },
    itemsOfKind(cluster, SECRET, namespace, { query }),
    search,
  );
  if (namespace === undefined) return inside;
  const outside = itemsOfKind(cluster, SECRET, undefined, { ...WITHOUT_CONTENTS, query });
  return [...inside, ...(await readList(sweep, { resource: 'secrets of other namespaces' }, outside, search))];
}
