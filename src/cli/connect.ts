import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { Cluster } from '../cluster/client.ts';
import { Problem } from '../text/problem.ts';
import type { ClusterFlags } from './options.ts';

function namedFiles({ kubeconfig }: ClusterFlags): string[] {
  return kubeconfig === undefined ? (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean) : [kubeconfig];
}

function inPod(): boolean {
  return (
    Boolean(process.env.KUBERNETES_SERVICE_HOST) && existsSync('/var/run/secrets/kubernetes.io/serviceaccount/token')
  );
}

/** Whether a cluster was asked for. A developer's ~/.kube/config does not count: `serve` writes Events. */
export function namesCluster(flags: ClusterFlags): boolean {
  return flags.context !== undefined || namedFiles(flags).length > 0 || inPod();
}

export async function connect(flags: ClusterFlags): Promise<Cluster> {
  const named = namedFiles(flags);
  const files = named.length > 0 ? named : [join(homedir(), '.kube', 'config')].filter((file) => existsSync(file));
  if (files.length === 0 && !inPod())
    throw new Problem('no cluster is configured; set KUBECONFIG or pass --kubeconfig');
  const [{ credentialsFor }, { clusterAt }] = await Promise.all([
    import('../cluster/kubeconfig.ts'),
    import('../cluster/client.ts'),
  ]);
  return clusterAt(await credentialsFor({ files, context: flags.context }));
}
