import * as z from 'zod';
import { HOUR, parseDuration } from '../time.ts';
import { fieldsAt, flag, listOf, parseAs, text } from './fields.ts';
import { metadataSchema } from './metadata.ts';

// A condition's message is left out on purpose: providers' errors can quote a value.
const conditions = listOf(z.object({ type: text, status: text }));

export interface Sync {
  /** The status of the condition that says whether the last sync worked. Empty before the first. */
  readonly status: string;
  readonly syncedAt: string;
  /** Milliseconds between syncs, if they recur. */
  readonly interval?: number;
}

export interface ExternalSecret extends Sync {
  readonly immutable: boolean;
  readonly refreshes: boolean;
}

export interface SealedSecret extends Sync {
  readonly clusterWide: boolean;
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

export function parseExternalSecret(object: unknown): ExternalSecret {
  const { spec, status } = parseAs(externalSecret, object, 'ExternalSecret');
  const { refreshPolicy, refreshInterval, target } = spec ?? {};
  const interval = parseDuration(refreshInterval ?? '') ?? HOUR;
  const periodic = (!refreshPolicy || refreshPolicy === 'Periodic') && interval > 0;
  return {
    immutable: target?.immutable === true,
    refreshes: periodic || refreshPolicy === 'OnChange',
    interval: periodic && !target?.immutable ? interval : undefined,
    status: status?.conditions.find(({ type }) => type === 'Ready')?.status ?? '',
    syncedAt: status?.refreshTime ?? '',
  };
}

const sealedSecret = z.object({ metadata: metadataSchema, status: z.object({ conditions }).nullish() });

export function parseSealedSecret(object: unknown): SealedSecret {
  const { metadata, status } = parseAs(sealedSecret, object, 'SealedSecret');
  const annotation = 'sealedsecrets.bitnami.com/cluster-wide';
  const inTemplate = fieldsAt(object, 'spec', 'template', 'metadata', 'annotations')[annotation];
  return {
    clusterWide: metadata.annotations.get(annotation) === 'true' || inTemplate === 'true',
    status: status?.conditions.find(({ type }) => type === 'Synced')?.status ?? '',
    syncedAt: '',
  };
}
