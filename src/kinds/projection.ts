// The kubelet updates all of a projected volume or none of it. So one source that is missing keeps the others old.

import { type Fields, fieldsAt, listAt, textAt } from '../text/fields.ts';

export interface ProjectedSource {
  /** `other` is one that is not looked up, such as a ClusterTrustBundle. */
  readonly kind: 'Secret' | 'ConfigMap' | 'ServiceAccount' | 'other';
  readonly name: string;
  /** Those that it lists. */
  readonly keys: readonly string[];
  readonly isOptional: boolean;
}

/** What one projected volume needs from outside its Pod. */
export type Projection = readonly ProjectedSource[];

const KINDS = new Map<string, ProjectedSource['kind']>([
  ['secret', 'Secret'],
  ['configMap', 'ConfigMap'],
  ['serviceAccountToken', 'ServiceAccount'],
]);

function sourcesIn(entry: unknown, account: string): ProjectedSource[] {
  const fields = Object.keys(fieldsAt(entry)).filter((field) => field !== 'downwardAPI');
  return fields.flatMap((field) => {
    const kind = KINDS.get(field) ?? 'other';
    const name = kind === 'ServiceAccount' ? account : textAt(entry, field, 'name');
    if (name === '' && kind !== 'other') return [];
    const keys = listAt(entry, field, 'items').map((item) => textAt(item, 'key'));
    return { kind, name, keys, isOptional: fieldsAt(entry, field).optional === true };
  });
}

/** Kubernetes gives nearly every Pod a volume of its token and the cluster's CA, which is not worth remembering. */
const mayHoldValue = ({ kind, name }: ProjectedSource): boolean =>
  kind === 'Secret' || (kind === 'ConfigMap' && name !== 'kube-root-ca.crt');

/** Only those with a Secret or a ConfigMap beside another source. */
export function projectionsOf(podSpec: Fields): Projection[] | undefined {
  const account = textAt(podSpec, 'serviceAccountName');
  const mixed = listAt(podSpec, 'volumes')
    .map((volume) => listAt(volume, 'projected', 'sources').flatMap((entry) => sourcesIn(entry, account)))
    .filter((sources) => sources.length > 1 && sources.some(mayHoldValue));
  return mixed.length > 0 ? mixed : undefined;
}
