import { itemsOfKind } from '../cluster/list-kind.ts';
import { WITHOUT_CONTENTS } from '../cluster/list.ts';
import { Copies, type ListedSecret } from '../inventory/copies.ts';
import { SecretIndex } from '../inventory/secret-index.ts';
import { metadataSchema, type Metadata } from '../kinds/metadata.ts';
import { HELM_RELEASE_TYPE, SECRET } from '../kinds/secret.ts';
import { parseAs } from '../kinds/shape.ts';
import { fieldsAt } from '../text/fields.ts';
import { qualifiedName } from '../text/words.ts';
import { TOOL_KINDS, marksOf } from '../tools/index.ts';
import { readKnownKinds } from './known-kinds.ts';
import { type UnreadList, type Sweep, readList, type SurveyTarget, startSweep } from './sweep.ts';
import { asNotes } from './unread.ts';

export interface CopySurvey {
  readonly copies: Copies;
  /** What could not be listed in all namespaces. */
  readonly unread: readonly UnreadList[];
  readonly notes: readonly string[];
}

async function listMarks(sweep: Sweep): Promise<{ secrets: ListedSecret[]; unread: UnreadList[] }> {
  const secrets: ListedSecret[] = [];
  const call = { ...WITHOUT_CONTENTS, query: { fieldSelector: `type!=${HELM_RELEASE_TYPE}` } };
  const items = itemsOfKind(sweep.cluster, SECRET, sweep.namespace, call);
  const unread = await readList(sweep, { resource: SECRET.plural, judgedKind: SECRET }, items, (item) => {
    secrets.push(listedSecretOf(parseAs(metadataSchema, fieldsAt(item, 'metadata'), SECRET.name)));
  });
  const kinds = TOOL_KINDS.filter(({ hasFlows }) => hasFlows);
  return { secrets, unread: [...unread, ...(await readKnownKinds(sweep, new SecretIndex(), kinds))] };
}

const listedSecretOf = (metadata: Metadata): ListedSecret => ({
  namespace: metadata.namespace,
  name: metadata.name,
  labels: metadata.labels,
  marks: marksOf(metadata),
});

/** What links Secrets to each other: in all namespaces, and where that is forbidden, in one. `known` counts even if it cannot be listed. */
export async function surveyCopies(target: SurveyTarget, namespace: string, known?: Metadata): Promise<CopySurvey> {
  const everywhere = startSweep({ ...target, namespace: undefined });
  const { secrets, unread } = await listMarks(everywhere);
  const atHome = { ...everywhere, namespace };
  const near = unread.length > 0 ? (await listMarks(atHome)).secrets : [];
  const all = new Map(
    [...secrets, ...near, ...(known ? [listedSecretOf(known)] : [])].map((secret) => [qualifiedName(secret), secret]),
  );
  const notes = asNotes(unread.map((list) => ({ ...list, resource: `${list.resource} of other namespaces` })));
  return { copies: new Copies([...all.values()], everywhere.scan.inventory.flows.all()), unread, notes };
}
