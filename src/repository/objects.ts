import { groupOf } from '../kinds/metadata.ts';
import { SECRET } from '../kinds/secret.ts';
import { type Fields, isFields } from '../text/fields.ts';
import { hasHelmExpression } from './helm/templates.ts';
import { inside, type Located } from './located.ts';

/** `Secret`, `secrets`, `"Secret` */
const SECRET_HOWEVER_TYPED = /^\W*secrets?\W*$/i;
/** `ENC[AES256_GCM,data:abc,type:bool]` */
const CIPHERTEXT_OF_NO_TEXT = /^ENC\[.*,type:(?:bool|int|float|comment)\]$/;

/** The Kubernetes objects in a document, with lists unpacked. Other YAML has none. */
export function* objectsIn(located: Located): Generator<Located<Fields>> {
  const { value } = located;
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries())
      if (isFields(item) && 'apiVersion' in item) yield* objectsIn(inside(located, [index], item));
  }
  if (!isFields(value) || typeof value.kind !== 'string') return;
  const { apiVersion, kind, items } = value;
  const isList = kind.endsWith('List') && Array.isArray(items);
  if (!isList) yield { ...located, value };
  // kubectl takes any object with items for a list. Those of a SecretList, as the API server gives it, have no kind.
  if (!Array.isArray(items)) return;
  const implied = { apiVersion, kind: isList ? kind.slice(0, -'List'.length) : kind };
  for (const [index, item] of items.entries())
    if (isFields(item) && (isList || kind === SECRET.name || item.kind === SECRET.name))
      yield* objectsIn(inside(located, ['items', index], { ...implied, ...item }));
}

/** A mistyped kind would never apply, but its values are in Git all the same. Other API groups have Secrets of their own. */
export function meansSecret({ apiVersion, kind }: Fields): boolean {
  const inOtherGroup = typeof apiVersion === 'string' && groupOf(apiVersion).includes('.');
  return !inOtherGroup && typeof kind === 'string' && SECRET_HOWEVER_TYPED.test(kind.normalize('NFKC'));
}

/**
 * Whether an object is a Helm template. Of any kind but Secret only the metadata is searched: elsewhere, as in a
 * dashboard's ConfigMap, an expression in quotes is likelier to be text.
 */
export function usesHelm(object: Fields): boolean {
  return hasHelmExpression(JSON.stringify(meansSecret(object) ? object : (object.metadata ?? {})));
}

/** SOPS turns a value of any type into text, and a comment in a list into an item. Those read as absent. */
export function withoutTypedCiphertext(value: unknown): unknown {
  if (typeof value === 'string') return CIPHERTEXT_OF_NO_TEXT.test(value) ? null : value;
  if (Array.isArray(value))
    return value.map(withoutTypedCiphertext).filter((item, index) => item !== null || value[index] === null);
  return isFields(value)
    ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, withoutTypedCiphertext(inner)]))
    : value;
}
