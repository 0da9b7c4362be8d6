import { createHash } from 'node:crypto';
import type { Cluster } from '../cluster/client.ts';
import { listInstalled, readConfiguration, type WebhookConfiguration } from '../cluster/webhook-configurations.ts';
import type { Metadata, ObjectName } from '../kinds/metadata.ts';
import type { Diagnosis } from '../report/doctor.ts';
import { Problem } from '../text/problem.ts';
import { quote } from '../text/words.ts';
import { named } from '../values/naming.ts';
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

function isAsRendered({ metadata, webhooks }: WebhookConfiguration): boolean {
  return hasDigestOf(
    metadata,
    webhooks.flatMap(({ matchConditions }) => matchConditions),
  );
}

export async function findInstallation(
  cluster: Cluster,
  { name: given, namespace }: Partial<ObjectName>,
): Promise<{ diagnosis: Diagnosis; installation?: Installation }> {
  const { ok, fail } = diagnoses('configurations');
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
  const diagnosis = [validating, mutating].every(isAsRendered)
    ? ok(`both ${quote(name)} configurations are in place`)
    : fail(
        'the entries or their matchConditions were edited after the chart rendered them',
        `Delete both configurations. ${REINSTALL}`,
      );
  return { diagnosis, installation: { validating, mutating, service } };
}
