import { createHash } from 'node:crypto';
import * as z from 'zod';
import { type Cluster, hasStatus } from '../cluster/client.ts';
import { itemsOf } from '../cluster/list.ts';
import { pathTo } from '../cluster/paths.ts';
import { metadataSchema } from '../kinds/metadata.ts';
import { parseAs } from '../kinds/shape.ts';
import { fieldsAt } from '../text/fields.ts';
import { causeOf, Problem } from '../text/problem.ts';
import { either } from '../text/regex.ts';
import { MINUTE } from '../text/time.ts';
import { printable } from '../text/words.ts';
import { named } from '../values/naming.ts';

const METRIC = 'apiserver_encryption_config_controller_last_config_info';

/** The lines of /metrics that are read. */
const LINES = {
  loadedFile: new RegExp(`^${METRIC}\\{`),
  /** `kubernetes_build_info{major="1",minor="34"} 1` */
  version: /^kubernetes_build_info\{/,
  /** `apiserver_storage_transformation_operations_total{transformer_prefix="k8s:enc:aescbc:v1:"} 3` */
  encryptedWrites: /^apiserver_storage_transformation_operations_total\{.*k8s:enc:/,
};
const ANY_LINE = either(Object.values(LINES));

const FIRST_MINOR_WITH_METRIC = 34;

/** A load balancer picks the API server, so it takes several connections to reach them all. */
const TRIES_PER_SERVER = 6;

/** An API server renews its Lease every ten seconds. One that has gone leaves its Lease behind for an hour. */
const MAX_LIVE_LEASE_AGE = 2 * MINUTE;

const digestOf = (content: string | Buffer): string => `sha256:${createHash('sha256').update(content).digest('hex')}`;
const labelIn = (line: string | undefined, name: string): string | undefined =>
  new RegExp(`[{,]${name}="([^"]*)"`).exec(line ?? '')?.[1];

/** The API servers that are up, by the id in their metrics, with their host names. Undefined if that cannot be read. */
async function apiServers(cluster: Cluster): Promise<Map<string, string> | undefined> {
  const path = pathTo({ apiVersion: 'coordination.k8s.io/v1', plural: 'leases' }, 'kube-system');
  const servers = new Map<string, string>();
  try {
    for await (const lease of itemsOf(cluster, path, {
      query: { labelSelector: 'apiserver.kubernetes.io/identity=kube-apiserver' },
    })) {
      const { name, labels } = parseAs(metadataSchema, fieldsAt(lease, 'metadata'), 'Lease');
      if (cluster.now() - Date.parse(String(fieldsAt(lease, 'spec').renewTime)) < MAX_LIVE_LEASE_AGE)
        servers.set(digestOf(name), labels.get('kubernetes.io/hostname') ?? name);
    }
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
  }
  return servers.size > 0 ? servers : undefined;
}

/** The id of the API server that answered, if it has this file. Undefined if it does not say; throws if it has another. */
async function askOne(cluster: Cluster, bytes: Buffer, file: string): Promise<string | undefined> {
  const { body } = await cluster.call('/metrics', { lines: ANY_LINE, accept: 'text/plain', reconnect: true });
  const lines = z.array(z.string()).parse(body);
  const lineOf = (pattern: RegExp): string | undefined => lines.find((line) => pattern.test(line));
  const refusal = (state: string): Problem =>
    new Problem(
      `the API server has ${state}, so nothing was rewritten; put exactly ${printable(file)} on every API server, and restart each or wait for it to reload`,
    );
  const loaded = lineOf(LINES.loadedFile);
  if (loaded !== undefined && labelIn(loaded, 'hash') !== digestOf(bytes)) throw refusal('loaded another file');
  const hasMetric = parseInt(labelIn(lineOf(LINES.version), 'minor') ?? '') >= FIRST_MINOR_WITH_METRIC;
  if (loaded === undefined && hasMetric && !lineOf(LINES.encryptedWrites))
    throw refusal('loaded no EncryptionConfiguration');
  return labelIn(loaded, 'apiserver_id_hash');
}

/** Throws if an API server is seen not to have this very file. Returns what could not be proved, if anything. */
export async function proveLoaded(cluster: Cluster, bytes: Buffer, file: string): Promise<string | undefined> {
  const servers = await apiServers(cluster);
  const unproved = new Map(servers);
  for (let tries = TRIES_PER_SERVER * (servers?.size ?? 1); tries > 0; tries--) {
    let id;
    try {
      id = await askOne(cluster, bytes, file);
    } catch (error) {
      if (!hasStatus(error, 403, 404)) throw error;
      return `that the API server has loaded this file: ${causeOf(error)} for /metrics`;
    }
    if (id === undefined)
      return `that the API server has loaded this file: it lacks the metric ${METRIC}, which came with Kubernetes 1.34`;
    unproved.delete(id);
    if (servers && unproved.size === 0) return undefined;
  }
  if (!servers)
    return 'that every API server has loaded this file: those that answered have, but the Leases in kube-system do not say how many there are';
  return `that every API server has loaded this file: of ${servers.size}, this address did not reach ${named('host', [...unproved.values()])}`;
}
