// Sealed Secrets decrypts a SealedSecret into the Secret of the same name. Its status stays Synced if that is edited.

import * as z from 'zod';
import { conditionOf, conditions } from '../kinds/conditions.ts';
import type { Kind } from '../kinds/kind.ts';
import { metadataSchema } from '../kinds/metadata.ts';
import { parseAs } from '../kinds/shape.ts';
import { fieldsAt, textAt } from '../text/fields.ts';
import { instantOf } from '../text/time.ts';
import { stateOf } from './sync.ts';
import type { Tool, ToolObject } from './tool.ts';

export interface SealedSecret extends ToolObject<'sealed-secret'> {
  readonly clusterWide: boolean;
}

export const SEALED_SECRETS_PREFIX = 'sealedsecrets.bitnami.com/';

const sealedSecret = z.object({
  metadata: metadataSchema,
  status: z.object({ conditions, observedGeneration: z.number().nullish() }).nullish(),
});

function parseSealedSecret(object: unknown): SealedSecret {
  const { metadata, status } = parseAs(sealedSecret, object, 'SealedSecret');
  const synced = conditionOf(status?.conditions, 'Synced');
  const template = fieldsAt(object, 'spec', 'template', 'metadata');
  const isMarked = (mark: string): boolean =>
    [
      metadata.annotations.get(SEALED_SECRETS_PREFIX + mark),
      textAt(template, 'annotations', SEALED_SECRETS_PREFIX + mark),
    ].includes('true');
  const clusterWide = isMarked('cluster-wide');
  const isBound = !clusterWide && Object.keys(fieldsAt(object, 'spec', 'encryptedData')).length > 0;
  const sealedFor = {
    ownName: !isMarked('namespace-wide'),
    namespace: textAt(template, 'namespace') || metadata.namespace,
  };
  const state = stateOf(synced, object, status?.observedGeneration ?? undefined);
  const sync = { state, syncedAt: instantOf(synced.lastUpdateTime) };
  return {
    type: 'sealed-secret',
    references: [{ how: 'produces', name: metadata.name, path: ['metadata', 'name'] }],
    clusterWide,
    facts: { sync, remakes: 'at once', sealedFor: isBound ? sealedFor : undefined, merges: isMarked('patch') },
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
  // It names none, so the API server takes the name of its program.
  fieldManagers: ['controller'],
} as const satisfies Tool;
