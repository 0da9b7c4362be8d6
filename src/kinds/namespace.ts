import type { KindName } from './kind.ts';

export const NAMESPACE: KindName = { name: 'Namespace', plural: 'namespaces', scope: 'Cluster', apiVersions: ['v1'] };
