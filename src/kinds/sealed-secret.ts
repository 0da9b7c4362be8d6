import * as z from 'zod';
import { fieldsAt } from '../text/fields.ts';
import { instantOf } from '../text/time.ts';
import type { Contents, Kind } from './kind.ts';
import { metadataSchema } from './metadata.ts';
import { parseAs } from './shape.ts';
import { conditionOf, conditions, stateOf, type Sync } from './sync.ts';

export interface SealedSecret extends Contents, Sync {
  readonly type: 'sealed-secret';
  readonly clusterWide: boolean;
}

const sealedSecret = z.object({
  metadata: metadataSchema,
  status: z.object({ conditions, observedGeneration: z.number().nullish() }).nullish(),
});

function parseSealedSecret(object: unknown): SealedSecret {
  const { metadata, status } = parseAs(sealedSecret, object, 'SealedSecret');
  const synced = conditionOf(status?.conditions, 'Synced');
  const annotation = 'sealedsecrets.bitnami.com/cluster-wide';
  const inTemplate = fieldsAt(object, 'spec', 'template', 'metadata', 'annotations')[annotation];
  return {
    type: 'sealed-secret',
    references: [{ how: 'produces', name: metadata.name, path: ['metadata', 'name'] }],
    clusterWide: metadata.annotations.get(annotation) === 'true' || inTemplate === 'true',
    state: stateOf(synced, object, status?.observedGeneration ?? undefined),
    syncedAt: instantOf(synced.lastUpdateTime),
  };
}

export const SEALED_SECRET: Kind<SealedSecret> = {
  name: 'SealedSecret',
  plural: 'sealedsecrets',
  scope: 'Namespaced',
  apiVersions: ['bitnami.com/v1alpha1'],
  parse: parseSealedSecret,
};
