import type { V1ObjectMeta, V1ValidatingWebhook } from '@kubernetes/client-node';
import * as z from 'zod';
import { selectorFields, type Selectors } from '../kinds/label-selector.ts';
import { metadataSchema } from '../kinds/metadata.ts';
import { MODE_LABEL } from '../kinds/namespace.ts';
import { listOf, orElse, parseAs, text } from '../kinds/shape.ts';
import { type Cluster, readIfPresent } from './client.ts';
import type { Plain } from './model.ts';
import { pathTo, type Resource } from './paths.ts';

export const CONFIGURATION_KINDS = ['validating', 'mutating'] as const;
export type ConfigurationKind = (typeof CONFIGURATION_KINDS)[number];

const service = z.object({ namespace: text, name: text });

/** The requests that a webhook entry or an admission policy is asked about. */
export const resourceRules = listOf(
  z.object({
    apiGroups: listOf(z.string()),
    resources: listOf(z.string()),
    operations: listOf(z.string()),
    resourceNames: listOf(z.string()),
  }),
);

/** What an entry is sent, besides its matchConditions, and what becomes of that if no replica answers. */
export const entrySettings = z.object({
  name: z.string(),
  failurePolicy: text,
  rules: resourceRules,
  ...selectorFields,
});

const configurationSchema = z.object({
  metadata: metadataSchema,
  webhooks: listOf(
    entrySettings.extend({
      clientConfig: z.object({ caBundle: text, service: orElse(service, { namespace: '', name: '' }) }),
      matchConditions: listOf(z.object({ expression: z.string() })),
    }),
  ),
});

/** Selects what the chart has made. */
export const CHART_LABEL = 'app.kubernetes.io/name=secretgate';

export type WebhookConfiguration = z.output<typeof configurationSchema>;

function configurations(kind: ConfigurationKind): Resource {
  return { apiVersion: 'admissionregistration.k8s.io/v1', plural: `${kind}webhookconfigurations` };
}

export async function readConfiguration(
  cluster: Cluster,
  kind: ConfigurationKind,
  name: string,
  deadline?: number,
): Promise<WebhookConfiguration | undefined> {
  const body = await readIfPresent(cluster, pathTo(configurations(kind), undefined, name), deadline);
  return body === undefined ? undefined : parseAs(configurationSchema, body, 'webhook configuration');
}

/** The validating configuration of each installation of the chart. */
export async function listInstalled(cluster: Cluster): Promise<WebhookConfiguration[]> {
  const query = { labelSelector: CHART_LABEL };
  const { body } = await cluster.call(pathTo(configurations('validating')), { query });
  return parseAs(z.object({ items: listOf(configurationSchema) }), body, 'list').items;
}

/** A mutating entry has the same two fields. */
interface CaBundlePatch {
  readonly metadata: Plain<V1ObjectMeta>;
  readonly webhooks: readonly Pick<Plain<V1ValidatingWebhook>, 'name' | 'clientConfig'>[];
}

/** A strategic merge patch: a `caBundle` set by server-side apply can make a later `helm upgrade` fail. */
export async function setCaBundle(
  cluster: Cluster,
  kind: ConfigurationKind,
  { metadata, webhooks }: WebhookConfiguration,
  caBundle: string,
  deadline: number,
): Promise<void> {
  if (webhooks.every(({ clientConfig }) => clientConfig.caBundle === caBundle)) return;
  const body: CaBundlePatch = {
    metadata: { resourceVersion: metadata.resourceVersion },
    webhooks: webhooks.map(({ name }) => ({ name, clientConfig: { caBundle } })),
  };
  await cluster.call(pathTo(configurations(kind), undefined, metadata.name), {
    method: 'PATCH',
    contentType: 'application/strategic-merge-patch+json',
    body,
    deadline,
  });
}

/** The entry that has the chart's selectors as they are given. */
const OPEN_ENTRY = 'fail-open.secretgate.internal';

/**
 * The selectors that decide whether the webhook is asked at all. The label of a namespace's mode only chooses among the
 * entries, and an entry without rules is not in use.
 */
export function reachOf(entries: readonly z.output<typeof entrySettings>[]): Selectors[] {
  return entries
    .filter(({ rules }) => rules.length > 0)
    .map(({ name, objectSelector, namespaceSelector }) => {
      const matchExpressions = namespaceSelector.matchExpressions.filter(
        ({ key }) => name === OPEN_ENTRY || key !== MODE_LABEL,
      );
      return { objectSelector, namespaceSelector: { ...namespaceSelector, matchExpressions } };
    });
}
