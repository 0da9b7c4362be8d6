import { and, type Cel, constant, matchesAny, not, or, slot } from '../cel/expression.ts';
import { FIELD_MANAGER, IS_CREATE } from '../cel/request.ts';
import {
  isReadable,
  LAST_APPLIED,
  lastAppliedMentions,
  lastAppliedText,
  manifestIn,
  MARKER,
} from '../kinds/last-applied.ts';
import type { Secret } from '../kinds/secret.ts';
import type { Policy } from '../policy/policy.ts';
import { fieldsAt } from '../text/fields.ts';
import { type Patch, annotationsFit } from './patch.ts';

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

/** The patch that takes the values out of the last-applied annotation, if there are any to take. */
export function scrubPatch(secret: Secret, scope: Policy['scrubLastApplied']): Patch {
  const value = scrubbedAnnotation(secret, scope);
  // Markers can be longer than the values.
  return value === undefined || !annotationsFit(secret.metadata.annotations, LAST_APPLIED, value)
    ? []
    : [{ op: 'replace', path: POINTER, value }];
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

/** The bytes by which the patch of `scrubPatch` makes the annotations longer. */
export function growthBy([replacement]: Patch, { metadata }: Secret): number {
  if (typeof replacement?.value !== 'string') return 0;
  return Buffer.byteLength(replacement.value) - Buffer.byteLength(metadata.annotations.get(LAST_APPLIED) ?? '');
}
