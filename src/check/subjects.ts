import * as z from 'zod';
import { KINDS } from '../kinds/index.ts';
import { kindAmong, type KindName } from '../kinds/kind.ts';
import { groupOf, type Metadata, metadataSchema } from '../kinds/metadata.ts';
import { isHelmRelease, SECRET, secretSchema } from '../kinds/secret.ts';
import type { Policy } from '../policy/policy.ts';
import type { Actor, Circumstances, ObjectSubject } from '../rules/subject.ts';
import { type Fields, parseAs } from '../text/fields.ts';
import { hasPlaceholder } from '../values/placeholder.ts';
import type { Generated } from './kustomize.ts';

/** What a file does not say, and the flags do. */
export interface Scope {
  readonly policy: Policy;
  readonly namespace?: string;
  readonly actor: Actor;
  readonly now: number;
}

function base(
  kind: KindName,
  metadata: Metadata,
  { namespace = '', actor, now }: Scope,
): Circumstances & { metadata: Metadata } {
  if (kind.scope === 'Namespaced') metadata.namespace ||= namespace;
  return { place: 'check', kind, metadata, actor, now };
}

/** A mistyped kind would never apply, but its values are in Git all the same. Other API groups have Secrets of their own. */
function meansSecret({ apiVersion, kind }: Fields): boolean {
  const inOtherGroup = typeof apiVersion === 'string' && groupOf(apiVersion).includes('.');
  return !inOtherGroup && typeof kind === 'string' && /^\W*secrets?\W*$/i.test(kind.normalize('NFKC'));
}

/** Every file counts as coming from GitOps, and ciphertext or a placeholder is no value. */
function secretSubject(object: Fields, scope: Scope): ObjectSubject {
  parseAs(z.object({ kind: z.literal('Secret') }), object, 'Secret');
  const secret = parseAs(secretSchema, object, 'Secret');
  const keys = [...secret.literal.stringData]
    .filter(([, value]) => value !== '' && !hasPlaceholder(value))
    .map(([key]) => key);
  const gitops = isHelmRelease(secret) ? undefined : { keys, stringDataKeys: new Set(keys) };
  return { ...base(SECRET, secret.metadata, scope), type: 'write', secret, gitops };
}

/** Undefined for a kind that no rule is about. */
export function subjectOf(object: Fields, scope: Scope): ObjectSubject | undefined {
  if (meansSecret(object)) return secretSubject(object, scope);
  const known = kindAmong(KINDS, object);
  if (!known) return undefined;
  const metadata = parseAs(metadataSchema, object.metadata, known.name, ['metadata']);
  return { ...base(known, metadata, scope), ...known.parse(object) };
}

export function generatorSubject({ namespace, name, entries }: Generated, scope: Scope): ObjectSubject {
  const metadata = metadataSchema.parse({ namespace, name });
  return {
    ...base(SECRET, metadata, scope),
    type: 'generator',
    values: entries.map(({ key, value }) => [key, value]),
  };
}
