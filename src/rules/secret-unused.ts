import { EVERY_KIND } from '../inventory/inventory.ts';
import { titleOfOrigin } from '../inventory/origin-title.ts';
import { fullOriginOf, seemsUnused } from '../inventory/users.ts';
import { offlineRule } from './rule.ts';

export const secretUnused = offlineRule({
  id: 'secret-unused',
  defaultAction: 'record',
  places: ['audit'],
  takes: ['inventoried'],
  selectors: [],
  needs: [EVERY_KIND],
  summary: 'no reference to a Secret was found in the cluster, sure or possible',
  explanation: `That is no proof that it is unused: a person, or a program that has the name built in, cannot be seen. Every kind
that the cluster serves is searched, and the Secret's name counts wherever it stands: in a field, a flag or an annotation of
any namespace, in the name of a custom resource, or in a value of a Secret beside it. The rule is quiet if a kind could not
be listed or the installed policy could not be read. It is quiet for a Secret that a program may find by itself: by its type,
a label or a well-known name, because it made the Secret, or because its release has a role that reads any Secret. Protected
Secrets are quiet too. The policy key "references" teaches it more.

Take a step that can be undone: keep a copy in a safe place, delete the Secret at its source, and wait through a restart and
a run of every job. Revoke the credential only then.`,
  check({ inventory, secret }) {
    if (!seemsUnused(inventory, secret)) return [];
    const origin = fullOriginOf(inventory, secret);
    const source =
      origin.type === 'manual' || origin.type === 'unknown' ? '' : ` It comes from ${titleOfOrigin(origin)}.`;
    return [
      {
        cause: `no reference to it was found.${source}`,
        fix: 'Ask its owner. Keep a copy in a safe place before you delete it at its source, and revoke it only once nothing has missed it.',
      },
    ];
  },
});
