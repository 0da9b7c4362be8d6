import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { type Cluster, clusterAt } from '../cluster/client.ts';
import { credentialsFor } from '../cluster/kubeconfig.ts';
import { Problem } from '../text/problem.ts';
import type { ClusterFlags } from './options.ts';

const ACCOUNT_TOKEN = '/var/run/secrets/kubernetes.io/serviceaccount/token';

function namedFiles({ kubeconfig }: ClusterFlags): string[] {
  return kubeconfig === undefined ? (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean) : [kubeconfig];
}

function inPod(): boolean {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
  return Boolean(host && port) && existsSync(ACCOUNT_TOKEN);
}

/** Whether a cluster was asked for. A developer's ~/.kube/config does not count: `serve` writes Events. */
export function namesCluster(flags: ClusterFlags): boolean {
  return flags.context !== undefined || namedFiles(flags).length > 0 || inPod();
}

export function connect(flags: ClusterFlags): Promise<Cluster> {
  const named = namedFiles(flags);
  const files = named.length > 0 ? named : [join(homedir(), '.kube', 'config')].filter((file) => existsSync(file));
  if (files.length === 0 && !inPod())
    throw new Problem('no cluster is configured; set KUBECONFIG or pass --kubeconfig');
  return Promise.resolve(clusterAt(credentialsFor({ files, context: flags.context })));
}
