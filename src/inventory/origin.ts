import { BUILT_IN_SOURCES, builtInSource } from '../gitops/sources/index.ts';
import { CERTIFICATE, CERTIFICATE_NAME } from '../kinds/certificate.ts';
import { EXTERNAL_SECRET } from '../kinds/external-secret.ts';
import { kindAmong, type KindName } from '../kinds/kind.ts';
import type { Metadata } from '../kinds/metadata.ts';
import { SEALED_SECRET } from '../kinds/sealed-secret.ts';
import { HELM_RELEASE_TYPE, type Secret } from '../kinds/secret.ts';
import { clip, printable } from '../text/words.ts';
import { showKey, showName, showRbacName } from '../values/names.ts';
import { valueWriters } from './changes.ts';

export interface Origin {
  readonly type:
    'external-secret' | 'sealed-secret' | 'certificate' | 'gitops' | 'helm' | 'controller' | 'manual' | 'unknown';
  /** The object, app, release or program that writes it. */
  readonly name?: string;
  /** Of `gitops`. */
  readonly source?: string;
  /** Of `external-secret`. */
  readonly store?: string;
}

const PRODUCERS = new Map<KindName, Origin['type']>([
  [EXTERNAL_SECRET, 'external-secret'],
  [SEALED_SECRET, 'sealed-secret'],
  [CERTIFICATE, 'certificate'],
]);
export const PRODUCER_KINDS: readonly KindName[] = [...PRODUCERS.keys()];

const PEOPLES_TOOLS = /^(?:kubectl|oc$|k9s|terraform|hashicorp|pulumi|openapi-generator|curl)/i;

export function originFrom(kind: KindName, name: string, store?: string): Origin {
  return { type: PRODUCERS.get(kind) ?? 'controller', name: showName(name), store };
}

function producedBy({ ownerReferences, annotations, managedFields }: Metadata): Origin | undefined {
  for (const owner of ownerReferences) {
    const kind = kindAmong(PRODUCER_KINDS, owner);
    if (kind) return originFrom(kind, owner.name);
  }
  const certificate = annotations.get(CERTIFICATE_NAME);
  if (certificate) return originFrom(CERTIFICATE, certificate);
  const [, external] =
    managedFields.map(({ manager }) => /^externalsecrets\.external-secrets\.io\/(.+)/.exec(manager)).find(Boolean) ??
    [];
  return external === undefined ? undefined : originFrom(EXTERNAL_SECRET, external);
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
  if (owner) return { type: 'controller', name: `${showKey(owner.kind)} ${showName(owner.name)}` };
  if (gitops.source) return { type: 'gitops', source: gitops.source, name: gitops.app || undefined };
  if (metadata.annotations.has('meta.helm.sh/release-name') || type === HELM_RELEASE_TYPE)
    return { type: 'helm', name: releaseOf(metadata) };
  const manager = (valueWriters(metadata).at(-1) ?? metadata.managedFields[0])?.manager;
  if (manager === undefined) return { type: 'unknown' };
  // A Secret without values has no GitOps write, and still its tool's entry.
  const source = BUILT_IN_SOURCES.find(({ fieldManagers }) => fieldManagers?.includes(manager));
  if (source) return { type: 'gitops', source: source.name, name: source.appOf?.(metadata) || undefined };
  if (manager === 'helm') return { type: 'helm', name: releaseOf(metadata) };
  return {
    type: PEOPLES_TOOLS.test(manager) ? 'manual' : 'controller',
    name: showRbacName(clip(manager.replaceAll('/', ' '), 64)),
  };
}

const ORIGIN_TITLES: Record<Origin['type'], string> = {
  'external-secret': 'ExternalSecret',
  'sealed-secret': 'SealedSecret',
  certificate: 'Certificate',
  gitops: 'GitOps',
  helm: 'Helm release',
  controller: 'made by',
  manual: 'by hand, with',
  unknown: 'unknown',
};

export function titleOfOrigin({ type, name, source, store }: Origin): string {
  const builtIn = builtInSource(source);
  const title = builtIn
    ? `${builtIn.title}${name ? ` ${builtIn.appNoun}` : ''}`
    : [ORIGIN_TITLES[type], source].join(' ').trim();
  return printable(`${title}${name ? ` ${name}` : ''}${store ? `, from ${store}` : ''}`);
}
