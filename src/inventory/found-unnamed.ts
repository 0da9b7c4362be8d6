// Secrets that a program finds although no object names them.
import type { Secret } from '../kinds/secret.ts';
import { anyOf } from '../text/pattern.ts';
import { wordList } from '../text/words.ts';
import type { Origin } from './origin.ts';

const ORDINARY_TYPES = new Set(
  wordList(`Opaque kubernetes.io/tls kubernetes.io/basic-auth kubernetes.io/ssh-auth kubernetes.io/dockerconfigjson
    kubernetes.io/dockercfg`),
);

/** Whether a well-known program looks for a Secret of this name. */
const isFixedName = anyOf(
  wordList(`argocd-secret argocd-initial-admin-secret argocd-notifications-secret argocd-redis argocd-*-tls
    argocd-image-updater-secret argo-rollouts-notification-secret argo-server-sso alertmanager-* cacerts istio-ca-secret
    istio-kubeconfig linkerd-* k3s-serving rke2-serving *.node-password.* kubeadm-certs sealed-secrets-key*
    velero-repo-credentials velero-restic-credentials cert-manager-webhook-ca kubernetes-dashboard-* kedaorg-certs
    router-certs-* memberlist cilium-* hubble-* azure-cloud-provider tfstate-* *-kubeconfig`),
);

/** Whether tools put a label on everything. Any other label may be what a controller selects on. */
const isBookkeepingLabel = anyOf(
  wordList(`app chart release heritage component team env environment tier version argocd.argoproj.io/instance
    controller.cert-manager.io/fao app.kubernetes.io/* helm.sh/* secretgate/* reconcile.external-secrets.io/*
    kustomize.toolkit.fluxcd.io/* helm.toolkit.fluxcd.io/*`),
);

/** A hook's Secret is used by a Job that is gone between syncs. */
const HOOK_ANNOTATIONS = ['helm.sh/hook', 'argocd.argoproj.io/hook'];
/** These address a tool, which reads the Secret. */
const TOOL_ANNOTATIONS = wordList('*replicat* *reflect* *kubed* tekton.dev/* *allow-direct-injection* managed-by');
const isSignOfReader = anyOf([...HOOK_ANNOTATIONS, ...TOOL_ANNOTATIONS]);

/** How a program may find a Secret, if there is a sign that one does. */
export function foundUnnamedBy({ type, metadata }: Secret, origin: Origin): string | undefined {
  const { name, labels, annotations } = metadata;
  if (!ORDINARY_TYPES.has(type)) return 'its type';
  if (isFixedName(name) || labels.get('app.kubernetes.io/part-of') === 'argocd') return 'its name';
  if ([...labels.keys()].some((label) => !isBookkeepingLabel(label))) return 'a label';
  if ([...annotations.keys()].some(isSignOfReader)) return 'an annotation';
  return origin.type === 'controller' ? 'having made it' : undefined;
}
