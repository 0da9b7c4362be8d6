import { AUDIT_POLICY } from '../kinds/audit-policy.ts';
import { WORKLOAD_KINDS, OTHER_PARSED_KINDS } from '../kinds/index.ts';
import type { Metadata } from '../kinds/metadata.ts';
import { CERT_MANAGER } from './cert-manager.ts';
import { EXTERNAL_SECRETS } from './external-secrets.ts';
import { FLUX_SUBSTITUTION } from './flux.ts';
import { ISTIO } from './istio.ts';
import { KUBERNETES_REPLICATOR } from './kubernetes-replicator.ts';
import { OTHER_COPIERS } from './other-copiers.ts';
import { REFLECTOR } from './reflector.ts';
import { RELOADER } from './reloader.ts';
import { SEALED_SECRETS } from './sealed-secrets.ts';
import { SECRETS_STORE_CSI } from './secrets-store-csi.ts';
import type { Tool, ControllerFlag, Marks } from './tool.ts';
import { VAULT_SECRETS_OPERATOR } from './vault-secrets-operator.ts';
import { WAVE } from './wave.ts';

const LISTED = [
  EXTERNAL_SECRETS,
  SEALED_SECRETS,
  CERT_MANAGER,
  VAULT_SECRETS_OPERATOR,
  SECRETS_STORE_CSI,
  REFLECTOR,
  KUBERNETES_REPLICATOR,
  OTHER_COPIERS,
  FLUX_SUBSTITUTION,
  RELOADER,
  WAVE,
  ISTIO,
] as const;

type ListedTool = (typeof LISTED)[number];

/** The `origin.type` of a Secret that one of the tools makes. */
export type ProductType = Extract<ListedTool, { origin: string }>['origin'];

export const TOOLS: readonly (Tool & { readonly origin?: ProductType })[] = LISTED;

export const TOOL_KINDS = LISTED.flatMap(({ kinds }): readonly ListedTool['kinds'][number][] => kinds);

/** The kinds besides Secret that `audit` lists. */
export const SERVED_KINDS = [...WORKLOAD_KINDS, ...TOOL_KINDS, ...OTHER_PARSED_KINDS];

/** The kinds besides Secret that `check` knows. */
export const KINDS = [...SERVED_KINDS.filter(({ onlyInCluster }) => !onlyInCluster), AUDIT_POLICY];

export type KnownKind = (typeof KINDS)[number];

/** What its kind's parser has read of an object, and the flags of any controller that it runs. */
export type KnownContents = ReturnType<KnownKind['parse']> & { readonly flags?: readonly ControllerFlag[] };

export function contentsOf(kind: KnownKind, object: unknown): KnownContents {
  return { ...kind.parse(object), flags: TOOLS.flatMap(({ flagsIn }) => flagsIn?.(object) ?? []) };
}

const NO_MARKS: Marks = {};

/** What all the tools read from a Secret's labels and annotations. */
export function marksOf(secret: Metadata): Marks {
  if (secret.labels.size + secret.annotations.size === 0) return NO_MARKS;
  const given = TOOLS.flatMap((tool) => Object.entries(tool.marksOf?.(secret) ?? {})).filter(
    ([, mark]) => mark !== undefined,
  );
  return given.length === 0 ? NO_MARKS : Object.fromEntries(given);
}

export const isMarkedCopy = ({ copyOf, isPushedCopy }: Marks): boolean => copyOf !== undefined || isPushedCopy === true;
