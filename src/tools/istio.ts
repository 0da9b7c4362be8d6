// An Istio Gateway names Secrets in the namespace of the gateway's Pods, which its selector may find anywhere.

import type { Reference, Kind } from '../kinds/kind.ts';
import { isObjectName } from '../kinds/metadata.ts';
import { textAt, listAt } from '../text/fields.ts';
import type { ToolObject, Tool } from './tool.ts';

function credentialsOf(server: unknown, index: number): Reference[] {
  const names = [textAt(server, 'tls', 'credentialName'), ...listAt(server, 'tls', 'credentialNames').map(String)];
  const path = ['spec', 'servers', index, 'tls', 'credentialName'];
  const reference = { how: 'field', path, anywhere: true, possible: true } as const;
  return names.filter(isObjectName).flatMap((name) => [
    { ...reference, name, expected: true },
    { ...reference, name: `${name}-cacert` },
  ]);
}

const ISTIO_GATEWAY: Kind<ToolObject> = {
  name: 'Gateway',
  plural: 'gateways',
  scope: 'Namespaced',
  apiVersions: ['networking.istio.io/v1', 'networking.istio.io/v1beta1', 'networking.istio.io/v1alpha3'],
  optional: true,
  onlyInCluster: true,
  parse: (gateway) => ({
    type: 'tool',
    references: listAt(gateway, 'spec', 'servers').flatMap(credentialsOf),
    facts: {},
  }),
};

export const ISTIO = { kinds: [ISTIO_GATEWAY] } as const satisfies Tool;
