import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Cluster } from '../cluster/client.ts';
import {
  entrySettings,
  listInstalled,
  readConfiguration,
  type WebhookConfiguration,
} from '../cluster/webhook-configurations.ts';
import type { Metadata, ObjectName } from '../kinds/metadata.ts';
import type { Diagnosis } from '../report/doctor.ts';
import { Problem } from '../text/problem.ts';
import { quote } from '../text/words.ts';
import { named } from '../values/naming.ts';
import { parseJson } from '../yaml/json.ts';
import { diagnoses } from './diagnosis.ts';

export const REINSTALL = 'Run "helm upgrade" with your values, or sync the chart again.';

export interface Installation {
  readonly validating: WebhookConfiguration;
  readonly mutating: WebhookConfiguration;
  /** The policy's ConfigMap has the same name. */
  readonly service: ObjectName;
}

async function onlyName(cluster: Cluster, namespace: string | undefined): Promise<string> {
  const names = (await listInstalled(cluster))
    .filter(({ webhooks }) => namespace === undefined || webhooks[0]?.clientConfig.service.namespace === namespace)
    .map(({ metadata }) => metadata.name);
  if (names.length > 1) throw new Problem(`found ${named('installation', names)}; choose one with --name`);
  return names[0] ?? 'secretgate';
}

/** The chart annotates what it renders with the digest of its expressions. */
export function hasDigestOf({ annotations }: Metadata, expressions: readonly { expression: string }[]): boolean {
  const text = expressions.map(({ expression }) => expression).join('\n');
  return createHash('sha256').update(text).digest('hex') === annotations.get('secretgate/filter-sha256');
}

export type EntrySettings = z.output<typeof entrySettings>;

/** The entries as the chart rendered them. Undefined for a chart that did not record them, as 0.2.0. */
export function renderedEntries({ metadata }: WebhookConfiguration): EntrySettings[] | undefined {
  return z.array(entrySettings).safeParse(parseJson(metadata.annotations.get('secretgate/entries') ?? '')).data;
}

/** Platforms edit the namespaceSelector, so that has a check of its own. */
const COMPARED_FIELDS = ['failurePolicy', 'rules', 'objectSelector'] as const;

function editedParts(configuration: WebhookConfiguration): string[] {
  const { metadata, webhooks } = configuration;
  const conditions = webhooks.flatMap(({ matchConditions }) => matchConditions);
  if (!hasDigestOf(metadata, conditions)) return ['matchConditions'];
  const rendered = renderedEntries(configuration) ?? [];
  return COMPARED_FIELDS.filter((field) =>
    rendered.some((entry, index) => !isDeepStrictEqual(entry[field], webhooks[index]?.[field])),
  );
}

function checkConfigurations({ validating, mutating }: Installation): Diagnosis {
  const { ok, fail } = diagnoses('configurations');
  const edited = [...new Set([validating, mutating].flatMap(editedParts))];
  if (edited.length > 0)
    return fail(
      `the entries or their ${edited.join(' and ')} were edited after the chart rendered them`,
      `Delete both configurations. ${REINSTALL}`,
    );
  const both = `both ${quote(validating.metadata.name)} configurations`;
  return renderedEntries(validating)
    ? ok(`${both} are in place, with the chart's filter, rules and failure policies`)
    : ok(`${both} have the chart's filter; this chart is too old to record its rules and failure policies`);
}

export async function findInstallation(
  cluster: Cluster,
  { name: given, namespace }: Partial<ObjectName>,
): Promise<{ diagnosis: Diagnosis; installation?: Installation }> {
  const { fail } = diagnoses('configurations');
  const name = given ?? (await onlyName(cluster, namespace));
  const validating = await readConfiguration(cluster, 'validating', name);
  const mutating = await readConfiguration(cluster, 'mutating', name);
  const service = validating?.webhooks[0]?.clientConfig.service;
  if (!validating || !mutating || !service?.name) {
    const kind = service?.name ? 'mutating' : 'validating';
    const message = `there is no ${kind} webhook configuration ${quote(name)} from the chart: secretgate is not installed, or was switched off`;
    return { diagnosis: fail(message, REINSTALL) };
  }
  if (namespace !== undefined && service.namespace !== namespace) {
    throw new Problem(`${quote(name)} is installed in ${quote(service.namespace)}, not in ${quote(namespace)}`);
  }
  const installation = { validating, mutating, service };
  return { diagnosis: checkConfigurations(installation), installation };
}
