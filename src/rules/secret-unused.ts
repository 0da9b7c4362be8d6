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
  summary: 'nothing in the cluster refers to a Secret, surely or possibly',
  explanation: `Every kind that the cluster serves is searched, custom resources, flags and annotations included. The rule is
quiet if one could not be listed, and for a Secret that a program may find by itself: by its type, by a label, by a
well-known name, because it made the Secret, or because its release has a role that reads any Secret. Protected Secrets
are quiet too. A person, or a program that has the name built in, cannot be seen.

Check with "secretgate explain", revoke the credential, and delete the Secret at its source.`,
  check({ inventory, secret }) {
    if (!seemsUnused(inventory, secret)) return [];
    const origin = fullOriginOf(inventory, secret);
    const source =
      origin.type === 'manual' || origin.type === 'unknown' ? '' : ` It comes from ${titleOfOrigin(origin)}.`;
    return [
      {
        cause: `nothing in the cluster refers to it.${source}`,
        fix: 'If nothing outside the cluster reads it, delete it at its source.',
      },
    ];
  },
});
