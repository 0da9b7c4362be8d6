import { and, not, or } from '../cel/expression.ts';
import { IS_CREATE, isImmutable } from '../cel/request.ts';
import { originOf, titleOfOrigin } from '../inventory/origin.ts';
import { isGeneratedName } from '../kinds/metadata.ts';
import { quote } from '../text/words.ts';
import { showName } from '../values/names.ts';
import { isVersionedName } from '../values/versioned-name.ts';
import { admissionRule } from './rule.ts';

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
    const origin = originOf(secret, {});
    const owned =
      metadata.ownerReferences.length > 0 || origin.type === 'certificate' || origin.type === 'external-secret';
    const where = owned ? ` in ${titleOfOrigin(origin).replace('made by ', '')}` : '';
    return [
      {
        cause: 'it can never be rotated in place, and its name has no version.',
        fix: `Version its name${where}, e.g. ${versioned}, or drop "immutable".`,
        brief: `can never be rotated in place; version its name${name.length <= 12 ? `, e.g. ${versioned}` : ''}`,
        path: ['immutable'],
      },
    ];
  },
});
