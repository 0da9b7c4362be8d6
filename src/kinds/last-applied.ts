import { type Cel, constant } from '../cel/expression.ts';
import { entryText, type Side } from '../cel/request.ts';
import { type Fields, fieldsAt, isFields } from '../text/fields.ts';
import { jsonExcess, parseJson } from '../yaml/json.ts';
import type { Secret } from './secret.ts';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** The annotations in which kubectl and kapp keep the manifest that they applied. */
export const MANIFEST_COPIES = [LAST_APPLIED, 'kapp.k14s.io/original'];

/** Stands for a value in a scrubbed annotation. Valid base64, since kubectl decodes the annotation's `data`. */
export const MARKER = 'REDACTED+BY+SECRETGATE++';

/** The API server's limit on all annotations of an object together. */
export const MAX_ANNOTATION_BYTES = 256 * 1024;

/** A manifest of ordinary length is spared the test for being too deep or too large. */
const MAX_UNMEASURED_LENGTH = 4096;

/** The Secret manifest that an annotation holds. Anything malformed is no evidence. */
export function manifestIn(secret: Secret, annotation: string = LAST_APPLIED): Fields | undefined {
  const json = secret.metadata.annotations.get(annotation);
  if (json === undefined || json.length > MAX_ANNOTATION_BYTES) return undefined;
  const manifest = parseJson(json);
  if (!isFields(manifest) || manifest.kind !== 'Secret') return undefined;
  const isExcessive = json.length > MAX_UNMEASURED_LENGTH && jsonExcess(Buffer.from(json)) !== undefined;
  return isExcessive ? undefined : manifest;
}

/** Operators copy annotations from one object to the next, so a manifest may describe some other Secret. */
export function describes(manifest: Fields, { metadata }: Secret): boolean {
  const { name, generateName, namespace } = fieldsAt(manifest, 'metadata');
  const sameName = name ? name === metadata.name : generateName === metadata.generateName;
  return sameName && (!namespace || namespace === metadata.namespace);
}

/** Whether an entry of such a manifest still holds a value. */
export function isReadable(value: unknown): boolean {
  return value !== null && value !== '' && value !== MARKER;
}

export const lastAppliedText = (side: Side): Cel => entryText(side, 'annotations', LAST_APPLIED);

/** Whether a word stands in quotes in the new annotation. CEL cannot parse JSON, so that has to do for "has the field". */
export const lastAppliedMentions = (word: string): Cel =>
  `${lastAppliedText('object')}.contains(${constant(`"${word}"`)})`;
