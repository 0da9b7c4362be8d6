import { resourceName } from '../cluster/discovery.ts';
import { WITHOUT_CONTENTS } from '../cluster/list.ts';
import { itemsOfKind } from '../cluster/list-kind.ts';
import { resourceOf } from '../cluster/paths.ts';
import { EVERY_KIND, OTHER_KINDS, type SecretIndex } from '../inventory/inventory.ts';
import { mentionsIn } from '../inventory/mentions.ts';
import { seemsUnused } from '../inventory/users.ts';
import { SERVED_KINDS } from '../kinds/index.ts';
import type { KindName } from '../kinds/kind.ts';
import { metadataSchema } from '../kinds/metadata.ts';
import { parseAs } from '../kinds/shape.ts';
import { judge } from '../policy/judge.ts';
import { fieldsAt } from '../text/fields.ts';
import { containerSettings } from './listed-object.ts';
import { otherKinds } from './other-kinds.ts';
import { readList, type Sweep, type UnreadList } from './sweep.ts';

// Searches for references where the parsers do not look: in all other kinds, and in other namespaces.

/** `inside`: the namespaces that were asked for. `outside`: the rest of the cluster. */
type Side = 'inside' | 'outside';

function titleOfList(kind: KindName, isKnown: boolean, side: Side): string {
  if (side === 'outside' && kind.scope === 'Namespaced') return `${kind.plural} of other namespaces`;
  return isKnown ? kind.plural : resourceName(resourceOf(kind));
}

function searchKind(sweep: Sweep, secrets: SecretIndex, kind: KindName, side: Side): Promise<UnreadList[]> {
  const { cluster, namespace, policy, now, scan } = sweep;
  const known = SERVED_KINDS.find((one) => one === kind);
  // A definition is large, and only its annotations can name a Secret.
  const call = kind.plural === 'customresourcedefinitions' ? WITHOUT_CONTENTS : undefined;
  const items = itemsOfKind(cluster, kind, side === 'inside' ? namespace : undefined, call);
  return readList(sweep, { resource: titleOfList(kind, known !== undefined, side) }, items, (item) => {
    const metadata = parseAs(metadataSchema, fieldsAt(item, 'metadata'), kind.name);
    if (side === 'outside' && metadata.namespace === namespace) return;
    if (side === 'inside')
      for (const subject of containerSettings(item, kind, metadata, now)) scan.addPart(judge(subject, policy));
    const contents = known?.parse(item);
    const mentions = mentionsIn(item, metadata.namespace, contents, secrets);
    if (mentions.length > 0 || contents?.type === 'role')
      scan.inventory.noteReferrer(kind, metadata, contents, undefined, mentions);
    else scan.inventory.noteDependent(kind, metadata);
  });
}

const usuallyReachesAcross = (kind: KindName): boolean => kind.scope === 'Cluster' || kind.name === 'Gateway';

/**
 * Returns `unreadBefore` and what this search could not read. From one namespace it looks at the kinds that usually
 * reach across, and at the rest of the cluster only if that could show a Secret to be unused.
 */
export async function searchReferences(
  sweep: Sweep,
  secrets: SecretIndex,
  unreadBefore: readonly UnreadList[],
): Promise<UnreadList[]> {
  const { inventory } = sweep.scan;
  async function search(kinds: readonly KindName[], side: Side): Promise<UnreadList[]> {
    const unread: UnreadList[] = [];
    for (const kind of kinds) unread.push(...(await searchKind(sweep, secrets, kind, side)));
    return unread;
  }

  const others = await otherKinds(sweep.cluster);
  const inScope = others.kinds.filter(({ scope }) => sweep.namespace === undefined || scope === 'Namespaced');
  const unreadOthers = [...others.unread, ...(await search(inScope, 'inside'))];
  if (unreadOthers.length === 0) inventory.markComplete(OTHER_KINDS);

  const unread = [...unreadBefore, ...unreadOthers];
  if (sweep.namespace !== undefined) {
    const all = [...SERVED_KINDS, ...others.kinds];
    unread.push(...(await search(all.filter(usuallyReachesAcross), 'outside')));
    const someSeemsUnused = [...secrets.all()].some((secret) => seemsUnused(inventory, secret));
    if (unread.length > 0 || !someSeemsUnused) return unread;
    unread.push(
      ...(await search(
        all.filter((kind) => !usuallyReachesAcross(kind)),
        'outside',
      )),
    );
  }
  if (unread.length === 0) inventory.markComplete(EVERY_KIND);
  return unread;
}
