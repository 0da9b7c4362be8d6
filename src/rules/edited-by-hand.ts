import { foreignWritesIn } from '../inventory/authors.ts';
import { shortTitleOfOrigin } from '../inventory/origin-title.ts';
import { showManager } from '../inventory/origin.ts';
import { fullOriginOf } from '../inventory/users.ts';
import { quote } from '../text/words.ts';
import { namedKeys } from '../values/naming.ts';
import { offlineRule } from './rule.ts';

export const editedByHand = offlineRule({
  id: 'edited-by-hand',
  defaultAction: 'warn',
  ignoresLabels: true,
  places: ['audit'],
  takes: ['inventoried'],
  selectors: ['keys'],
  summary: 'someone else has written values of a Secret that a tool produces',
  explanation: `The Secret still says that it comes from its ExternalSecret, SealedSecret or Certificate, and holds something
else. The tool may put its own value back at any time, and a restore from Git or the vault would lose this one.
The rule reads managedFields. It is quiet about values that were there before the tool's object, and about other keys of
a Secret that the tool only merges into.

Put the value at the tool's source, and have the tool write the Secret again.`,
  check({ inventory, secret }) {
    const edits = foreignWritesIn(secret, inventory.producersOf(secret)).filter(({ how }) => how === 'edit');
    const maker = shortTitleOfOrigin(fullOriginOf(inventory, secret));
    return edits.map(({ manager, keys }) => ({
      keys,
      cause: `it is made by ${maker}, but ${quote(showManager(manager))} has written ${namedKeys(keys)}.`,
      fix: "Put the value at the tool's source, and have the tool write the Secret again.",
    }));
  },
});
