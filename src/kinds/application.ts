import { type OtherKind, parseNothing } from './kind.ts';

export const APPLICATION: OtherKind = {
  name: 'Application',
  plural: 'applications',
  scope: 'Namespaced',
  apiVersions: ['argoproj.io/v1alpha1'],
  optional: true,
  parse: parseNothing,
};

export const APPLICATION_SET: OtherKind = { ...APPLICATION, name: 'ApplicationSet', plural: 'applicationsets' };
