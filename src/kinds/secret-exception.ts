import * as z from 'zod';
import { fieldsAt } from '../text/fields.ts';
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

// kustomize turns an unquoted day into its midnight, and chart values often pass through it.
export const day = z
  .string()
  .regex(new RegExp(z.regexes.date.source.replace(/\$$/, '(?:T00:00:00Z)?$$')))
  .overwrite((written) => written.slice(0, 10));

/** The chart's CRD has the same limits. */
const entries = z.array(z.string().min(1).max(253)).min(1).max(50);
const exceptionSpec = z.strictObject({
  rules: entries,
  names: entries,
  keys: entries.optional(),
  reason: z.string().max(512).regex(/\S/),
  expires: day,
});

export interface SecretException extends ObjectName, z.output<typeof exceptionSpec> {}

/** `namespace` is for one that names none. */
export function parseException(object: unknown, namespace = ''): SecretException {
  const metadata = parseAs(metadataSchema, fieldsAt(object).metadata, SECRET_EXCEPTION.name, ['metadata']);
  return {
    namespace: metadata.namespace || namespace,
    name: metadata.name,
    ...parseAs(exceptionSpec, fieldsAt(object).spec, SECRET_EXCEPTION.name, ['spec']),
  };
}

/** Undefined for one that is malformed, and so has no effect. */
export function wellFormedException(object: unknown): SecretException | undefined {
  try {
    return parseException(object);
  } catch (error) {
    if (error instanceof ShapeProblem) return undefined;
    throw error;
  }
}
