import { isGeneratedName, isVersionedName } from '../objects/versioned-name.ts';
import { quote } from '../text.ts';
import type { Rule } from './rule.ts';

export const immutableUnversioned: Rule = {
  id: 'immutable-unversioned',
  defaultAction: 'warn',
  places: ['admission', 'check', 'audit'],
  selectors: ['users', 'groups'],
  summary: 'a Secret becomes immutable and its name does not end in a version, date or content hash',
  explanation: `An immutable Secret can only be rotated by deleting it, and running Pods keep the old value. With a
versioned name, a rotation is a new Secret and an ordinary rollout.

End the name in a version (db-v2), a date (db-2027-01-15) or a content hash, as kustomize does.`,
  check(subject) {
    if (subject.type !== 'write' || !subject.secret.immutable || subject.old?.immutable) return undefined;
    const { name } = subject.metadata;
    if (isGeneratedName(subject.metadata) || isVersionedName(name)) return undefined;
    const example = quote(`${name}-v1`);
    return {
      cause: 'it can never be rotated in place, and its name has no version.',
      fix: `Version its name, e.g. ${example}, or drop "immutable".`,
      brief: `can never be rotated in place; version its name${name.length <= 12 ? `, e.g. ${example}` : ''}`,
      path: ['immutable'],
    };
  },
};
