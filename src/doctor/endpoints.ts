import * as z from 'zod';
import type { Cluster } from '../cluster/client.ts';
import { pathTo } from '../cluster/paths.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { listOf, orElse, parseAs, text } from '../kinds/shape.ts';
import type { Diagnosis } from '../report/doctor.ts';
import { count, qualifiedName } from '../text/words.ts';
import { diagnoses } from './diagnosis.ts';

const endpoint = z.object({
  addresses: listOf(z.string()),
  nodeName: text,
  targetRef: orElse(z.object({ name: text }), { name: '' }),
  conditions: orElse(z.object({ ready: orElse(z.boolean(), true) }), { ready: true }),
});
const slices = z.object({
  items: listOf(z.object({ endpoints: listOf(endpoint), ports: listOf(z.object({ port: z.number().nullish() })) })),
});

const KUBELETS_PORT = 10250;
export const LEAVE_KUBELETS_PORT = 'Set the chart value port to another, such as 10260.';

/** `answering`: a canary got through, which outweighs what the slices say. */
export async function checkEndpoints(cluster: Cluster, service: ObjectName, answering: boolean): Promise<Diagnosis[]> {
  const { ok, warn, fail } = diagnoses('endpoints');
  const path = pathTo({ apiVersion: 'discovery.k8s.io/v1', plural: 'endpointslices' }, service.namespace);
  const { body } = await cluster.call(path, { query: { labelSelector: `kubernetes.io/service-name=${service.name}` } });
  const { items } = parseAs(slices, body, 'list');
  const endpoints = items.flatMap((slice) => slice.endpoints);
  const hasKubeletsPort = items.some(({ ports }) => ports.some(({ port }) => port === KUBELETS_PORT));
  if (hasKubeletsPort && endpoints.some(({ nodeName }) => nodeName.startsWith('fargate-')))
    return [
      fail(
        `a replica runs on EKS Fargate, where port ${KUBELETS_PORT} of a Pod is the kubelet's, so the API server cannot reach it`,
        LEAVE_KUBELETS_PORT,
      ),
    ];
  // With two address families, each Pod is in two slices.
  const { size: ready } = new Set(
    endpoints
      .filter(({ conditions }) => conditions.ready)
      .map(({ targetRef, addresses }) => targetRef.name || addresses[0]),
  );
  const message = `Service ${qualifiedName(service)} has ${count(ready, 'ready endpoint')}`;
  if (ready > 1) return [ok(message)];
  if (ready === 1) return [warn(`${message}, so a restart interrupts it`, 'Run two replicas.')];
  const fix = `See why with "kubectl -n ${service.namespace} describe pods": most often the image cannot be pulled.`;
  return [(answering ? warn : fail)(message, fix)];
}
