// The kubelet updates all of a projected volume or none of it. So one source that is missing keeps the others old.

import { type Fields, fieldsAt, listAt, textAt } from '../text/fields.ts';

export interface ProjectedSource {
  readonly kind: 'Secret' | 'ConfigMap';
  readonly name: string;
  /** Those that it lists. */
  readonly keys: readonly string[];
  readonly isOptional: boolean;
}

/** The Secrets and ConfigMaps of one projected volume. */
export type Projection = readonly ProjectedSource[];

const KINDS = { secret: 'Secret', configMap: 'ConfigMap' } as const;

function sourcesIn(entry: unknown): ProjectedSource[] {
  return Object.entries(KINDS).flatMap(([field, kind]) => {
    const name = textAt(entry, field, 'name');
    const keys = listAt(entry, field, 'items').map((item) => textAt(item, 'key'));
    return name === '' ? [] : { kind, name, keys, isOptional: fieldsAt(entry, field).optional === true };
  });
}

/** Only those with a Secret or a ConfigMap beside another. */
export function projectionsOf(podSpec: Fields): Projection[] | undefined {
  const all = listAt(podSpec, 'volumes').map((volume) => listAt(volume, 'projected', 'sources').flatMap(sourcesIn));
  const mixed = all.filter((sources) => sources.length > 1);
  return mixed.length > 0 ? mixed : undefined;
}
