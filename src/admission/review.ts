import * as z from 'zod';
import { type Metadata, metadataSchema } from '../kinds/metadata.ts';
import { NAMESPACE } from '../kinds/namespace.ts';
import { SECRET, type Secret, secretSchema } from '../kinds/secret.ts';
import { boundedListOf, flag, orElse, parseAs, text } from '../kinds/shape.ts';
import { fieldsAt } from '../text/fields.ts';
import { Problem } from '../text/problem.ts';

const MAX_UID_LENGTH = 128;

// `userInfo.extra` can hold cloud credentials. It is not in the schema, so it goes no further.
const reviewSchema = z.object({
  apiVersion: z.literal('admission.k8s.io/v1'),
  kind: z.literal('AdmissionReview'),
  request: z.object({
    uid: z.string().min(1).max(MAX_UID_LENGTH),
    kind: z.object({ group: text, kind: z.string() }),
    operation: z.enum(['CREATE', 'UPDATE', 'DELETE', 'CONNECT']),
    namespace: text,
    name: text,
    dryRun: flag,
    userInfo: orElse(z.object({ username: text, groups: boundedListOf(z.string()) }), { username: '', groups: [] }),
    options: orElse(z.object({ fieldManager: text }), { fieldManager: '' }),
    object: z.unknown().optional(),
    oldObject: z.unknown().optional(),
  }),
});

const compiled = { review: z.compile(reviewSchema), secret: z.compile(secretSchema) };

export type Route = 'validate' | 'mutate';

export interface AdmissionRequest {
  readonly uid: string;
  readonly operation: 'CREATE' | 'UPDATE' | 'DELETE' | 'CONNECT';
  readonly dryRun: boolean;
  /** Empty for one item of a `deletecollection`. */
  readonly name: string;
  readonly user: string;
  readonly groups: readonly string[];
  readonly fieldManager: string;
  /** Both are absent in a review of another kind. */
  readonly secret?: Secret;
  readonly old?: Secret;
  /** The Namespace that is being deleted. */
  readonly oldNamespace?: Metadata;
  /** The object as it came, to try a patch on. */
  readonly document: unknown;
}

function secretIn(document: unknown, field: string, namespace: string, name: string): Secret | undefined {
  if (document === undefined || document === null) return undefined;
  const secret = parseAs(compiled.secret, document, `Secret in request.${field}`);
  secret.metadata.namespace ||= namespace;
  secret.metadata.name ||= name;
  return secret;
}

/** A Namespace counts as being in itself, for modes and for the allowlist. */
function namespaceIn(document: unknown): Metadata {
  const metadata = parseAs(metadataSchema, fieldsAt(document, 'metadata'), 'Namespace in request.oldObject');
  return { ...metadata, namespace: metadata.name };
}

export function parseReview(body: unknown): AdmissionRequest {
  const { request } = parseAs(compiled.review, body, 'AdmissionReview');
  const { uid, operation, dryRun, namespace, name, userInfo } = request;
  const kind = request.kind.group === '' ? request.kind.kind : '';
  const isSecret = kind === SECRET.name && operation !== 'CONNECT';
  const writes = isSecret && operation !== 'DELETE';
  const secret = writes ? secretIn(request.object, 'object', namespace, name) : undefined;
  if (writes && !secret) throw new Problem('not a valid AdmissionReview: request.object is missing');
  return {
    uid,
    operation,
    dryRun,
    name,
    user: userInfo.username,
    groups: userInfo.groups,
    fieldManager: request.options.fieldManager,
    secret,
    old: isSecret && operation !== 'CREATE' ? secretIn(request.oldObject, 'oldObject', namespace, name) : undefined,
    oldNamespace: kind === NAMESPACE.name && operation === 'DELETE' ? namespaceIn(request.oldObject) : undefined,
    document: request.object,
  };
}
