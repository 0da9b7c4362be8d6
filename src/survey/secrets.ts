import { ApiError, hasStatus, readIfPresent } from '../cluster/client.ts';
import { decryptionReader } from '../cluster/kustomizations.ts';
import { itemsOfKind } from '../cluster/list-kind.ts';
import { itemsOf, WITHOUT_CONTENTS } from '../cluster/list.ts';
import type { Lookups } from '../cluster/lookups.ts';
import { ownerReader } from '../cluster/owners.ts';
import { pathTo, SECRETS } from '../cluster/paths.ts';
import { renewalReader } from '../cluster/renewals.ts';
import { unreadableSecret } from '../cluster/secrets.ts';
import type { InventoriedSecret } from '../inventory/inventoried-secret.ts';
import type { SecretIndex } from '../inventory/secret-index.ts';
import { metadataSchema, type ObjectName } from '../kinds/metadata.ts';
import { HELM_RELEASE_TYPE, type Secret, SECRET } from '../kinds/secret.ts';
import { parseAs } from '../kinds/shape.ts';
import { judge } from '../policy/judge.ts';
import type { SecretWrite } from '../rules/subject.ts';
import { fieldsAt } from '../text/fields.ts';
import { causeOf, Problem } from '../text/problem.ts';
import { qualifiedName } from '../text/words.ts';
import { CopyComparison } from './copy-comparison.ts';
import { selectionMarker } from './selection.ts';
import { storedSecretSubject, withStoredFacts } from './stored-secret.ts';
import { readList, type Sweep, type UnreadList } from './sweep.ts';

/** What the rules ask about a Secret's Kustomization or owner. One that cannot be read is named in the report. */
function lookupsFor({ cluster, scan }: Sweep): Lookups {
  const { notChecked } = scan.report;
  const failed = (error: unknown, resource: string): void => {
    if (!hasStatus(error, 404) && !notChecked.some((unchecked) => unchecked.resource === resource))
      notChecked.push({ resource, message: causeOf(error) });
  };
  return {
    decryption: decryptionReader(cluster, failed),
    owner: ownerReader(cluster, failed),
    renewal: renewalReader(cluster),
  };
}

function secretAdder(sweep: Sweep): (item: unknown) => Promise<SecretWrite> {
  const { scan, policy, now } = sweep;
  const lookups = lookupsFor(sweep);
  const markUnselected = selectionMarker(sweep);
  return async (item) => {
    const subject = await storedSecretSubject(item, policy, lookups, now);
    if (subject.gitops?.decryption === 'unreadable' || subject.owners?.some(({ state }) => state === 'unreadable'))
      sweep.undecided.add(subject.metadata.uid);
    scan.add(subject, withStoredFacts(await markUnselected(judge(subject, policy), subject.metadata), subject));
    return subject;
  };
}

/** Judges all Secrets but Helm's release records. `index` is what the other kinds are searched for. */
export async function readSecrets(sweep: Sweep): Promise<{ index: SecretIndex; unread: UnreadList[] }> {
  const addSecret = secretAdder(sweep);
  const items = itemsOf(sweep.cluster, pathTo(SECRETS, sweep.namespace), {
    query: { fieldSelector: `type!=${HELM_RELEASE_TYPE}` },
  });
  const comparison = new CopyComparison();
  let read = 0;
  const unread = await readList(sweep, { resource: SECRET.plural, judgedKind: SECRET }, items, async (item) => {
    read++;
    comparison.add((await addSecret(item)).secret);
  });
  comparison.finish(sweep.scan.inventory);
  // Without a connection or valid credentials, there is no point in going on.
  for (const { error } of unread) if (read === 0 && (!(error instanceof ApiError) || error.status === 401)) throw error;
  return { index: sweep.scan.inventory.index, unread };
}

export class NoSuchSecret extends Problem {
  /** `more` is added to the message. */
  constructor(name: ObjectName, more = '') {
    super(`there is no Secret ${qualifiedName(name)}${more}`);
  }
}

/** Judges one Secret, which must exist. */
export async function readOneSecret(
  sweep: Sweep,
  name: ObjectName,
): Promise<{ index: SecretIndex; secret: InventoriedSecret; stored: Secret }> {
  const item = await readIfPresent(sweep.cluster, pathTo(SECRETS, name.namespace, name.name)).catch(
    (error: unknown) => {
      throw unreadableSecret(name, error);
    },
  );
  const subject = item === undefined ? undefined : await secretAdder(sweep)(item);
  const { inventory } = sweep.scan;
  const secret = inventory.secret(name);
  if (!subject || !secret) throw new NoSuchSecret(name);
  return { index: inventory.index, secret, stored: subject.secret };
}

/** Notes which Secrets are owned by another, without asking for their data. */
export function readSecretOwners(sweep: Sweep): Promise<UnreadList[]> {
  const items = itemsOfKind(sweep.cluster, SECRET, sweep.namespace, WITHOUT_CONTENTS);
  return readList(sweep, { resource: 'other secrets' }, items, (item) =>
    sweep.scan.inventory.noteDependent(SECRET, parseAs(metadataSchema, fieldsAt(item, 'metadata'), SECRET.name)),
  );
}
