import { quote } from '../text.ts';
import type { Rule } from './rule.ts';

export const terminatingOwner: Rule = {
  id: 'terminating-owner',
  defaultAction: 'deny',
  places: ['admission'],
  selectors: ['users', 'groups'],
  summary: 'an update gives a Secret an owner that is being deleted or is gone',
  explanation: `"kubectl delete --cascade=orphan" strips a Secret's owner reference and then removes the owner. A controller
that writes the reference back in between hands the Secret to the garbage collector. Honest adoption looks the same, so
the owner is read: SealedSecrets and ExternalSecrets only. If it cannot be read, the write passes with a warning.

When a controller is refused during an orphaning delete, there is nothing to do: the Secret has been saved.`,
  check(subject) {
    const owners = subject.type === 'write' ? (subject.owners ?? []) : [];
    const dying = owners.find(({ state }) => state === 'terminating' || state === 'gone');
    if (dying) {
      return {
        cause: `this update makes ${dying.kind} ${quote(dying.name)} its owner, which is ${dying.state === 'gone' ? 'gone' : 'being deleted'}, so the garbage collector would delete the Secret.`,
        fix: 'Write it without that owner reference. During an orphaning delete there is nothing to do.',
        brief: 'gets a dying owner; drop that owner reference',
      };
    }
    const unread = owners.find(({ state }) => state === 'unreadable');
    return (
      unread && {
        cause: `its new owner, ${unread.kind} ${quote(unread.name)}, could not be read.`,
        fix: 'Check that it exists, and that secretgate may get it.',
        brief: 'gets an owner that could not be read; check that it exists',
        atMost: 'warn',
      }
    );
  },
};
