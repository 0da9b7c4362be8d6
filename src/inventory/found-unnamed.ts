// Secrets that a program finds although no object names them.
import type { Secret } from '../kinds/secret.ts';
import { anyOf } from '../text/pattern.ts';
import type { Origin } from './origin.ts';

const ORDINARY_TYPE = /^(?:Opaque|kubernetes\.io\/(?:tls|basic-auth|ssh-auth|dockerconfigjson|dockercfg))$/;

const FIXED_NAMES = anyOf(
  `argocd-secret argocd-initial-admin-secret argocd-notifications-secret argocd-redis argocd-*-tls argocd-image-updater-secret
  argo-rollouts-notification-secret argo-server-sso alertmanager-* cacerts istio-ca-secret istio-kubeconfig linkerd-* k3s-serving
  rke2-serving *.node-password.* kubeadm-certs sealed-secrets-key* velero-repo-credentials velero-restic-credentials
  cert-manager-webhook-ca kubernetes-dashboard-* kedaorg-certs memberlist cilium-* hubble-* azure-cloud-provider tfstate-*
  *-kubeconfig`.split(/\s+/),
);

/** Labels that tools put on everything. Any other may be what a controller selects on. */
const BOOKKEEPING_LABEL =
  /^(?:app|chart|release|heritage|component|team|env|environment|tier|version|argocd\.argoproj\.io\/instance|controller\.cert-manager\.io\/fao|(?:app\.kubernetes\.io|helm\.sh|secretgate|reconcile\.external-secrets\.io|(?:kustomize|helm)\.toolkit\.fluxcd\.io)\/.*)$/;

/** A hook's Job is gone between syncs, and the others are read by the tool that they address. */
const TELLING_ANNOTATION =
  /^(?:helm\.sh|argocd\.argoproj\.io)\/hook$|replicat|reflect|kubed|^tekton\.dev\/|allow-direct-injection|^managed-by$/;

/** How a program may find a Secret, if there is a sign that one does. */
export function foundUnnamedBy({ type, metadata }: Secret, origin: Origin): string | undefined {
  const { name, labels, annotations } = metadata;
  if (!ORDINARY_TYPE.test(type)) return 'its type';
  if (FIXED_NAMES(name) || labels.get('app.kubernetes.io/part-of') === 'argocd') return 'its name';
  if ([...labels.keys()].some((label) => !BOOKKEEPING_LABEL.test(label))) return 'a label';
  if ([...annotations.keys()].some((annotation) => TELLING_ANNOTATION.test(annotation))) return 'an annotation';
  return origin.type === 'controller' ? 'having made it' : undefined;
}
