import { and, type Cel, constant, matchesAny, not, or, slot } from '../cel/expression.ts';
import { FIELD_MANAGER, IS_CREATE } from '../cel/request.ts';
import {
  isReadable,
  LAST_APPLIED,
  lastAppliedMentions,
  lastAppliedText,
  manifestIn,
  MARKER,
  MAX_ANNOTATION_BYTES,
} from '../kinds/last-applied.ts';
import type { Secret } from '../kinds/secret.ts';
import type { Policy } from '../policy/policy.ts';
import { fieldsAt } from '../text/fields.ts';

export type Patch = readonly { op: 'replace' | 'add'; path: string; value: string | object }[];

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
export function scrubPatch(secret: Secret, scope: Policy['scrubLastApplied']): Patch {
  const value = scrubbedAnnotation(secret, scope);
  return value === undefined || !fits(secret, value) ? [] : [{ op: 'replace', path: POINTER, value }];
}

/** `scrubPatch` in CEL. An annotation that does not change is scrubbed only by an apply, never by a relabelling. */
export const NEEDS_SCRUBBING: Cel = and(
  slot('scrubs'),
  lastAppliedMentions('Secret'),
  or(lastAppliedMentions('stringData'), and(slot('scrubsAll'), lastAppliedMentions('data'))),
  or(
    IS_CREATE,
    `${lastAppliedText('object')} != ${lastAppliedText('oldObject')}`,
    and(
      matchesAny(FIELD_MANAGER, ['kubectl-client-side-apply', 'argocd-controller']),
      not(`${lastAppliedText('object')}.contains(${constant(MARKER)})`),
    ),
  ),
);
