// All the references of an object that the parser of its kind does not give.

import type { KindName, Reference } from '../kinds/kind.ts';
import { type Metadata, groupOf, type ObjectName } from '../kinds/metadata.ts';
import { fieldsAt } from '../text/fields.ts';
import { anyOf } from '../text/pattern.ts';
import { type Path, wordList } from '../text/words.ts';
import { type KnownContents, TOOLS } from '../tools/index.ts';
import { mentionsIn } from './mentions.ts';
import type { SecretIndex } from './secret-index.ts';

/** A field that the policy says holds the name of a Secret. */
export interface ReferringField {
  readonly kind: string;
  readonly apiGroup?: string;
  readonly field: string;
  readonly namespaces?: readonly string[];
}

export interface SearchedObject {
  readonly item: unknown;
  readonly kind: KindName;
  readonly metadata: Metadata;
  /** What the parser of its kind has read, if that has one. */
  readonly contents?: KnownContents;
}

/** The texts at a dotted path. A key may have dots of its own, as that of a label has. */
function textsAt(value: unknown, field: string, path: Path): { name: string; path: Path }[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => textsAt(item, field, [...path, index]));
  if (field === '') return typeof value === 'string' ? [{ name: value, path }] : [];
  return Object.entries(fieldsAt(value))
    .filter(([key]) => `${field}.`.startsWith(`${key}.`))
    .flatMap(([key, inner]) => textsAt(inner, field.slice(key.length + 1), [...path, key]));
}

function taughtBy(entry: ReferringField, { item, kind, metadata }: SearchedObject, index: SecretIndex): Reference[] {
  const group = groupOf(kind.apiVersions[0]);
  if (entry.kind !== kind.name || (entry.apiGroup ?? group) !== group) return [];
  const isNamespace = anyOf(entry.namespaces ?? [metadata.namespace || '*']);
  return textsAt(item, entry.field.replace(/^\.|\[\*?\]/g, ''), []).flatMap(({ name: text, path }) => {
    const [name = '', given] = text.split('/').reverse();
    const meant = index
      .named(name)
      .filter(({ namespace }) => (given === undefined ? isNamespace(namespace) : namespace === given));
    return meant.map((secret): Reference => ({ how: 'field', name: secret.name, namespace: secret.namespace, path }));
  });
}

const possibleUseOf = ({ namespace, name }: ObjectName, path: Path): Reference => ({
  how: 'mention',
  namespace,
  name,
  possible: true,
  path,
});

function namedToTools({ kind, metadata, contents }: SearchedObject, index: SecretIndex): Reference[] {
  if (contents?.type !== 'workload') return [];
  const { namespace } = metadata;
  const parsed = new Set(contents.references.map(({ name }) => name));
  return TOOLS.flatMap((tool) => tool.namedBy?.({ kind, metadata, workload: contents }) ?? [])
    .flatMap((name) =>
      typeof name === 'string'
        ? index.definitionsOf({ namespace, name })
        : index.inNamespace(namespace).filter((one) => name(one.name)),
    )
    .filter(({ name }) => !parsed.has(name))
    .map((secret) => possibleUseOf(secret, ['metadata', 'annotations']));
}

/** Kubernetes' own groups, and those whose objects only describe an application and are named after it. */
const buildsNoNames = anyOf(
  wordList(`apps batch *.k8s.io *.istio.io *.fluxcd.io argoproj.io/Application* monitoring.coreos.com/*Monitor
    monitoring.coreos.com/PrometheusRule`),
);

/** An operator may look for a Secret whose name it builds from that of its resource, such as NAME-superuser. */
function builtFromName({ kind, metadata, contents }: SearchedObject, index: SecretIndex): Reference[] {
  const group = groupOf(kind.apiVersions[0]);
  if (contents || group === '' || buildsNoNames(group) || buildsNoNames(`${group}/${kind.name}`)) return [];
  return index
    .builtFrom(metadata.name, metadata.namespace)
    .map((secret) => possibleUseOf(secret, ['metadata', 'name']));
}

export function unparsedReferences(
  object: SearchedObject,
  index: SecretIndex,
  fields: readonly ReferringField[],
): Reference[] {
  return [
    ...fields.flatMap((entry) => taughtBy(entry, object, index)),
    ...mentionsIn(object.item, object.metadata.namespace, object.contents, index),
    ...namedToTools(object, index),
    ...builtFromName(object, index),
  ];
}
