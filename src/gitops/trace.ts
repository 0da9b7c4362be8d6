import { isDeepStrictEqual } from 'node:util';
import { describes, LAST_APPLIED, manifestIn } from '../kinds/last-applied.ts';
import type { ManagedFieldsEntry } from '../kinds/metadata.ts';
import type { Secret } from '../kinds/secret.ts';
import { type Fields, fieldsAt } from '../text/fields.ts';

/** What is left of a manifest after an apply: the last-applied annotation, or an Apply entry of `managedFields`. */
export interface Trace {
  readonly has: (section: 'data' | 'stringData' | 'labels' | 'annotations', key: string) => boolean;
}

function traceOf(manifest: unknown, prefix: '' | 'f:'): Trace {
  const sections: Record<Parameters<Trace['has']>[0], Fields> = {
    data: fieldsAt(manifest, `${prefix}data`),
    stringData: fieldsAt(manifest, `${prefix}stringData`),
    labels: fieldsAt(manifest, `${prefix}metadata`, `${prefix}labels`),
    annotations: fieldsAt(manifest, `${prefix}metadata`, `${prefix}annotations`),
  };
  return { has: (section, key) => Object.hasOwn(sections[section], prefix + key) };
}

export function ownedFields(entry: ManagedFieldsEntry | undefined): Trace {
  return traceOf(entry?.fieldsV1, 'f:');
}

export function entryOf(
  secret: Secret,
  manager: string,
  operation: 'Apply' | 'Update',
): ManagedFieldsEntry | undefined {
  return secret.metadata.managedFields.find((entry) => entry.manager === manager && entry.operation === operation);
}

/** Whether a trace has a key, in `data` or in `stringData`. */
export function lists(trace: Trace | undefined, key: string): boolean {
  return trace !== undefined && (trace.has('data', key) || trace.has('stringData', key));
}

/** The annotation, if it describes this very Secret and `managedFields` do not show that another manager wrote it. */
function ownLastApplied(secret: Secret, manager: string): Trace | undefined {
  const manifest = manifestIn(secret);
  if (!manifest || !describes(manifest, secret)) return undefined;
  const authors = secret.metadata.managedFields.filter((entry) => ownedFields(entry).has('annotations', LAST_APPLIED));
  return authors.length === 0 || authors.some((entry) => entry.manager === manager) ? traceOf(manifest, '') : undefined;
}

/**
 * Returns the function that gives the trace of a manager's latest write of a key.
 *
 * Traces outlive the write that left them, so a manager that has moved between client-side and server-side apply
 * has both. `old` tells which is fresh during a request; for a stored Secret only the entries' times can.
 */
export function traceFinder(secret: Secret, manager: string, old?: Secret): (key: string) => Trace | undefined {
  const applyEntry = entryOf(secret, manager, 'Apply');
  if (!applyEntry) {
    const annotation = ownLastApplied(secret, manager);
    return () => annotation;
  }
  const applied = ownedFields(applyEntry);
  const updateEntry = entryOf(secret, manager, 'Update');
  if (!updateEntry) return () => applied;
  const isApplyFresh = old
    ? !isDeepStrictEqual(applyEntry, entryOf(old, manager, 'Apply'))
    : applyEntry.time >= updateEntry.time;
  if (isApplyFresh) return () => applied;
  const updated = ownedFields(updateEntry);
  const annotation = ownLastApplied(secret, manager);
  return (key) => (updated.has('data', key) ? annotation : applied);
}
