import { fieldsAt, textAt, listAt } from '../text/fields.ts';
import type { OtherKind, Reference } from './kind.ts';
import { isObjectName } from './metadata.ts';

/** These look for an Ingress's certificate in another namespace than its own. */
function looksElsewhere(ingress: unknown): boolean {
  const annotations = fieldsAt(ingress, 'metadata', 'annotations');
  const classes = [textAt(ingress, 'spec', 'ingressClassName'), annotations['kubernetes.io/ingress.class']];
  return classes.includes('istio') || 'projectcontour.io/tls-cert-namespace' in annotations;
}

export const INGRESS: OtherKind = {
  name: 'Ingress',
  plural: 'ingresses',
  scope: 'Namespaced',
  apiVersions: ['networking.k8s.io/v1'],
  optional: true,
  onlyInCluster: true,
  parse(ingress) {
    const anywhere = looksElsewhere(ingress);
    const references = listAt(ingress, 'spec', 'tls').map((entry, index): Reference => ({
      how: 'field',
      name: textAt(entry, 'secretName'),
      path: ['spec', 'tls', index, 'secretName'],
      expected: true,
      anywhere,
      possible: anywhere,
    }));
    return { type: 'other', references: references.filter(({ name }) => isObjectName(name)) };
  },
};
