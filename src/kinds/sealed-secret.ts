import * as z from 'zod';
import { fieldsAt, parseAs } from '../text/fields.ts';
import type { Contents, Kind } from './kind.ts';
import { metadataSchema } from './metadata.ts';
import { conditions, statusOf, type Sync } from './sync.ts';

export interface SealedSecret extends Contents, Sync {
  readonly type: 'sealed-secret';
  readonly clusterWide: boolean;
}

const sealedSecret = z.object({ metadata: metadataSchema, status: z.object({ conditions }).nullish() });

function parseSealedSecret(object: unknown): SealedSecret {
  const { metadata, status } = parseAs(sealedSecret, object, 'SealedSecret');
  const annotation = 'sealedsecrets.bitnami.com/cluster-wide';
  const inTemplate = fieldsAt(object, 'spec', 'template', 'metadata', 'annotations')[annotation];
  return {
    type: 'sealed-secret',
    references: [],
    clusterWide: metadata.annotations.get(annotation) === 'true' || inTemplate === 'true',
    status: statusOf(status?.conditions, 'Synced'),
    syncedAt: '',
  };
}

export const SEALED_SECRET: Kind<SealedSecret> = {
  name: 'SealedSecret',
  plural: 'sealedsecrets',
  scope: 'Namespaced',
  apiVersions: ['bitnami.com/v1alpha1'],
  parse: parseSealedSecret,
};
