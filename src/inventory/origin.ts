import { BUILT_IN_SOURCES } from '../gitops/sources/index.ts';
import { kindAmong, type KindName } from '../kinds/kind.ts';
import type { KindAndName, Metadata, ObjectName } from '../kinds/metadata.ts';
import { HELM_RELEASE_TYPE, type Secret } from '../kinds/secret.ts';
import { clip } from '../text/words.ts';
import { isMarkedCopy, type ProductType, TOOLS } from '../tools/index.ts';
import type { Marks } from '../tools/tool.ts';
import { showKey, showName, showRbacName } from '../values/names.ts';
import { valueWriters } from './changes.ts';

/** An object of one of the tools makes it. */
export interface ProductOrigin extends KindAndName {
  readonly type: ProductType;
  readonly store?: KindAndName;
}

/** Where a Secret comes from. The names in it are safe to show. */
export type Origin =
  | ProductOrigin
  | { readonly type: 'copy'; readonly source?: ObjectName }
  | { readonly type: 'gitops'; readonly source: string; readonly app?: string }
  | { readonly type: 'helm'; readonly release?: string }
  | { readonly type: 'controller'; readonly owner: KindAndName; readonly manager?: undefined }
  | { readonly type: 'controller' | 'manual'; readonly manager: string; readonly owner?: undefined }
  | { readonly type: 'unknown' };

const PRODUCERS = new Map(
  TOOLS.flatMap(({ origin, producers = [] }) => producers.map((kind) => [kind, origin] as const)),
);

export const PRODUCER_KINDS = [...PRODUCERS.keys()];

/** The types that a requirement can name. */
export const REQUIRABLE_ORIGINS = [
  ...TOOLS.flatMap(({ origin }) => origin ?? []),
  ...(['copy', 'gitops', 'helm', 'controller', 'manual'] as const),
];

/** The type of origin of what the objects of a kind make. */
export const productTypeOf = (kind: KindName): ProductType | undefined => PRODUCERS.get(kind);

export const isProduct = (origin: Origin): origin is ProductOrigin => 'kind' in origin;

/** The kind of the object that makes a Secret of this origin, if it is one with a parser. */
export function producerKindOf(origin: Origin): KindName | undefined {
  return isProduct(origin) ? PRODUCER_KINDS.find(({ name }) => name === origin.kind) : undefined;
}

/** The field managers of tools that a person runs: `kubectl-create`, `Terraform` */
const PEOPLES_TOOLS = /^(?:kubectl|oc$|k9s|terraform|hashicorp|pulumi|openapi-generator|curl)/i;

const MAX_MANAGER_SHOWN = 64;

export function originFrom(kind: KindName, name: string, store?: KindAndName): Origin {
  const type = PRODUCERS.get(kind);
  if (type === undefined) return { type: 'controller', owner: { kind: kind.name, name: showName(name) } };
  return { type, kind: kind.name, name: showName(name), store };
}

function ownedBy({ ownerReferences }: Metadata): Origin | undefined {
  for (const owner of ownerReferences) {
    const kind = kindAmong(PRODUCER_KINDS, owner);
    if (kind) return originFrom(kind, owner.name);
  }
  return undefined;
}

function signedBy(metadata: Metadata): Origin | undefined {
  const [signer] = TOOLS.flatMap((tool) => tool.producerOf?.(metadata) ?? []);
  const kind = PRODUCER_KINDS.find(({ name }) => name === signer?.kind);
  return signer && kind && originFrom(kind, signer.name);
}

/** A copy may carry the owners and the annotations of its source. */
function madeByTool(metadata: Metadata, marks: Marks): Origin | undefined {
  if (!isMarkedCopy(marks)) return ownedBy(metadata) ?? signedBy(metadata);
  const { copyOf } = marks;
  return { type: 'copy', source: copyOf && { namespace: showName(copyOf.namespace), name: showName(copyOf.name) } };
}

/** The Helm release or GitOps app that an object is part of, if it says. */
export function releaseOf({ labels, annotations }: Metadata): string | undefined {
  const [app] = annotations.get('argocd.argoproj.io/tracking-id')?.split(':', 1) ?? [];
  const release =
    annotations.get('meta.helm.sh/release-name') ??
    labels.get('app.kubernetes.io/instance') ??
    labels.get('release') ??
    app;
  return release && showName(release.replace('_', '.'));
}

export const showManager = (manager: string): string =>
  showRbacName(clip(manager.replaceAll('/', ' '), MAX_MANAGER_SHOWN));

/** The type of origin of the values that a field manager writes, unless it is one of the tools'. */
export function typeOfManager(manager: string): 'gitops' | 'helm' | 'manual' | 'controller' {
  if (BUILT_IN_SOURCES.some(({ fieldManagers }) => fieldManagers?.includes(manager))) return 'gitops';
  if (manager === 'helm') return 'helm';
  return PEOPLES_TOOLS.test(manager) ? 'manual' : 'controller';
}

/** Where a stored Secret comes from, as far as it says itself. Controllers copy their parents' marks, so owners come first. */
export function originOf(
  { metadata, type }: Pick<Secret, 'metadata' | 'type'>,
  marks: Marks,
  gitops: { source?: string; app?: string },
): Origin {
  const produced = madeByTool(metadata, marks);
  if (produced) return produced;
  const [owner] = metadata.ownerReferences;
  if (owner) return { type: 'controller', owner: { kind: showKey(owner.kind), name: showName(owner.name) } };
  if (gitops.source) return { type: 'gitops', source: gitops.source, app: gitops.app || undefined };
  if (metadata.annotations.has('meta.helm.sh/release-name') || type === HELM_RELEASE_TYPE)
    return { type: 'helm', release: releaseOf(metadata) };
  const manager = (valueWriters(metadata).at(-1) ?? metadata.managedFields[0])?.manager;
  if (manager === undefined) return { type: 'unknown' };
  // A Secret without values has no GitOps write, and still its tool's entry.
  const source = BUILT_IN_SOURCES.find(({ fieldManagers }) => fieldManagers?.includes(manager));
  if (source) return { type: 'gitops', source: source.name, app: source.appOf?.(metadata) || undefined };
  if (manager === 'helm') return { type: 'helm', release: releaseOf(metadata) };
  return {
    type: PEOPLES_TOOLS.test(manager) ? 'manual' : 'controller',
    manager: showManager(manager),
  };
}
