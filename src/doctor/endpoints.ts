import * as z from 'zod';
import type { Cluster } from '../cluster/client.ts';
import { pathTo } from '../cluster/paths.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { listOf, parseAs } from '../kinds/shape.ts';
import type { Diagnosis } from '../report/doctor.ts';
import { fieldsAt } from '../text/fields.ts';
import { count, qualifiedName } from '../text/words.ts';
import { diagnoses } from './diagnosis.ts';

const slices = z.object({ items: listOf(z.object({ endpoints: listOf(z.unknown()) })) });

/** `answering`: a canary got through, which outweighs what the slices say. */
export async function checkEndpoints(cluster: Cluster, service: ObjectName, answering: boolean): Promise<Diagnosis[]> {
  const { ok, warn, fail } = diagnoses('endpoints');
  const path = pathTo({ apiVersion: 'discovery.k8s.io/v1', plural: 'endpointslices' }, service.namespace);
  const { body } = await cluster.call(path, { query: { labelSelector: `kubernetes.io/service-name=${service.name}` } });
  const ready = parseAs(slices, body, 'list')
    .items.flatMap(({ endpoints }) => endpoints)
    .filter((endpoint) => fieldsAt(endpoint, 'conditions').ready !== false).length;
  const message = `Service ${qualifiedName(service)} has ${count(ready, 'ready endpoint')}`;
  if (ready > 1) return [ok(message)];
  if (ready === 1) return [warn(`${message}, so a restart interrupts it`, 'Run two replicas.')];
  const fix = `See why with "kubectl -n ${service.namespace} describe pods": most often the image cannot be pulled.`;
  return [(answering ? warn : fail)(message, fix)];
}
