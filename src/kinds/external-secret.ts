import * as z from 'zod';
import { flag, parseAs, text } from '../text/fields.ts';
import { HOUR, parseDuration } from '../text/time.ts';
import type { Contents, Kind } from './kind.ts';
import { metadataSchema } from './metadata.ts';
import { conditions, statusOf, type Sync } from './sync.ts';

export interface ExternalSecret extends Contents, Sync {
  readonly type: 'external-secret';
  readonly immutable: boolean;
  readonly refreshes: boolean;
}

const externalSecret = z.object({
  metadata: metadataSchema,
  spec: z
    .object({
      refreshInterval: z.coerce.string().nullish(),
      refreshPolicy: text,
      target: z.object({ name: text, immutable: flag }).nullish(),
    })
    .nullish(),
  status: z.object({ conditions, refreshTime: text }).nullish(),
});

function parseExternalSecret(object: unknown): ExternalSecret {
  const { metadata, spec, status } = parseAs(externalSecret, object, 'ExternalSecret');
  const { refreshPolicy, refreshInterval, target } = spec ?? {};
  const { name = '', immutable = false } = target ?? {};
  const interval = parseDuration(refreshInterval ?? '') ?? HOUR;
  const periodic = (!refreshPolicy || refreshPolicy === 'Periodic') && interval > 0;
  return {
    type: 'external-secret',
    references: [{ how: 'produces', name: name || metadata.name, path: ['spec', 'target', 'name'] }],
    immutable,
    refreshes: periodic || refreshPolicy === 'OnChange',
    interval: periodic && !immutable ? interval : undefined,
    status: statusOf(status?.conditions, 'Ready'),
    syncedAt: status?.refreshTime ?? '',
  };
}

export const EXTERNAL_SECRET: Kind<ExternalSecret> = {
  name: 'ExternalSecret',
  plural: 'externalsecrets',
  scope: 'Namespaced',
  apiVersions: ['external-secrets.io/v1', 'external-secrets.io/v1beta1'],
  parse: parseExternalSecret,
};
