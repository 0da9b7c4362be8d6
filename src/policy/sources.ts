import { anyOf } from './pattern.ts';

export interface SourceDefinition {
  readonly name: string;
  readonly users?: readonly string[];
  readonly groups?: readonly string[];
  readonly fieldManagers?: readonly string[];
}

/** The label or annotation that a source puts on what it applies. */
export interface Mark {
  readonly in: 'labels' | 'annotations';
  readonly key: string;
}

interface BuiltInSource extends SourceDefinition {
  readonly title: string;
  readonly appNoun: string;
  readonly mark: Mark;
}

export const TRACKING_ID = 'argocd.argoproj.io/tracking-id';

const accounts = (...names: string[]): string[] => names.map((name) => `system:serviceaccount:${name}`);

export const BUILT_IN_SOURCES: readonly BuiltInSource[] = [
  {
    name: 'argocd',
    title: 'Argo CD',
    appNoun: 'app',
    users: accounts('*:*argocd-application-controller', 'kube-system:argocd-manager'),
    fieldManagers: ['argocd-controller'],
    mark: { in: 'annotations', key: TRACKING_ID },
  },
  {
    name: 'flux',
    title: 'Flux',
    appNoun: 'Kustomization',
    users: accounts('*:kustomize-controller', '*:flux-operator'),
    fieldManagers: ['kustomize-controller', 'flux-operator'],
    mark: { in: 'labels', key: 'kustomize.toolkit.fluxcd.io/name' },
  },
  {
    name: 'flux-helm',
    title: 'Flux',
    appNoun: 'HelmRelease',
    users: accounts('*:helm-controller'),
    fieldManagers: ['helm-controller'],
    mark: { in: 'labels', key: 'helm.toolkit.fluxcd.io/name' },
  },
  {
    name: 'fleet',
    title: 'Fleet',
    appNoun: 'bundle',
    users: accounts('*:fleet-agent', '*:fleet-default'),
    fieldManagers: ['fleetagent'],
    mark: { in: 'annotations', key: 'objectset.rio.cattle.io/id' },
  },
  {
    name: 'config-sync',
    title: 'Config Sync',
    appNoun: 'sync',
    users: accounts('config-management-system:root-reconciler*', 'config-management-system:ns-reconciler-*'),
    fieldManagers: ['configsync.gke.io'],
    mark: { in: 'annotations', key: 'configmanagement.gke.io/managed' },
  },
];

export interface Writer {
  readonly user?: string;
  readonly groups?: readonly string[];
  readonly fieldManager?: string;
}

/** Returns the function that names the source a writer belongs to. Built-in sources come first. */
export function sourceFinder(added: readonly SourceDefinition[]): (writer: Writer) => string | undefined {
  const sources = [...BUILT_IN_SOURCES, ...added].map(({ name, users, groups, fieldManagers }) => ({
    name,
    isUser: anyOf(users),
    isGroup: anyOf(groups),
    isManager: anyOf(fieldManagers),
  }));
  return ({ user, groups = [], fieldManager }) =>
    sources.find(
      ({ isUser, isGroup, isManager }) =>
        (fieldManager && isManager(fieldManager)) || (user !== undefined && isUser(user)) || groups.some(isGroup),
    )?.name;
}
