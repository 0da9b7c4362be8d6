// External Secrets reads a store's entries into a Secret, and with a PushSecret writes a Secret into a store.

import * as z from 'zod';
import { conditionOf, conditions, conditionsOf } from '../kinds/conditions.ts';
import type { Kind } from '../kinds/kind.ts';
import { parseLabelSelector } from '../kinds/label-selector.ts';
import { isUnedited, metadataSchema, storedIdentityOf } from '../kinds/metadata.ts';
import { flag, orElse, parseAs, text } from '../kinds/shape.ts';
import { type Fields, fieldsAt, isFields, listAt, textAt } from '../text/fields.ts';
import type { Matcher } from '../text/pattern.ts';
import { HOUR, instantOf, parseDuration } from '../text/time.ts';
import { fingerprintOf } from '../values/fingerprint.ts';
import { showKey, showName } from '../values/names.ts';
import { goPattern } from './annotation-syntax.ts';
import { addressOf, usualSpellingIn } from './store-address.ts';
import { syncWindows } from './sync-windows.ts';
import { stateOf, type Sync } from './sync.ts';
import {
  type Flow,
  type Offspring,
  type Remaking,
  secretsOfNamespace,
  type Store,
  type Tool,
  type ToolObject,
} from './tool.ts';

export interface ExternalSecret extends ToolObject<'external-secret'> {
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
  syncWindows: syncWindows.nullish(),
});
const externalStatus = z.object({ conditions, refreshTime: text, syncedResourceVersion: text });

/** With these reasons the controller reports Ready, although it has written no Secret. */
const EMPTY_SYNCS = new Map<string, Sync['state']>([
  ['SecretMissing', 'target missing'],
  ['SecretDeleted', 'source deleted'],
]);

const GROUP_VERSIONS = ['external-secrets.io/v1', 'external-secrets.io/v1beta1'] as const;

/** Undefined if a reference has no name, as one with a selector has not. */
function storeAt(reference: unknown, home: string): Store | undefined {
  const [kind, name] = [textAt(reference, 'kind') || 'SecretStore', textAt(reference, 'name')];
  return name === '' ? undefined : { kind, name, namespace: kind === 'SecretStore' ? home : '' };
}

/** Tags cannot be seen, so a search by them may find any entry. */
function entriesFound(find: Fields): Matcher {
  const matches = goPattern(textAt(find, 'name', 'regexp'));
  const path = textAt(find, 'path');
  return (entry) => entry.includes(path) && matches(entry);
}

/** What the providers call the newest version. */
const NEWEST = new Set(['', 'latest', 'latest_enabled', 'AWSCURRENT']);

function flowsInto(secret: string, spec: Fields, home: string): Flow[] {
  const { data, templateFrom, mergePolicy } = fieldsAt(spec, 'target', 'template');
  const isTemplated = (data !== undefined || templateFrom !== undefined) && mergePolicy !== 'Merge';
  const items = [...listAt(spec, 'data'), ...listAt(spec, 'dataFrom')];
  return items.flatMap((item): Flow[] => {
    const { remoteRef, extract, find, rewrite, sourceRef } = fieldsAt(item);
    const store = storeAt(fieldsAt(sourceRef).storeRef, home) ?? storeAt(spec.secretStoreRef, home);
    if (!store || fieldsAt(sourceRef).generatorRef) return [];
    const flow = { direction: 'into Secret', secret, store } as const;
    if (isFields(find)) return [{ ...flow, entry: entriesFound(find), isVerbatim: false }];
    const remote = remoteRef ?? extract;
    const property = textAt(remote, 'property') || undefined;
    const isDecoded = !['', 'None'].includes(textAt(remote, 'decodingStrategy'));
    // Beside other sources, a key of the same name may be another entry's.
    const isMixed = extract !== undefined && (property !== undefined || items.length > 1);
    const isReshaped = isTemplated || isDecoded || isMixed || rewrite !== undefined;
    const key = isTemplated ? undefined : textAt(item, 'secretKey') || undefined;
    const version = textAt(remote, 'version');
    const pinnedTo = NEWEST.has(version) ? undefined : version;
    return [{ ...flow, entry: textAt(remote, 'key'), property, pinnedTo, key, isVerbatim: !isReshaped }];
  });
}

