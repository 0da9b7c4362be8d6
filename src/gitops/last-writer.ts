import { manifestIn } from '../kinds/last-applied.ts';
import { type Secret, writtenKeys } from '../kinds/secret.ts';
import { fieldsAt } from '../text/fields.ts';
import { attribute, type Attribution } from './attribution.ts';
import { entryOf, lists, ownedFields, traceFinder } from './trace.ts';
import type { SourceFinder } from './writer.ts';

/** Stands for the author of an annotation on a Secret whose `managedFields` were cleared. */
const UNKNOWN_MANAGER = 'unknown';

/** The keys that a manager left empty, or that it gave a copy's stub, and that someone else has filled in. */
function isFilledIn(secret: Secret, manager: string, isCopy: boolean): (key: string) => boolean {
  const others = secret.metadata.managedFields.filter((entry) => entry.manager !== manager).map(ownedFields);
  const applied = { ...fieldsAt(manifestIn(secret), 'data'), ...fieldsAt(manifestIn(secret), 'stringData') };
  return (key) => (isCopy || applied[key] === '') && others.some((owned) => owned.has('data', key));
}

/** The keys that a manager would write if it created the Secret again: its manifest's, or else those that it owns. */
function keysOf(secret: Secret, manager: string, isCopy: boolean): string[] {
  const traceOf = traceFinder(secret, manager);
  const updated = ownedFields(entryOf(secret, manager, 'Update'));
  const keys = writtenKeys(secret).filter((key) =>
    traceOf(key) ? lists(traceOf(key), key) : updated.has('data', key),
  );
  if (keys.length === 0 || secret.metadata.managedFields.length < 2) return keys;
  const isOthers = isFilledIn(secret, manager, isCopy);
  return keys.filter((key) => !isOthers(key));
}

/** The GitOps source that last gave a stored Secret values. Usernames are not stored, so only managers and marks tell. */
export function lastGitopsWrite(secret: Secret, sourceOf: SourceFinder, isCopy = false): Attribution | undefined {
  const latestFirst = secret.metadata.managedFields.toSorted((one, other) => other.time.localeCompare(one.time));
  const managers = latestFirst.length === 0 ? [UNKNOWN_MANAGER] : new Set(latestFirst.map(({ manager }) => manager));
  for (const fieldManager of managers) {
    const attribution = attribute(
      { secret, writer: { fieldManager }, keys: keysOf(secret, fieldManager, isCopy) },
      sourceOf,
    );
    if (attribution) return attribution;
  }
  return undefined;
}
