import { listAt, textAt } from '../text/fields.ts';
import type { Reference, OtherKind } from './kind.ts';
import { isObjectName } from './metadata.ts';

function certificatesOfListener(listener: unknown, index: number): Reference[] {
  return listAt(listener, 'tls', 'certificateRefs').flatMap((reference, nth): Reference[] => {
    const name = textAt(reference, 'name');
    const isSecret = textAt(reference, 'group') === '' && ['', 'Secret'].includes(textAt(reference, 'kind'));
    const namespace = textAt(reference, 'namespace') || undefined;
    const path = ['spec', 'listeners', index, 'tls', 'certificateRefs', nth];
    return isSecret && isObjectName(name) ? [{ how: 'field', name, namespace, path, expected: true }] : [];
  });
}

export const GATEWAY: OtherKind = {
  name: 'Gateway',
  plural: 'gateways',
  scope: 'Namespaced',
  apiVersions: ['gateway.networking.k8s.io/v1', 'gateway.networking.k8s.io/v1beta1'],
  optional: true,
  onlyInCluster: true,
  parse: (gateway) => ({
    type: 'other',
    references: listAt(gateway, 'spec', 'listeners').flatMap(certificatesOfListener),
  }),
};
