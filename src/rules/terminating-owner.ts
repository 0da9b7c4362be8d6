import { and, type Cel, constant, not, or } from '../cel/expression.ts';
import { IS_UPDATE, type Side } from '../cel/request.ts';
import { SECRET_OWNERS } from '../tools/controllers.ts';
import { quoteName } from '../values/naming.ts';
import { admissionRule } from './rule.ts';

const ownersOf = (side: Side): Cel => `${side}.metadata.?ownerReferences.orValue([])`;
const IS_NEW = not(`${ownersOf('oldObject')}.exists(known, known.uid == owner.uid)`);

/** Comparing more pairs of new and old owners would pass the API server's cost limit, so such an update is simply sent. */
const MAX_OWNER_PAIRS = 1000;

const ADDS_OWNER = or(
  `size(${ownersOf('object')}) * (size(${ownersOf('oldObject')}) + 1) > ${MAX_OWNER_PAIRS}`,
  `${ownersOf('object')}.exists(owner, ${and(`owner.kind in ${constant(SECRET_OWNERS.map(({ name }) => name))}`, IS_NEW)})`,
);

export const terminatingOwner = admissionRule({
  id: 'terminating-owner',
  defaultAction: 'deny',
  places: ['admission'],
  takes: ['adoption'],
  selectors: ['users', 'groups'],
  summary: 'an update gives a Secret an owner that is being deleted or is gone',
  explanation: `"kubectl delete --cascade=orphan" strips a Secret's owner reference and then removes the owner. A controller
that writes the reference back in between hands the Secret to the garbage collector. Honest adoption looks the same, so
the owner is read: SealedSecrets and ExternalSecrets only. If it cannot be read, the write passes with a warning.

When a controller is refused during an orphaning delete, there is nothing to do: the Secret has been saved.`,
  filter: { writes: and(IS_UPDATE, ADDS_OWNER) },
  example: {
    stored: {},
    applied: {
      metadata: {
        ownerReferences: [{ apiVersion: 'bitnami.com/v1alpha1', kind: 'SealedSecret', name: 'db', uid: 'gone' }],
      },
    },
  },
  check({ owner: { kind, name, state } }) {
    if (state === 'alive') return [];
    if (state === 'unreadable') {
      return [
        {
          variant: `${kind} ${name} ${state}`,
          cause: `its new owner, ${kind} ${quoteName(name)}, could not be read.`,
          fix: 'Check that it exists, and that secretgate may get it.',
          brief: 'gets an owner that could not be read; check that it exists',
          atMost: 'warn',
        },
      ];
    }
    return [
      {
        variant: `${kind} ${name} ${state}`,
        cause: `this update makes ${kind} ${quoteName(name)} its owner, which is ${state === 'gone' ? 'gone' : 'being deleted'}, so the garbage collector would delete the Secret.`,
        fix: 'Write it without that owner reference. During an orphaning delete there is nothing to do.',
        brief: 'gets a dying owner; drop that owner reference',
      },
    ];
  },
});
