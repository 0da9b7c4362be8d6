// A container reads a ConfigMap in the same ways as a Secret, and goes stale in the same ways. So ConfigMaps get an
// inventory of their own, in which they pass for Secrets.

import { CONFIG_MAP } from '../kinds/config-map.ts';
import { type Secret, secretSchema } from '../kinds/secret.ts';
import { parseAs } from '../kinds/shape.ts';
import { isFields, fieldsAt } from '../text/fields.ts';

const RENAMED = new Map([
  ['configMapKeyRef', 'secretKeyRef'],
  ['configMapRef', 'secretRef'],
  ['configMap', 'secret'],
]);
const DROPPED = new Set([...RENAMED.values(), 'imagePullSecrets', 'csi']);

/** A workload that refers to its ConfigMaps as if they were Secrets, and to no Secret. */
export function withConfigMapsAsSecrets(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withConfigMapsAsSecrets);
  if (!isFields(value)) return value;
  const kept = Object.entries(value).filter(([field]) => !DROPPED.has(field));
  return Object.fromEntries(
    kept.map(([field, inner]) => [RENAMED.get(field) ?? field, withConfigMapsAsSecrets(inner)]),
  );
}

/** Its names and times, without its values. */
export function configMapAsSecret(item: unknown): Secret {
  const keys = ['data', 'binaryData'].flatMap((field) => Object.keys(fieldsAt(item, field)));
  return parseAs(
    secretSchema,
    {
      metadata: fieldsAt(item, 'metadata'),
      immutable: fieldsAt(item).immutable,
      data: Object.fromEntries(keys.map((key) => [key, ''])),
    },
    CONFIG_MAP.name,
  );
}
