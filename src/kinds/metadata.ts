import * as z from 'zod';
import { fieldsAt } from '../text/fields.ts';
import { instantOf } from '../text/time.ts';
import { boundedListOf, flag, text, textMap } from './shape.ts';

const ownerReference = z.object({ apiVersion: text, kind: text, name: text, uid: text, controller: flag });

const managedFieldsEntry = z.object({ manager: text, operation: text, time: text, fieldsV1: z.unknown().optional() });

const metadata = z.object({
  name: text,
  generateName: text,
  namespace: text,
  uid: text,
  resourceVersion: text,
  creationTimestamp: text,
  deletionTimestamp: text,
  labels: textMap,
  annotations: textMap,
  ownerReferences: boundedListOf(ownerReference),
  managedFields: boundedListOf(managedFieldsEntry),
});

export const metadataSchema = z.preprocess((value) => value ?? {}, metadata);

export type Metadata = z.output<typeof metadata>;
export type OwnerReference = z.output<typeof ownerReference>;
export type ManagedFieldsEntry = z.output<typeof managedFieldsEntry>;

/** The time of an object's last write of any kind. */
export function lastWriteOf({ managedFields, creationTimestamp }: Metadata): number | undefined {
  return instantOf([creationTimestamp, ...managedFields.map(({ time }) => time)].sort().at(-1) ?? '');
}

/** `apps` for `apps/v1`, and empty for `v1`. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** `db-credentials.v2` */
const OBJECT_NAME = /^[a-z0-9][-a-z0-9.]{0,252}$/;

export function isObjectName(name: string): boolean {
  return OBJECT_NAME.test(name);
}

export interface ObjectName {
  readonly namespace: string;
  readonly name: string;
}

export interface KindAndName {
  readonly kind: string;
  readonly name: string;
}

/** An owner reference, once it has been followed. */
export interface Owner {
  readonly kind: string;
  readonly name: string;
  readonly state: 'alive' | 'terminating' | 'gone' | 'unreadable';
}

/** To make a name, the API server cuts `generateName` to this length and adds random characters. */
const MAX_GENERATED_PREFIX = 58;
const RANDOM_SUFFIX_LENGTH = 5;

export function isGeneratedName({ name, generateName }: Metadata): boolean {
  if (generateName === '') return false;
  return name === '' || name.slice(0, -RANDOM_SUFFIX_LENGTH) === generateName.slice(0, MAX_GENERATED_PREFIX);
}

const lenientText = z.string().catch('');
const identity = z.object({
  namespace: lenientText,
  name: lenientText,
  uid: lenientText,
  resourceVersion: lenientText,
  generation: z.number().catch(0),
});

/** What names a listed object and its version. It can be read however malformed the rest is. */
export type StoredIdentity = z.output<typeof identity>;

export const storedIdentityOf = (object: unknown): StoredIdentity => identity.parse(fieldsAt(object, 'metadata'));

/** Whether an object's spec is the one that it was made with. */
export const isUnedited = (object: unknown): boolean => storedIdentityOf(object).generation === 1;

/** An object's labels, however malformed the rest is. */
export function labelsIn(object: unknown): ReadonlyMap<string, string> {
  return textMap.safeParse(fieldsAt(object, 'metadata').labels).data ?? new Map();
}

/** Whether an object's labels say that a Helm chart rendered it, whoever applied it. */
export function isOfChart({ labels }: Metadata): boolean {
  return labels.has('helm.sh/chart') || labels.has('chart') || labels.get('app.kubernetes.io/managed-by') === 'Helm';
}
