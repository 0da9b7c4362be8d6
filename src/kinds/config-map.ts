import { type OtherKind, parseNothing } from './kind.ts';

export const CONFIG_MAP: OtherKind = {
  name: 'ConfigMap',
  plural: 'configmaps',
  scope: 'Namespaced',
  apiVersions: ['v1'],
  optional: true,
  parse: parseNothing,
};