/** A template that comes from another Secret carries that one's text into the target. */
function templatesOf(secret: string, spec: Fields, home: string): Flow[] {
  const names = listAt(spec, 'target', 'template', 'templateFrom').map((from) => textAt(from, 'secret', 'name'));
  return names
    .filter(Boolean)
    .map((entry) => ({ direction: 'into Secret', secret, store: secretsOfNamespace(home), entry, isVerbatim: false }));
}

function sourcesOf(spec: Fields, flows: readonly Flow[]): string[] {
  const generators = [...listAt(spec, 'data'), ...listAt(spec, 'dataFrom')]
    .map((item) => fieldsAt(item, 'sourceRef').generatorRef)
    .filter(isFields)
    .map((reference) => ({ kind: textAt(reference, 'kind'), name: textAt(reference, 'name') }));
  const read = flows.flatMap(({ store, entry }) =>
    store ? { kind: store.kind, name: store.name || String(entry) } : [],
  );
  return [...new Set([...read, ...generators].map(({ kind, name }) => `${showKey(kind)}/${showName(name)}`))];
}

function remakingOf(spec: Fields, isPeriodic: boolean): Remaking {
  const policy = textAt(spec, 'target', 'creationPolicy');
  if (policy === 'Merge' || (policy === 'Orphan' && !isPeriodic)) return 'never';
  const items = [...listAt(spec, 'data'), ...listAt(spec, 'dataFrom')];
  const generators = items.map((item) => textAt(item, 'sourceRef', 'generatorRef', 'kind')).filter(Boolean);
  // The others, such as ECRAuthorizationToken, ask a provider for a login.
  if (generators.some((kind) => !kind.endsWith('Token') && kind !== 'VaultDynamicSecret')) return 'different';
  if (generators.length > 0) return 'issued anew';
  if (policy === 'CreateOrMerge') return 'in part';
  return policy === 'Orphan' ? 'at next refresh' : 'at once';
}

/** Under the policy None it writes nothing, and with `manifest` an object of another kind. */
function makesSecret(spec: Fields): boolean {
  const kind = textAt(spec, 'target', 'manifest', 'kind');
  return textAt(spec, 'target', 'creationPolicy') !== 'None' && (kind === '' || kind === 'Secret');
}

/** `root` is where the ExternalSecret's spec stands in the object. */
function parseExternalSecret(object: unknown, kind: string, root: readonly string[]): ExternalSecret {
  const metadata = parseAs(metadataSchema, fieldsAt(object).metadata, kind, ['metadata']);
  const spec = fieldsAt(object, ...root);
  const { refreshPolicy, refreshInterval, target, syncWindows: windows } = parseAs(externalSpec, spec, kind, root);
  const status = parseAs(externalStatus, fieldsAt(object, 'status'), kind, ['status']);
  const interval = parseDuration(refreshInterval ?? '') ?? DEFAULT_REFRESH_INTERVAL;
  const periodic = (!refreshPolicy || refreshPolicy === 'Periodic') && interval > 0;
  const refreshes = periodic || refreshPolicy === 'OnChange';
  const sync: Sync = {
    state: stateOfSync(object, status, refreshes),
    syncedAt: instantOf(status.refreshTime),
    interval: periodic && !target.immutable ? interval : undefined,
    windows: windows ?? undefined,
    expectsStatus: true,
  };
  const secrets = makesSecret(spec) ? [target.name || metadata.name] : [];
  const store = storeAt(spec.secretStoreRef, '');
  const flows = secrets.flatMap((name) => [
    ...flowsInto(name, spec, metadata.namespace),
    ...templatesOf(name, spec, metadata.namespace),
  ]);
  return {
    type: 'external-secret',
    references: secrets.map((name) => ({ how: 'produces', name, path: [...root, 'target', 'name'] })),
    root,
    immutable: target.immutable,
    refreshes,
    facts: {
      sync,
      remakes: remakingOf(spec, periodic),
      hasProvider: true,
      derivesKeys: ['data', 'templateFrom'].some((field) => field in fieldsAt(spec, 'target', 'template')),
      store: store && { kind: showKey(store.kind), name: showName(store.name) },
      sources: sourcesOf(spec, flows),
      hasSyncedSources: hasSynced(object, status, target.immutable),
      isUnedited: isUnedited(object),
      merges: textAt(spec, 'target', 'creationPolicy').endsWith('Merge'),
      flows,
    },
  };
}

