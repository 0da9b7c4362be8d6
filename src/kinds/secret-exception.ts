import * as z from 'zod';
import { fieldsAt } from '../text/fields.ts';
import { MAX_NAME_LENGTH } from '../text/words.ts';
import type { KindName } from './kind.ts';
import { metadataSchema, type ObjectName } from './metadata.ts';
import { parseAs, ShapeProblem } from './shape.ts';

export const SECRET_EXCEPTION: KindName = {
  name: 'SecretException',
  plural: 'secretexceptions',
  scope: 'Namespaced',
  apiVersions: ['secretgate.internal/v1'],
  optional: true,
};

/** zod's pattern for a day, without the `$` that ends it. */
const DAY_SOURCE = z.regexes.date.source.slice(0, -1);

// kustomize turns an unquoted day into its midnight, and chart values often pass through it.
export const day = z
  .string()
  .regex(new RegExp(`${DAY_SOURCE}(?:T00:00:00Z)?$`))
  .overwrite((written) => written.slice(0, 'YYYY-MM-DD'.length));

// The chart's CRD has the same limits.
const MAX_ENTRIES = 50;
const MAX_REASON_LENGTH = 512;

const entries = z.array(z.string().min(1).max(MAX_NAME_LENGTH)).min(1).max(MAX_ENTRIES);
const exceptionSpec = z.strictObject({
  rules: entries,
  names: entries,
  keys: entries.optional(),
  reason: z.string().max(MAX_REASON_LENGTH).regex(/\S/),
  expires: day,
});

export interface SecretException extends ObjectName, z.output<typeof exceptionSpec> {
  /** Empty in a file. */
  readonly creationTimestamp: string;
  /** Its namespace has no room for it. */
  readonly isOverLimit?: true;
}

/** `namespace` is used if the object has none of its own. */
export function parseException(object: unknown, namespace = ''): SecretException {
  const metadata = parseAs(metadataSchema, fieldsAt(object).metadata, SECRET_EXCEPTION.name, ['metadata']);
  return {
    namespace: metadata.namespace || namespace,
    name: metadata.name,
    creationTimestamp: metadata.creationTimestamp,
    ...parseAs(exceptionSpec, fieldsAt(object).spec, SECRET_EXCEPTION.name, ['spec']),
  };
}

/** Undefined for an exception that is malformed, and so has no effect. */
export function wellFormedException(object: unknown): SecretException | undefined {
  try {
    return parseException(object);
  } catch (error) {
    if (error instanceof ShapeProblem) return undefined;
    throw error;
  }
}
