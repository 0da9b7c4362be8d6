import { entryOf, fieldsOf, lists, traceFinder } from '../gitops/trace.ts';
import { LAST_APPLIED } from '../objects/last-applied.ts';
import { type Secret, TOKEN_TYPE } from '../objects/secret.ts';
import { named } from '../text.ts';
import type { Rule } from './rule.ts';

/** A key that another manager has written is that manager's, and was never in the manifest. */
function leftovers(secret: Secret): string[] {
  const owners = secret.metadata.managedFields.map((entry) => ({ ...entry, fields: fieldsOf(entry) }));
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
      fieldsOf(entryOf(secret, manager, 'Update')).has('annotations', LAST_APPLIED);
    return owners.every(({ manager, fields }) => !fields.has('data', key) || isClientSide(manager));
  });
}

export const leftoverKeys: Rule = {
  id: 'leftover-keys',
  defaultAction: 'warn',
  places: ['audit'],
  selectors: ['keys'],
  summary: 'a Secret has live keys that its applied manifest no longer has',
  explanation: `Removing a key from stringData does not remove it from the Secret, under either kind of apply. The
credential that everyone thinks is gone is still served to Pods.

Remove it with: kubectl patch secret NAME --type=merge -p '{"data":{"KEY":null}}'`,
  check(subject) {
    if (subject.type !== 'write' || subject.secret.type === TOKEN_TYPE) return undefined;
    const keys = leftovers(subject.secret);
    if (keys.length === 0) return undefined;
    return {
      keys,
      cause: `the applied manifest no longer has ${named('key', keys)}, but the live Secret does.`,
      fix: 'Remove what is left over with "kubectl patch", and revoke it.',
    };
  },
};
