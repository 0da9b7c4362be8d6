// Searches for references where the parsers do not look: in all other kinds, and in other namespaces.

import { resourceName } from '../cluster/discovery.ts';
import { itemsOfKind } from '../cluster/list-kind.ts';
import { WITHOUT_CONTENTS } from '../cluster/list.ts';
import { resourceOf } from '../cluster/paths.ts';
import { EVERY_KIND, OTHER_KINDS } from '../inventory/inventory.ts';
import type { SecretIndex } from '../inventory/secret-index.ts';
import { unparsedReferences } from '../inventory/unparsed-references.ts';
import { seemsUnused } from '../inventory/users.ts';
import { DEPLOYMENT } from '../kinds/deployment.ts';
import type { KindName } from '../kinds/kind.ts';
import { metadataSchema } from '../kinds/metadata.ts';
import { parseAs } from '../kinds/shape.ts';
import { judge } from '../policy/judge.ts';
import { standsInForInstalled } from '../policy/origin.ts';
import { fieldsAt } from '../text/fields.ts';
import { contentsOf, SERVED_KINDS } from '../tools/index.ts';
import { containerSettings } from './listed-object.ts';
import { searchSecrets } from './names-in-secrets.ts';
import { otherKinds } from './other-kinds.ts';
import { readList, type Sweep, type UnreadList } from './sweep.ts';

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
    const settings = side === 'inside' ? containerSettings(item, kind, metadata, now) : [];
    const findings = settings.flatMap((subject) => judge(subject, policy));
    scan.addPart(findings);
    if (findings.length > 0) scan.inventory.noteApp(metadata);
    const contents = known && contentsOf(known, item);
    const mentions = unparsedReferences({ item, kind, metadata, contents }, secrets, policy.referringFields);
    // A workload outside matters only for what it mentions, and for the controller that it may be.
    if (mentions.length > 0 || contents?.type !== 'workload' || contents.flags?.length)
      scan.inventory.noteReferrer(kind, metadata, contents, undefined, mentions);
  });
}

/** A Deployment may be a controller, whose flags name a Secret or say what it restarts. */
const usuallyReachesAcross = (kind: KindName): boolean =>
  kind.scope === 'Cluster' || kind.hasFlows === true || kind.name === 'Gateway' || kind === DEPLOYMENT;

async function searchKinds(
  sweep: Sweep,
  secrets: SecretIndex,
  kinds: readonly KindName[],
  side: Side,
): Promise<UnreadList[]> {
  const unread: UnreadList[] = [];
  for (const kind of kinds) unread.push(...(await searchKind(sweep, secrets, kind, side)));
  return unread;
}

/** Searches the kinds without a parser, and from one namespace also the kinds that usually reach across. */
export async function searchNearReferences(
  sweep: Sweep,
  secrets: SecretIndex,
): Promise<{ unread: UnreadList[]; unsearched: KindName[] }> {
  const others = await otherKinds(sweep.cluster);
  const inScope = others.kinds.filter(({ scope }) => sweep.namespace === undefined || scope === 'Namespaced');
  const unread = [...others.unread, ...(await searchKinds(sweep, secrets, inScope, 'inside'))];
  if (unread.length === 0) sweep.scan.inventory.markComplete(OTHER_KINDS);
  if (sweep.namespace === undefined) return { unread, unsearched: [] };
  const all = [...SERVED_KINDS, ...others.kinds];
  unread.push(...(await searchKinds(sweep, secrets, all.filter(usuallyReachesAcross), 'outside')));
  return { unread, unsearched: all.filter((kind) => !usuallyReachesAcross(kind)) };
}

/**
 * Returns `unreadBefore` and what this search could not read. It looks at the rest of the cluster, and into other
 * Secrets, only if that could show a Secret to be unused.
 */
export async function searchReferences(
  sweep: Sweep,
  secrets: SecretIndex,
  unreadBefore: readonly UnreadList[],
): Promise<UnreadList[]> {
  const { inventory } = sweep.scan;
  const near = await searchNearReferences(sweep, secrets);
  const unread = [...unreadBefore, ...near.unread];
  const candidates = inventory.index.all().filter((secret) => seemsUnused(inventory, secret));
  // The installed policy may protect a Secret, or know of a use.
  if (unread.length > 0 || candidates.length === 0 || standsInForInstalled(sweep.policy.origin)) return unread;
  unread.push(
    ...(await searchKinds(sweep, secrets, near.unsearched, 'outside')),
    ...(await searchSecrets(sweep, candidates)),
  );
  if (unread.length === 0) inventory.markComplete(EVERY_KIND);
  return unread;
}
