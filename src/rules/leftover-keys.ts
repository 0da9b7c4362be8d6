import { entryOf, lists, ownedFields, traceFinder } from '../gitops/trace.ts';
import { LAST_APPLIED } from '../kinds/last-applied.ts';
import { type Secret, TOKEN_TYPE } from '../kinds/secret.ts';
import { namedKeys } from '../values/naming.ts';
import { aboutKeys, offlineRule } from './rule.ts';

/** A key that another manager has written is that manager's, and was never in the manifest. */
function leftovers(secret: Secret): string[] {
  const owners = secret.metadata.managedFields.map((entry) => ({ ...entry, fields: ownedFields(entry) }));
  const appliers = owners.filter(
    ({ operation, fields }) => operation === 'Apply' || fields.has('annotations', LAST_APPLIED),
  );
  const managers = owners.length === 0 ? [''] : [...new Set(appliers.map(({ manager }) => manager))];
  const finders = managers.map((manager) => traceFinder(secret, manager));
  return [...secret.data.keys()].filter((key) => {
    const traces = finders.map((traceOf) => traceOf(key));
    if (!traces.some(Boolean) || traces.some((trace) => lists(trace, key))) return false;
    // An operator may apply a Secret's labels and update its values, so its own Update entry protects a key too.
    const isClientSide = (manager: string): boolean =>
      ownedFields(entryOf(secret, manager, 'Update')).has('annotations', LAST_APPLIED);
    return owners.every(({ manager, fields }) => !fields.has('data', key) || isClientSide(manager));
  });
}

export const leftoverKeys = offlineRule({
  id: 'leftover-keys',
  defaultAction: 'warn',
  places: ['audit'],
  takes: ['write'],
  selectors: ['keys'],
  summary: 'a Secret has live keys that its applied manifest no longer has',
  explanation: `Removing a key from stringData does not remove it from the Secret, under either kind of apply. The
credential that everyone thinks is gone is still served to Pods.

Remove it with: kubectl patch secret NAME --type=merge -p '{"data":{"KEY":null}}'`,
  check: ({ secret }) =>
    aboutKeys(secret.type === TOKEN_TYPE ? [] : leftovers(secret), (keys) => ({
      cause: `the applied manifest no longer has ${namedKeys(keys)}, but the live Secret does.`,
      fix: 'Remove what is left over with "kubectl patch", and revoke it.',
    })),
});
