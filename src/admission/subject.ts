import { and, type Cel, not, or } from '../cel/expression.ts';
import { IS_UPDATE, isImmutable } from '../cel/request.ts';
import { type Lookups, withDecryption } from '../cluster/lookups.ts';
import { readOwners } from '../cluster/owners.ts';
import { attribute } from '../gitops/attribution.ts';
import { SECRET_OWNERS } from '../kinds/index.ts';
import { kindAmong } from '../kinds/kind.ts';
import type { OwnerReference } from '../kinds/metadata.ts';
import { protectionOf } from '../kinds/protection.ts';
import { SECRET, type Secret, writtenKeys } from '../kinds/secret.ts';
import type { Policy } from '../policy/policy.ts';
import type { SecretDeletion, Subject } from '../rules/subject.ts';
import type { AdmissionRequest } from './review.ts';

export interface AdmissionContext {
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

async function writeSubject(
  request: AdmissionRequest,
  secret: Secret,
  asCreate: boolean,
  context: AdmissionContext,
): Promise<Subject> {
  const old = asCreate ? undefined : request.old;
  const write = { secret, old: request.old, writer: request, keys: writtenKeys(secret, old), asCreate };
  const { policy, lookups } = context;
  const added = addedOwners(secret, old);
  // Started first, so that the two lookups share one deadline.
  const owners = added.length > 0 ? readOwners(lookups.owner, secret.metadata.namespace, added) : undefined;
  const gitops = await withDecryption(attribute(write, policy.sourceOf), lookups);
  return {
    type: 'write',
    place: 'admission',
    kind: SECRET,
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

function deleterOf({ user, name }: AdmissionRequest): SecretDeletion['by'] {
  if (user === 'system:serviceaccount:kube-system:namespace-controller') return 'namespace controller';
  if (user === 'system:serviceaccount:kube-system:generic-garbage-collector') return 'garbage collector';
  // Without service account credentials both are this user, and only a namespace is emptied by deletecollection.
  if (user === 'system:kube-controller-manager') return name === '' ? 'namespace controller' : 'garbage collector';
  return 'client';
}

function deletionSubject(request: AdmissionRequest, { metadata }: Secret, { policy, now }: AdmissionContext): Subject {
  // Once a deletion has begun and only finalizers hold it up, refusing to repeat it saves nothing.
  const protection = metadata.deletionTimestamp === '' ? protectionOf(metadata, policy.protects) : undefined;
  const actor = { user: request.user, groups: request.groups, source: '', app: '' };
  return {
    type: 'deletion',
    place: 'admission',
    kind: SECRET,
    metadata,
    actor,
    now,
    by: deleterOf(request),
    protection,
  };
}

export async function subjectOf(request: AdmissionRequest, context: AdmissionContext): Promise<Subject | undefined> {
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

/** `forcesRecreate`. */
export const FORCES_RECREATE: Cel = and(
  IS_UPDATE,
  or(
    'object.type != oldObject.type',
    and(
      isImmutable('oldObject'),
      or(not(isImmutable('object')), 'object.?data.orValue({}) != oldObject.?data.orValue({})'),
    ),
  ),
);

/** The create that would follow if this update were forced. */
export async function recreateSubjectOf(
  request: AdmissionRequest,
  context: AdmissionContext,
): Promise<Subject | undefined> {
  const { secret, old } = request;
  return secret && old && forcesRecreate(secret, old) ? writeSubject(request, secret, true, context) : undefined;
}
