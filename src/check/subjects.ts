import { relative, sep } from 'node:path';
import * as z from 'zod';
import type { Way } from '../inventory/kustomize-route.ts';
import { kindAmong, type KindName } from '../kinds/kind.ts';
import { type Metadata, metadataSchema } from '../kinds/metadata.ts';
import { isHelmRelease, SECRET, secretSchema, writtenKeys } from '../kinds/secret.ts';
import { parseAs } from '../kinds/shape.ts';
import type { Policy } from '../policy/policy.ts';
import type { EmbeddedSecret } from '../repository/embedded.ts';
import type { Located } from '../repository/located.ts';
import type { Actor, Circumstances, KnownSubject, SecretWrite } from '../rules/subject.ts';
import { type Fields, fieldsAt } from '../text/fields.ts';
import { contentsOf, KINDS } from '../tools/index.ts';
import { isCredential } from '../values/credential.ts';
import { showKey } from '../values/names.ts';
import { hasPlaceholder, isComposed, TEMPLATED } from '../values/placeholder.ts';

/** How far an object has come on its way to a namespace. */
export interface Stage {
  /** It names none, so Argo CD's destination counts as well. */
  readonly isUnplaced?: boolean;
  /** The kustomization has built it already. */
  readonly isOutput?: boolean;
}

/** What the rules need to know and no file says. It comes from the flags and the policy. */
export interface Scope {
  readonly policy: Policy;
  /** What the `paths` of allowlist entries are relative to. */
  readonly policyFolder?: string;
  readonly namespace?: string;
  /** The namespace that each way leads a file's objects to. An empty one leaves them where they say. */
  readonly builtInto?: (file: string, stage?: Stage) => readonly string[];
  readonly waysOf?: (file: string) => readonly Way[];
  /** The namespaces that a file's objects have in the bases that they pass, unless it is known what is applied. */
  readonly namespacesInBases?: (file: string) => readonly string[];
  readonly actor: Actor;
  readonly now: number;
  /** For --live: takes each credential that a finding is about, by its fingerprint. */
  readonly credentials?: Map<string, Buffer>;
}

/** Stands for a kind in a finding about something that src/kinds does not know. */
export function unlistedKind(name: string, scope: KindName['scope'] = 'Namespaced'): KindName {
  return { name: showKey(name), plural: '', scope, apiVersions: [''] };
}

export function kindOf(object: Fields): KindName {
  return kindAmong(KINDS, object) ?? unlistedKind(String(object.kind));
}

/** Also fills in the namespace of `metadata`, where the file leaves it open. */
export function circumstancesOf(
  kind: KindName,
  metadata: Metadata,
  file: string,
  { namespace = '', policyFolder, actor, now }: Scope,
): Circumstances & { metadata: Metadata } {
  if (isComposed(metadata.namespace)) metadata.namespace = '';
  if (kind.scope === 'Namespaced') metadata.namespace ||= namespace;
  return {
    place: 'check',
    kind,
    metadata,
    actor,
    now,
    file: policyFolder && relative(policyFolder, file).replaceAll(sep, '/'),
  };
}

/** The name of an object whose metadata need not be well-formed. */
export function looseMetadata(object: unknown): Metadata {
  const { name, namespace } = fieldsAt(object, 'metadata');
  return metadataSchema.parse({
    name: typeof name === 'string' ? name : '',
    namespace: typeof namespace === 'string' ? namespace : '',
  });
}

/** Every file counts as coming from GitOps. Ciphertext, a placeholder and text around placeholders are no values. */
export function secretSubject({ value, file, isCopy }: EmbeddedSecret, scope: Scope): SecretWrite {
  // A mistyped kind, such as "secret", is reported as a malformed field.
  if (value.kind !== 'Secret') parseAs(z.object({ kind: z.literal('Secret') }), value, 'Secret');
  const secret = parseAs(secretSchema, value, 'Secret');
  const keys = [...secret.literal.stringData].filter(([key, given]) => isValue(key, given)).map(([key]) => key);
  const gitops = isCopy || isHelmRelease(secret) ? undefined : { keys, stringDataKeys: new Set(keys) };
  const author = gitops && ({ type: 'gitops', keys: writtenKeys(secret) } as const);
  return { ...circumstancesOf(SECRET, secret.metadata, file, scope), type: 'write', secret, gitops, author };
}

/** Whether the text of a key is a value in Git, and not only the place for one. */
function isValue(key: string, text: string): boolean {
  if (text === '') return false;
  return !isComposed(text) || isCredential(key, Buffer.from(text)) || hasBracesOnlyInProse(text);
}

/** `${HOST}`, `$(HOST)`, `<HOST>` */
const START_OF_VARIABLE = /\$[{(]|<[A-Z]/;
/** `{{ .Name }} is down` */
const WORD_AFTER_BRACES = /\}\}\s+\w/;

/** Braces in running text belong to the program that reads it, as in an alert's template, and nothing fills them in. */
function hasBracesOnlyInProse(text: string): boolean {
  const isFilledIn = hasPlaceholder(text) || START_OF_VARIABLE.test(text) || text.includes(TEMPLATED);
  return !isFilledIn && WORD_AFTER_BRACES.test(text);
}

/** Undefined for a kind that no rule is about. */
export function knownSubject({ value, file }: Located<Fields>, scope: Scope): KnownSubject | undefined {
  const known = kindAmong(KINDS, value);
  if (!known) return undefined;
  const metadata = parseAs(metadataSchema, value.metadata, known.name, ['metadata']);
  return { ...circumstancesOf(known, metadata, file, scope), ...contentsOf(known, value) };
}
