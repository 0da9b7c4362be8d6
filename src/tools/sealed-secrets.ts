// Sealed Secrets decrypts a SealedSecret into the Secret of the same name. Its status stays Synced if that is edited.
import * as z from 'zod';
import { conditions, conditionOf } from '../kinds/conditions.ts';
import type { Kind } from '../kinds/kind.ts';
import { metadataSchema } from '../kinds/metadata.ts';
import { parseAs } from '../kinds/shape.ts';
import { fieldsAt } from '../text/fields.ts';
import { instantOf } from '../text/time.ts';
import { stateOf } from './sync.ts';
import type { ToolObject, Tool } from './tool.ts';

export interface SealedSecret extends ToolObject<'sealed-secret'> {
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
  const state = stateOf(synced, object, status?.observedGeneration ?? undefined);
  const sync = { state, syncedAt: instantOf(synced.lastUpdateTime) };
  return {
    type: 'sealed-secret',
    references: [{ how: 'produces', name: metadata.name, path: ['metadata', 'name'] }],
    clusterWide: metadata.annotations.get(annotation) === 'true' || inTemplate === 'true',
    facts: { sync, remakes: 'at once' },
  };
}

export const SEALED_SECRET: Kind<SealedSecret> = {
  name: 'SealedSecret',
  plural: 'sealedsecrets',
  scope: 'Namespaced',
  apiVersions: ['bitnami.com/v1alpha1'],
  parse: parseSealedSecret,
};

export const SEALED_SECRETS = {
  origin: 'sealed-secret',
  kinds: [SEALED_SECRET],
  producers: [SEALED_SECRET],
} as const satisfies Tool;
