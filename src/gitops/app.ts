import { isObjectName, type Metadata } from '../objects/metadata.ts';
import { TRACKING_ID } from '../policy/sources.ts';

// App names are the only annotation or label values that reach a message, so each must look like a name.
const ARGO_APP = /^[a-z0-9][-a-z0-9._/]{0,316}$/;

/** The Application in a tracking id that names this very Secret. */
export function trackedApp({ annotations, namespace, name }: Metadata): string | undefined {
  const id = annotations.get(TRACKING_ID);
  const suffix = `:/Secret:${namespace}/${name}`;
  const app = id?.endsWith(suffix) ? id.slice(0, -suffix.length) : '';
  return ARGO_APP.test(app) ? app : undefined;
}

function fluxApp({ labels }: Metadata, group: string): string {
  const parts = [labels.get(`${group}/namespace`) ?? '', labels.get(`${group}/name`) ?? ''];
  return parts.every(isObjectName) ? parts.join('/') : '';
}

/** The Argo CD Application or Flux `namespace/name` that applied an object; empty if it names none. */
export function appOf(source: string, metadata: Metadata): string {
  if (source === 'flux') return fluxApp(metadata, 'kustomize.toolkit.fluxcd.io');
  if (source === 'flux-helm') return fluxApp(metadata, 'helm.toolkit.fluxcd.io');
  if (source !== 'argocd') return '';
  const instance = metadata.labels.get('app.kubernetes.io/instance') ?? '';
  return trackedApp(metadata) ?? (ARGO_APP.test(instance) ? instance : '');
}
