import * as z from 'zod';
import { flag, parseAs, text } from '../text/fields.ts';
import { HOUR, parseDuration } from '../text/time.ts';
import type { Contents, Kind } from './kind.ts';
import { conditions, type Sync } from './sync.ts';

export interface ExternalSecret extends Contents, Sync {
  readonly type: 'external-secret';
  readonly immutable: boolean;
  readonly refreshes: boolean;
}

const externalSecret = z.object({
  spec: z
    .object({
      refreshInterval: z.coerce.string().nullish(),
      refreshPolicy: text,
      target: z.object({ immutable: flag }).nullish(),
    })
    .nullish(),
  status: z.object({ conditions, refreshTime: text }).nullish(),
});

function parseExternalSecret(object: unknown): ExternalSecret {
  const { spec, status } = parseAs(externalSecret, object, 'ExternalSecret');
  const { refreshPolicy, refreshInterval, target } = spec ?? {};
  const interval = parseDuration(refreshInterval ?? '') ?? HOUR;
  const periodic = (!refreshPolicy || refreshPolicy === 'Periodic') && interval > 0;
  return {
    type: 'external-secret',
    references: [],
    immutable: target?.immutable === true,
    refreshes: periodic || refreshPolicy === 'OnChange',
    interval: periodic && !target?.immutable ? interval : undefined,
    status: status?.conditions.find(({ type }) => type === 'Ready')?.status ?? '',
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
