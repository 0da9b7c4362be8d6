import * as z from 'zod';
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

export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

export function isObjectName(name: string): boolean {
  return /^[a-z0-9][-a-z0-9.]{0,252}$/.test(name);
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

/** The API server cuts the prefix to 58 characters and adds five. */
export function isGeneratedName({ name, generateName }: Metadata): boolean {
  return generateName !== '' && (name === '' || name.slice(0, -5) === generateName.slice(0, 58));
}
