import { and, not, or } from '../cel/expression.ts';
import { IS_CREATE, isImmutable } from '../cel/request.ts';
import { titleOfObject, titleOfOrigin } from '../inventory/origin-title.ts';
import { type Origin, originOf } from '../inventory/origin.ts';
import { isGeneratedName, type Metadata } from '../kinds/metadata.ts';
import { quote } from '../text/words.ts';
import { marksOf } from '../tools/index.ts';
import { showName } from '../values/names.ts';
import { isVersionedName } from '../values/versioned-name.ts';
import { admissionRule } from './rule.ts';

/** A longer name leaves no room for an example in a warning. */
const MAX_NAME_IN_BRIEF = 12;

/** The object that makes a Secret, and in which its name therefore has to be changed. */
function makerOf(origin: Origin, { ownerReferences }: Metadata): string | undefined {
  if (origin.type === 'controller') return origin.owner && titleOfObject(origin.owner);
  const isMade = ownerReferences.length > 0 || origin.type === 'certificate' || origin.type === 'external-secret';
  return isMade ? titleOfOrigin(origin) : undefined;
}

export const immutableUnversioned = admissionRule({
  id: 'immutable-unversioned',
  defaultAction: 'warn',
  places: ['admission', 'check', 'audit'],
  takes: ['write'],
  selectors: ['users', 'groups'],
  summary: 'a Secret becomes immutable and its name does not end in a version, date or content hash',
  explanation: `An immutable Secret can only be rotated by deleting it, and running Pods keep the old value. With a
versioned name, a rotation is a new Secret and an ordinary rollout.

End the name in a version (db-v2), a date (db-2027-01-15) or a content hash, as kustomize does.`,
  filter: {
    writes: and(isImmutable('object'), or(IS_CREATE, not(isImmutable('oldObject')))),
    creates: isImmutable('object'),
  },
  example: { applied: { immutable: true } },
  check({ secret, old, metadata }) {
    const { name } = metadata;
    if (!secret.immutable || old?.immutable || isGeneratedName(metadata) || isVersionedName(name)) return [];
    const versioned = quote(`${showName(name) === name ? name : 'db'}-v1`);
    const maker = makerOf(originOf(secret, marksOf(metadata), {}), metadata);
    const where = maker === undefined ? '' : ` in ${maker}`;
    return [
      {
        cause: 'it can never be rotated in place, and its name has no version.',
        fix: `Version its name${where}, e.g. ${versioned}, or drop "immutable".`,
        brief: `can never be rotated in place; version its name${name.length <= MAX_NAME_IN_BRIEF ? `, e.g. ${versioned}` : ''}`,
        path: ['immutable'],
      },
    ];
  },
});
