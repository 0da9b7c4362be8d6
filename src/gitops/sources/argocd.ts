import { entryText } from '../../cel/request.ts';
import type { Metadata } from '../../kinds/metadata.ts';
import { type BuiltInSource, serviceAccounts } from './source.ts';

const TRACKING_ID = 'argocd.argoproj.io/tracking-id';
/** With Replace=true Argo CD names no field manager, and the API server derives this one from the program's name. */
export const ARGOCD_REPLACING = 'argocd-application-controller';
/** `shop`, `team-a/shop` */
const APP_NAME = /^[a-z0-9][-a-z0-9._/]{0,316}$/;

/** The Application in a tracking id that names this very Secret. */
function trackedApp({ annotations, namespace, name }: Metadata): string | undefined {
  const id = annotations.get(TRACKING_ID);
  const suffix = `:/Secret:${namespace}/${name}`;
  const app = id?.endsWith(suffix) ? id.slice(0, -suffix.length) : '';
  return APP_NAME.test(app) ? app : undefined;
}

export const argocd: BuiltInSource = {
  name: 'argocd',
  title: 'Argo CD',
  appNoun: 'app',
  users: serviceAccounts('*:*argocd-application-controller', 'kube-system:argocd-manager'),
  fieldManagers: ['argocd-controller', ARGOCD_REPLACING],
  mark: {
    in: 'annotations',
    key: TRACKING_ID,
    namesObject: {
      test: (metadata) => trackedApp(metadata) !== undefined,
      cel: `${entryText('object', 'annotations', TRACKING_ID)}.endsWith(":/Secret:" + request.namespace + "/" + object.metadata.?name.orValue(""))`,
    },
  },
  appOf(metadata) {
    // Where Argo CD has a label of its own, the common one is the Helm release's.
    const instance =
      metadata.labels.get('argocd.argoproj.io/instance') ?? metadata.labels.get('app.kubernetes.io/instance') ?? '';
    return trackedApp(metadata) ?? (APP_NAME.test(instance) ? instance : '');
  },
};