/** The synced version is set by a sync that worked, and starts with the generation. An immutable target keeps its first values. */
function hasSynced(object: unknown, status: z.output<typeof externalStatus>, isImmutable: boolean): boolean {
  const { generation } = storedIdentityOf(object);
  return Number.parseInt(status.syncedResourceVersion) === generation && (generation === 1 || !isImmutable);
}

function stateOfSync(object: unknown, status: z.output<typeof externalStatus>, refreshes: boolean): Sync['state'] {
  const ready = conditionOf(status.conditions, 'Ready');
  // The synced version starts with the generation. One that syncs only once never catches up with a later one.
  const state = stateOf(ready, object, refreshes ? Number.parseInt(status.syncedResourceVersion) : undefined);
  return state === 'synced' ? (EMPTY_SYNCS.get(ready.reason) ?? state) : state;
}

export const EXTERNAL_SECRET: Kind<ExternalSecret> = {
  name: 'ExternalSecret',
  plural: 'externalsecrets',
  scope: 'Namespaced',
  apiVersions: GROUP_VERSIONS,
  hasFlows: true,
  parse: (object) => parseExternalSecret(object, 'ExternalSecret', ['spec']),
};

function offspringOf(spec: Fields, { references, facts }: ExternalSecret): Offspring {
  return {
    kind: EXTERNAL_SECRET,
    contents: { references, facts },
    namespaces: listAt(spec, 'namespaces').filter((name) => typeof name === 'string'),
    selectors: [...listAt(spec, 'namespaceSelectors'), spec.namespaceSelector].filter(isFields).map(parseLabelSelector),
  };
}

const CLUSTER_EXTERNAL_SECRET: Kind<ExternalSecret> = {
  ...EXTERNAL_SECRET,
  name: 'ClusterExternalSecret',
  plural: 'clusterexternalsecrets',
  scope: 'Cluster',
  optional: true,
  hasFlows: false,
  parse(object) {
    const parsed = parseExternalSecret(object, 'ClusterExternalSecret', ['spec', 'externalSecretSpec']);
    const { failedNamespaces } = fieldsAt(object, 'status');
    const failed = Array.isArray(failedNamespaces) && failedNamespaces.length > 0;
    // The ExternalSecrets that it makes are what produce the Secrets.
    const state = failed ? 'failed' : (parsed.facts.sync?.state ?? 'none');
    const offspring = offspringOf(fieldsAt(object, 'spec'), parsed);
    return { ...parsed, references: [], facts: { sync: { state }, offspring } };
  },
};

/** What one item of a PushSecret's `data` sends. */
function pushedBy(item: unknown, isTemplated: boolean): Pick<Flow, 'entry' | 'property' | 'key' | 'isVerbatim'> {
  const match = fieldsAt(item, 'match');
  const key = isTemplated ? undefined : textAt(match, 'secretKey') || undefined;
  const property = textAt(match, 'remoteRef', 'property') || undefined;
  const isVerbatim = !isTemplated && (key !== undefined || property === undefined);
  return { entry: textAt(match, 'remoteRef', 'remoteKey'), property, key, isVerbatim };
}

const anyEntry: Matcher = () => true;

function flowsOutOf(secret: Flow['secret'], spec: Fields, home: string): Flow[] {
  const parts = [
    ...listAt(spec, 'data').map((item) => pushedBy(item, spec.template !== undefined)),
    // Without a remote key, each key becomes an entry under a name that is worked out.
    ...listAt(spec, 'dataTo').map((item) => ({ entry: textAt(item, 'remoteKey') || anyEntry, isVerbatim: false })),
  ];
  return listAt(spec, 'secretStoreRefs').flatMap((store) =>
    parts.map((part): Flow => ({ direction: 'out of Secret', secret, store: storeAt(store, home), ...part })),
  );
}

