import * as z from 'zod';
import { fieldsAt } from '../text/fields.ts';
import { HOUR, instantOf, parseDuration } from '../text/time.ts';
import { showKey, showName } from '../values/names.ts';
import type { Contents, Kind } from './kind.ts';
import { type KindAndName, metadataSchema } from './metadata.ts';
import { flag, orElse, parseAs, text } from './shape.ts';
import { conditionOf, conditions, stateOf, type Sync } from './sync.ts';
import { syncWindows } from './sync-windows.ts';

export interface ExternalSecret extends Contents, Sync {
  readonly type: 'external-secret';
  /** Where its spec stands in the object. */
  readonly root: readonly string[];
  readonly immutable: boolean;
  readonly refreshes: boolean;
}

const DEFAULT_REFRESH_INTERVAL = HOUR;

const externalSpec = z.object({
  refreshInterval: z.coerce.string().nullish(),
  refreshPolicy: text,
  target: orElse(z.object({ name: text, immutable: flag }), { name: '', immutable: false }),
  secretStoreRef: orElse(z.object({ name: text, kind: text }), { name: '', kind: '' }),
  syncWindows: syncWindows.nullish(),
});
const externalStatus = z.object({ conditions, refreshTime: text, syncedResourceVersion: text });

/** With these reasons the controller reports Ready, although it has written no Secret. */
const EMPTY_SYNCS = new Map<string, Sync['state']>([
  ['SecretMissing', 'target missing'],
  ['SecretDeleted', 'source deleted'],
]);

/** `root` is where the ExternalSecret's spec stands in the object. */
function parseExternalSecret(object: unknown, kind: string, root: readonly string[]): ExternalSecret {
  const metadata = parseAs(metadataSchema, fieldsAt(object).metadata, kind, ['metadata']);
  const spec = parseAs(externalSpec, fieldsAt(object, ...root), kind, root);
  const status = parseAs(externalStatus, fieldsAt(object, 'status'), kind, ['status']);
  const { refreshPolicy, target, secretStoreRef: store } = spec;
  const interval = parseDuration(spec.refreshInterval ?? '') ?? DEFAULT_REFRESH_INTERVAL;
  const periodic = (!refreshPolicy || refreshPolicy === 'Periodic') && interval > 0;
  const refreshes = periodic || refreshPolicy === 'OnChange';
  const ready = conditionOf(status.conditions, 'Ready');
  // The synced version starts with the generation. One that syncs only once never catches up with a later one.
  const state = stateOf(ready, object, refreshes ? Number.parseInt(status.syncedResourceVersion) : undefined);
  return {
    type: 'external-secret',
    references: [{ how: 'produces', name: target.name || metadata.name, path: [...root, 'target', 'name'] }],
    root,
    immutable: target.immutable,
    refreshes,
    interval: periodic && !target.immutable ? interval : undefined,
    windows: spec.syncWindows ?? undefined,
    state: state === 'synced' ? (EMPTY_SYNCS.get(ready.reason) ?? state) : state,
    syncedAt: instantOf(status.refreshTime),
    store: storeOf(store),
  };
}

function storeOf({ kind, name }: KindAndName): KindAndName | undefined {
  return name === '' ? undefined : { kind: showKey(kind || 'SecretStore'), name: showName(name) };
}

export const EXTERNAL_SECRET: Kind<ExternalSecret> = {
  name: 'ExternalSecret',
  plural: 'externalsecrets',
  scope: 'Namespaced',
  apiVersions: ['external-secrets.io/v1', 'external-secrets.io/v1beta1'],
  parse: (object) => parseExternalSecret(object, 'ExternalSecret', ['spec']),
};

export const CLUSTER_EXTERNAL_SECRET: Kind<ExternalSecret> = {
  ...EXTERNAL_SECRET,
  name: 'ClusterExternalSecret',
  plural: 'clusterexternalsecrets',
  scope: 'Cluster',
  optional: true,
  parse(object) {
    const parsed = parseExternalSecret(object, 'ClusterExternalSecret', ['spec', 'externalSecretSpec']);
    const { failedNamespaces } = fieldsAt(object, 'status');
    const failed = Array.isArray(failedNamespaces) && failedNamespaces.length > 0;
    // The ExternalSecrets that it makes are what produce the Secrets.
    return { ...parsed, references: [], state: failed ? 'failed' : parsed.state };
  },
};
