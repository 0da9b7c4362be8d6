import jsonpatch from 'jsonpatch';
import { fieldsAt } from '../objects/fields.ts';
import { isReadable, LAST_APPLIED, manifestIn, MARKER, MAX_ANNOTATION_BYTES } from '../objects/last-applied.ts';
import type { Secret } from '../objects/secret.ts';
import type { Policy } from '../policy/policy.ts';

export type Patch = readonly { op: 'replace'; path: string; value: string }[];

const POINTER = `/metadata/annotations/${LAST_APPLIED.replaceAll('/', '~1')}`;

/** The keys stay, because pruning and the trace depend on them. */
function scrubbedAnnotation(secret: Secret, scope: Policy['scrubLastApplied']): string | undefined {
  const manifest = scope === 'none' ? undefined : manifestIn(secret);
  if (!manifest || (scope === 'stringData' && Object.keys(fieldsAt(manifest, 'stringData')).length === 0))
    return undefined;
  const scrubbed = { ...manifest };
  let changed = false;
  for (const section of ['data', 'stringData']) {
    const entries = Object.entries(fieldsAt(manifest, section));
    if (!entries.some(([, value]) => isReadable(value))) continue;
    scrubbed[section] = Object.fromEntries(entries.map(([key, value]) => [key, isReadable(value) ? MARKER : value]));
    changed = true;
  }
  return changed ? `${JSON.stringify(scrubbed)}\n` : undefined;
}

/** Markers can be longer than the values, and scrubbing must not push a valid Secret over the limit. */
function fits({ metadata }: Secret, annotation: string): boolean {
  let bytes = 0;
  for (const [key, value] of metadata.annotations)
    bytes += key.length + Buffer.byteLength(key === LAST_APPLIED ? annotation : value);
  return bytes <= MAX_ANNOTATION_BYTES;
}

/** The patch that takes the values out of the last-applied annotation, if there are any to take. */
export function scrubPatch(secret: Secret, document: unknown, scope: Policy['scrubLastApplied']): Patch | undefined {
  const value = scrubbedAnnotation(secret, scope);
  if (value === undefined || !fits(secret, value)) return undefined;
  const patch: Patch = [{ op: 'replace', path: POINTER, value }];
  // The API server fails a write whose patch does not apply, whatever the failure policy. Better to throw here.
  jsonpatch.apply_patch(document, patch);
  return patch;
}
