import { createHash } from 'node:crypto';
import type { Cluster } from '../cluster/client.ts';
import { type ObjectName, pathTo } from '../cluster/paths.ts';
import { type Configuration, configurations, readConfiguration } from '../cluster/webhook-configurations.ts';
import { metadataList } from '../objects/metadata.ts';
import { parseAs } from '../objects/fields.ts';
import { Problem } from '../problem.ts';
import { named, quote } from '../text.ts';
import { diagnoses, type Diagnosis } from './diagnosis.ts';

export const REINSTALL = 'Run "helm upgrade" with your values, or sync the chart again.';

export interface Installation {
  readonly validating: Configuration;
  readonly mutating: Configuration;
  /** The policy's ConfigMap has the same name. */
  readonly service: ObjectName;
}

async function onlyName(cluster: Cluster): Promise<string> {
  const query = { labelSelector: 'app.kubernetes.io/name=secretgate' };
  const { body } = await cluster.call(pathTo(configurations('validating')), { query });
  const names = parseAs(metadataList, body, 'list').items.map(({ metadata }) => metadata.name);
  if (names.length > 1) throw new Problem(`found ${named('installation', names)}; choose one with --name`);
  return names[0] ?? 'secretgate';
}

function isAsRendered({ metadata, webhooks }: Configuration): boolean {
  const filter = webhooks
    .flatMap(({ matchConditions }) => matchConditions.map(({ expression }) => expression))
    .join('\n');
  return createHash('sha256').update(filter).digest('hex') === metadata.annotations.get('secretgate/filter-sha256');
}

export async function findInstallation(
  cluster: Cluster,
  given: string | undefined,
): Promise<{ diagnosis: Diagnosis; installation?: Installation }> {
  const { ok, fail } = diagnoses('configurations');
  const name = given ?? (await onlyName(cluster));
  const validating = await readConfiguration(cluster, 'validating', name);
  const mutating = await readConfiguration(cluster, 'mutating', name);
  const service = validating?.webhooks[0]?.clientConfig.service;
  if (!validating || !mutating || !service?.name) {
    const kind = service?.name ? 'mutating' : 'validating';
    const message = `there is no ${kind} webhook configuration ${quote(name)} from the chart: secretgate is not installed, or was switched off`;
    return { diagnosis: fail(message, REINSTALL) };
  }
  const diagnosis = [validating, mutating].every(isAsRendered)
    ? ok(`both ${quote(name)} configurations are in place`)
    : fail(
        'the entries or their matchConditions were edited after the chart rendered them',
        `Delete both configurations. ${REINSTALL}`,
      );
  return { diagnosis, installation: { validating, mutating, service } };
}
