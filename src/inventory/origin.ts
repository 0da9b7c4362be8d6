import { BUILT_IN_SOURCES } from '../gitops/sources/index.ts';
import { CERTIFICATE, CERTIFICATE_NAME } from '../kinds/certificate.ts';
import { EXTERNAL_SECRET } from '../kinds/external-secret.ts';
import { kindAmong, type KindName } from '../kinds/kind.ts';
import type { KindAndName, Metadata } from '../kinds/metadata.ts';
import { SEALED_SECRET } from '../kinds/sealed-secret.ts';
import { HELM_RELEASE_TYPE, type Secret } from '../kinds/secret.ts';
import { clip } from '../text/words.ts';
import { showKey, showName, showRbacName } from '../values/names.ts';
import { valueWriters } from './changes.ts';

/** Where a Secret comes from. The names in it are safe to show. */
export type Origin =
  | { readonly type: 'external-secret'; readonly name: string; readonly store?: KindAndName }
  | { readonly type: 'sealed-secret' | 'certificate'; readonly name: string }
  | { readonly type: 'gitops'; readonly source: string; readonly app?: string }
  | { readonly type: 'helm'; readonly release?: string }
  | { readonly type: 'controller'; readonly owner: KindAndName; readonly manager?: undefined }
  | { readonly type: 'controller' | 'manual'; readonly manager: string; readonly owner?: undefined }
  | { readonly type: 'unknown' };

const PRODUCERS = new Map<KindName, 'external-secret' | 'sealed-secret' | 'certificate'>([
  [EXTERNAL_SECRET, 'external-secret'],
  [SEALED_SECRET, 'sealed-secret'],
  [CERTIFICATE, 'certificate'],
]);

/** The kind of the object that makes a Secret of this origin, if it is one with a parser. */
export function producerKindOf(origin: Origin): KindName | undefined {
  return [...PRODUCERS].find(([, type]) => type === origin.type)?.[0];
}

/** The field managers of tools that a person runs: `kubectl-create`, `Terraform` */
const PEOPLES_TOOLS = /^(?:kubectl|oc$|k9s|terraform|hashicorp|pulumi|openapi-generator|curl)/i;

/** External Secrets names its field manager after the ExternalSecret. */
const EXTERNAL_SECRETS_MANAGER = 'externalsecrets.external-secrets.io/';
const MAX_MANAGER_SHOWN = 64;

export function originFrom(kind: KindName, name: string, store?: KindAndName): Origin {
  const type = PRODUCERS.get(kind);
  if (type === undefined) return { type: 'controller', owner: { kind: kind.name, name: showName(name) } };
  return type === 'external-secret' ? { type, name: showName(name), store } : { type, name: showName(name) };
}

function producedBy({ ownerReferences, annotations, managedFields }: Metadata): Origin | undefined {
  for (const owner of ownerReferences) {
    const kind = kindAmong([...PRODUCERS.keys()], owner);
    if (kind) return originFrom(kind, owner.name);
  }
  const certificate = annotations.get(CERTIFICATE_NAME);
  if (certificate) return originFrom(CERTIFICATE, certificate);
  const entry = managedFields.find(({ manager }) => manager.startsWith(EXTERNAL_SECRETS_MANAGER));
  const external = entry?.manager.slice(EXTERNAL_SECRETS_MANAGER.length);
  return external ? originFrom(EXTERNAL_SECRET, external) : undefined;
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

/** Where a stored Secret comes from, as far as it says itself. Controllers copy their parents' marks, so owners come first. */
export function originOf({ metadata, type }: Secret, gitops: { source?: string; app?: string }): Origin {
  const produced = producedBy(metadata);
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
    manager: showRbacName(clip(manager.replaceAll('/', ' '), MAX_MANAGER_SHOWN)),
  };
}
