import { type OwnerReader, readOwners } from '../cluster/owners.ts';
import { attribute, type DecryptionReader } from '../gitops/attribution.ts';
import { kindAmong, SECRET_OWNERS } from '../objects/kinds.ts';
import type { OwnerReference } from '../objects/metadata.ts';
import { protectionOf } from '../objects/protection.ts';
import { type Secret, writtenKeys } from '../objects/secret.ts';
import type { Policy } from '../policy/policy.ts';
import type { SecretDeletion, Subject } from '../rules/subject.ts';
import type { Request } from './review.ts';

/** What is read from the cluster before the rules run. None of these rejects, and each has a short deadline. */
export interface Lookups {
  readonly decryption: DecryptionReader;
  readonly owner: OwnerReader;
}

export const NO_CLUSTER: Lookups = {
  decryption: () => Promise.resolve('unreadable'),
  owner: () => Promise.resolve('unreadable'),
};

export interface Context {
  readonly policy: Policy;
  readonly lookups: Lookups;
  readonly now: number;
}

/** No real Secret gains more at once, and one request must not become thousands of reads. */
const MAX_OWNERS_READ = 8;

function addedOwners({ metadata }: Secret, old: Secret | undefined): OwnerReference[] {
  if (!old || metadata.ownerReferences.length === 0) return [];
  const before = new Set(old.metadata.ownerReferences.map(({ uid }) => uid));
  return metadata.ownerReferences
    .filter((owner) => !before.has(owner.uid) && kindAmong(SECRET_OWNERS, owner))
    .slice(0, MAX_OWNERS_READ);
}

async function writeSubject(request: Request, secret: Secret, afresh: boolean, context: Context): Promise<Subject> {
  const old = afresh ? undefined : request.old;
  const write = { secret, old: request.old, writer: request, keys: writtenKeys(secret, old), afresh };
  const { policy, lookups } = context;
  const added = addedOwners(secret, old);
  // Started first, so that the two lookups share one deadline.
  const owners = added.length > 0 ? readOwners(lookups.owner, secret.metadata.namespace, added) : undefined;
  const gitops = await attribute(write, policy, lookups.decryption);
  return {
    type: 'write',
    place: 'admission',
    kind: 'Secret',
    metadata: secret.metadata,
    actor: { user: request.user, groups: request.groups, source: gitops?.source ?? '', app: gitops?.app ?? '' },
    now: context.now,
    secret,
    old,
    gitops,
    protection: old && protectionOf(old.metadata, policy.protects),
    owners: owners && (await owners),
  };
}

function deleterOf({ user, name }: Request): SecretDeletion['by'] {
  if (user === 'system:serviceaccount:kube-system:namespace-controller') return 'namespace controller';
  if (user === 'system:serviceaccount:kube-system:generic-garbage-collector') return 'garbage collector';
  // Without service account credentials both are this user, and only a namespace is emptied by deletecollection.
  if (user === 'system:kube-controller-manager') return name === '' ? 'namespace controller' : 'garbage collector';
  return 'client';
}

function deletionSubject(request: Request, { metadata }: Secret, { policy, now }: Context): Subject {
  // Once a deletion has begun and only finalizers hold it up, refusing to repeat it saves nothing.
  const protection = metadata.deletionTimestamp === '' ? protectionOf(metadata, policy.protects) : undefined;
  const actor = { user: request.user, groups: request.groups, source: '', app: '' };
  return {
    type: 'deletion',
    place: 'admission',
    kind: 'Secret',
    metadata,
    actor,
    now,
    by: deleterOf(request),
    protection,
  };
}

export async function subjectOf(request: Request, context: Context): Promise<Subject | undefined> {
  if (request.secret) return writeSubject(request, request.secret, false, context);
  return request.old && deletionSubject(request, request.old, context);
}

/** Whether the API server will answer this update with its own 422, on which forcing tools delete and re-create. */
function forcesRecreate(secret: Secret, old: Secret): boolean {
  if (secret.type !== old.type) return true;
  if (!old.immutable) return false;
  const sameData =
    secret.data.size === old.data.size && [...secret.data].every(([key, value]) => old.data.get(key) === value);
  return !secret.immutable || !sameData;
}

/** The create that would follow if this update were forced. */
export async function recreateSubjectOf(request: Request, context: Context): Promise<Subject | undefined> {
  const { secret, old } = request;
  return secret && old && forcesRecreate(secret, old) ? writeSubject(request, secret, true, context) : undefined;
}
