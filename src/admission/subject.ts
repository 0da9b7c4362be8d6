import { attribute, type DecryptionReader } from '../gitops/attribution.ts';
import { type Secret, writtenKeys } from '../objects/secret.ts';
import type { Policy } from '../policy/policy.ts';
import type { Subject } from '../rules/subject.ts';
import type { Request } from './review.ts';

/** What is read from the cluster before the rules run. None of these rejects, and each has a short deadline. */
export interface Lookups {
  readonly decryption: DecryptionReader;
}

export const NO_CLUSTER: Lookups = { decryption: () => Promise.resolve('unreadable') };

export interface Context {
  readonly policy: Policy;
  readonly lookups: Lookups;
  readonly now: number;
}

async function writeSubject(request: Request, secret: Secret, afresh: boolean, context: Context): Promise<Subject> {
  const old = afresh ? undefined : request.old;
  const write = { secret, old: request.old, writer: request, keys: writtenKeys(secret, old), afresh };
  const gitops = await attribute(write, context.policy, context.lookups.decryption);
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
  };
}

export async function subjectOf(request: Request, context: Context): Promise<Subject | undefined> {
  return request.secret && writeSubject(request, request.secret, false, context);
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