function parsePushSecret(object: unknown): ToolObject {
  const spec = fieldsAt(object, 'spec');
  const name = textAt(spec, 'selector', 'secret', 'name');
  const { selector } = fieldsAt(spec, 'selector', 'secret');
  const secret = name || (selector === undefined ? undefined : parseLabelSelector(selector));
  const generation = Number.parseInt(textAt(object, 'status', 'syncedResourceVersion'));
  const state = stateOf(conditionOf(conditionsOf(object), 'Ready'), object, generation);
  return {
    type: 'tool',
    references: name === '' ? [] : [{ how: 'field', name, path: ['spec', 'selector', 'secret', 'name'] }],
    facts: {
      sync: { state, syncedAt: instantOf(textAt(object, 'status', 'refreshTime')), expectsStatus: true },
      flows: secret === undefined ? [] : flowsOutOf(secret, spec, textAt(object, 'metadata', 'namespace')),
    },
  };
}

const PUSH_SECRET: Kind<ToolObject> = {
  name: 'PushSecret',
  plural: 'pushsecrets',
  scope: 'Namespaced',
  apiVersions: ['external-secrets.io/v1alpha1'],
  optional: true,
  onlyInCluster: true,
  hasFlows: true,
  parse: parsePushSecret,
};

/** `kubernetes.default`, `https://kubernetes.default.svc:443` */
const OWN_API_SERVER = /^(?:https:\/\/)?kubernetes(?:\.default[\w.]*)?(?::443)?\/?$/;

/**
 * The Kubernetes provider takes Secrets for entries; with a kubeconfig or another address, they are another cluster's. Other
 * stores that differ only in how they log in are taken for one, as when each namespace has its own for the same vault.
 */
function parseStore(object: unknown): ToolObject {
  const provider = fieldsAt(object, 'spec', 'provider');
  const { kubernetes } = provider;
  const url = textAt(kubernetes, 'server', 'url');
  const isLocal = isFields(kubernetes) && !kubernetes.authRef && (url === '' || OWN_API_SERVER.test(url));
  const address = addressOf(provider);
  const outside = address === undefined ? undefined : { kind: 'provider', namespace: '', name: fingerprintOf(address) };
  const standsFor = isLocal ? secretsOfNamespace(textAt(kubernetes, 'remoteNamespace') || 'default') : outside;
  return { type: 'tool', references: [], facts: { standsFor, usualSpellingOf: usualSpellingIn(provider) } };
}

const SECRET_STORE: Kind<ToolObject> = {
  ...PUSH_SECRET,
  name: 'SecretStore',
  plural: 'secretstores',
  apiVersions: GROUP_VERSIONS,
  parse: parseStore,
};

const CLUSTER_SECRET_STORE: Kind<ToolObject> = {
  ...SECRET_STORE,
  name: 'ClusterSecretStore',
  plural: 'clustersecretstores',
  scope: 'Cluster',
};

/** It names its field manager after the ExternalSecret. */
const MANAGER_PREFIX = 'externalsecrets.external-secrets.io/';

export const EXTERNAL_SECRETS = {
  origin: 'external-secret',
  kinds: [EXTERNAL_SECRET, CLUSTER_EXTERNAL_SECRET, PUSH_SECRET, SECRET_STORE, CLUSTER_SECRET_STORE],
  producers: [EXTERNAL_SECRET],
  fieldManagers: [`${MANAGER_PREFIX}*`, 'external-secrets'],
  producerOf({ managedFields }) {
    const name = managedFields
      .find(({ manager }) => manager.startsWith(MANAGER_PREFIX))
      ?.manager.slice(MANAGER_PREFIX.length);
    return name ? { kind: EXTERNAL_SECRET.name, name } : undefined;
  },
} as const satisfies Tool;
