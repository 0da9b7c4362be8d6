import type { KindName } from './kind.ts';

export const NAMESPACE: KindName = { name: 'Namespace', plural: 'namespaces', scope: 'Cluster', apiVersions: ['v1'] };

/** Under the policy key `namespaceLabels`, these choose a namespace's mode and level. */
export const MODE_LABEL = 'secretgate/mode';
export const LEVEL_LABEL = 'secretgate/level';
