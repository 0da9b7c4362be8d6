import * as z from 'zod';
import { type Fields, parseAs } from '../objects/fields.ts';
import { kindAmong, KINDS } from '../objects/kinds.ts';
import { groupOf, type Metadata, metadataSchema } from '../objects/metadata.ts';
import { hasPlaceholder } from '../objects/placeholder.ts';
import { isHelmRelease, secretSchema } from '../objects/secret.ts';
import type { Policy } from '../policy/policy.ts';
import type { Actor, Subject } from '../rules/subject.ts';
import type { Generated } from './kustomize.ts';

/** What a file does not say, and the flags do. */
export interface Scope {
  readonly policy: Policy;
  readonly namespace?: string;
  readonly actor: Actor;
  readonly now: number;
}

function base(
  kind: string,
  metadata: Metadata,
  { namespace = '', actor, now }: Scope,
): Pick<Subject, 'place' | 'kind' | 'metadata' | 'actor' | 'now'> {
  if (kind !== 'ClusterRole') metadata.namespace ||= namespace;
  return { place: 'check', kind, metadata, actor, now };
}

/** A mistyped kind would never apply, but its values are in Git all the same. Other API groups have Secrets of their own. */
function meansSecret({ apiVersion, kind }: Fields): boolean {
  const inOtherGroup = typeof apiVersion === 'string' && groupOf(apiVersion).includes('.');
  return !inOtherGroup && typeof kind === 'string' && /^\W*secrets?\W*$/i.test(kind.normalize('NFKC'));
}

/** Every file counts as coming from GitOps, and ciphertext or a placeholder is no value. */
function secretSubject(object: Fields, scope: Scope): Subject {
  parseAs(z.object({ kind: z.literal('Secret') }), object, 'Secret');
  const secret = parseAs(secretSchema, object, 'Secret');
  const keys = [...secret.literal.stringData]
    .filter(([, value]) => value !== '' && !hasPlaceholder(value))
    .map(([key]) => key);
  const gitops = isHelmRelease(secret) ? undefined : { keys, stringDataKeys: new Set(keys) };
  return { ...base('Secret', secret.metadata, scope), type: 'write', secret, gitops };
}

/** Undefined for a kind that no rule is about. */
export function subjectOf(object: Fields, scope: Scope): Subject | undefined {
  if (meansSecret(object)) return secretSubject(object, scope);
  const known = kindAmong(KINDS, object);
  if (!known) return undefined;
  const metadata = parseAs(metadataSchema, object.metadata, known.kind, ['metadata']);
  return { ...base(known.kind, metadata, scope), ...known.parse(object, known.kind) };
}

export function generatorSubject({ namespace, name, entries }: Generated, scope: Scope): Subject {
  const metadata = metadataSchema.parse({ namespace, name });
  return {
    ...base('Secret', metadata, scope),
    type: 'generator',
    values: entries.map(({ key, value }) => [key, value]),
  };
}
