import { and, type Cel, not, or } from '../cel/expression.ts';
import { IS_UPDATE, isImmutable } from '../cel/request.ts';
import type { Lookups } from '../cluster/lookups.ts';
import { attribute, type Attribution, managerOf } from '../gitops/attribution.ts';
import type { Write } from '../gitops/write.ts';
import type { Author } from '../inventory/authors.ts';
import { kindAmong } from '../kinds/kind.ts';
import type { OwnerReference } from '../kinds/metadata.ts';
import { NAMESPACE } from '../kinds/namespace.ts';
import { hasProtectedLabel, protectionOf } from '../kinds/protection.ts';
import { isHelmRelease, SECRET, type Secret, writtenKeys } from '../kinds/secret.ts';
import type { GatheredExceptions } from '../policy/gathered-exceptions.ts';
import type { Policy } from '../policy/policy.ts';
import type { Deletion, SecretWrite } from '../rules/subject.ts';
import { clip } from '../text/words.ts';
import { deleterOf, isController, isOwnController, SECRET_OWNERS } from '../tools/controllers.ts';
import type { WatchStates } from './canary.ts';
import type { AdmissionRequest } from './review.ts';

export interface AdmissionLookups extends Lookups {
  /** Reads a namespace's exceptions anew. `full`: it has no room for a new one. Undefined if that takes too long. */
  readonly exceptions?: (namespace: string) => Promise<GatheredExceptions | 'full' | undefined>;
}

export interface AdmissionContext {
  readonly policy: Policy;
  readonly lookups: AdmissionLookups;
  /** For `doctor`, which asks through a canary. */
  readonly watches?: () => WatchStates;
  readonly now: number;
}

/** No real Secret gains more owners at once, and one request must not become thousands of reads. */
const MAX_OWNERS_READ = 8;

export function addedOwners({ metadata }: Secret, old: Secret | undefined): OwnerReference[] {
  if (!old || metadata.ownerReferences.length === 0) return [];
  const before = new Set(old.metadata.ownerReferences.map(({ uid }) => uid));
  return metadata.ownerReferences
    .filter((owner) => !before.has(owner.uid) && kindAmong(SECRET_OWNERS, owner))
    .slice(0, MAX_OWNERS_READ)
    .map((owner) => ({ ...owner, apiVersion: clip(owner.apiVersion), name: clip(owner.name), uid: clip(owner.uid) }));
}

function authorOf(write: Write, gitops: Attribution | undefined, isSource: boolean): Author | undefined {
  if (gitops) return { type: 'gitops', keys: gitops.keys };
  // What a source writes and does not take from Git is a controller's work.
  if (isSource || isHelmRelease(write.secret)) return undefined;
  const manager = managerOf(write);
  if (isController(write.writer.user ?? '', manager)) return undefined;
  return { type: manager === 'helm' ? 'helm' : 'manual', keys: write.keys };
}

/** `asCreate`: the create that would follow if this update were forced. */
export function writeSubject(
  request: AdmissionRequest,
  secret: Secret,
  { policy, now }: AdmissionContext,
  asCreate = false,
): SecretWrite & { gitops?: Attribution } {
  const { user, groups, fieldManager } = request;
  const old = asCreate ? undefined : request.old;
  const write = { secret, old: request.old, writer: request, keys: writtenKeys(secret, old), asCreate };
  const gitops = attribute(write, policy.sourceOf);
  const byGitops = gitops !== undefined || policy.sourceOf(request) !== undefined;
  const isRequired = policy.requirementsIn(secret.metadata.namespace).length > 0;
  const protection = old && protectionOf(old.metadata, policy.protects);
  const byController =
    protection && !policy.sourceOf(request) && isOwnController(user, fieldManager, [secret.metadata, old.metadata]);
  return {
    type: 'write',
    place: 'admission',
    kind: SECRET,
    metadata: secret.metadata,
    actor: { user, groups, source: gitops?.source ?? '', app: gitops?.app ?? '' },
    now,
    secret,
    old,
    gitops,
    byGitops,
    author: isRequired ? authorOf(write, gitops, byGitops) : undefined,
    protection,
    controller: byController ? 'writes' : undefined,
  };
}

export function deletionSubject(request: AdmissionRequest, { policy, now }: AdmissionContext): Deletion | undefined {
  const { user, groups, name, old, oldNamespace } = request;
  const metadata = oldNamespace ?? old?.metadata;
  if (!metadata) return undefined;
  const labelled = hasProtectedLabel(metadata) ? 'label' : undefined;
  const protection = oldNamespace ? labelled : protectionOf(metadata, policy.protects);
  return {
    type: 'deletion',
    place: 'admission',
    kind: oldNamespace ? NAMESPACE : SECRET,
    metadata,
    actor: { user, groups, source: '', app: '' },
    now,
    by: oldNamespace ? 'client' : deleterOf(user, name, metadata),
    // Once a deletion has begun and only finalizers hold it up, refusing to repeat it saves nothing.
    protection: metadata.deletionTimestamp === '' ? protection : undefined,
  };
}

/** Whether the API server will answer this update with its own 422, on which forcing tools delete and re-create. */
export function forcesRecreate(secret: Secret, old: Secret): boolean {
  if (secret.type !== old.type) return true;
  if (!old.immutable) return false;
  const sameData =
    secret.data.size === old.data.size && [...secret.data].every(([key, value]) => old.data.get(key) === value);
  return !secret.immutable || !sameData;
}

/** `forcesRecreate` in CEL. */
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
