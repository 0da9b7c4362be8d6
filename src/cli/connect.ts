import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { type Cluster, clusterAt } from '../cluster/client.ts';
import { contextNamesIn } from '../cluster/kubeconfig-file.ts';
import { credentialsFor } from '../cluster/kubeconfig.ts';
import type { NamedCluster } from '../survey/clusters.ts';
import { anyOf } from '../text/pattern.ts';
import { Problem } from '../text/problem.ts';
import { printable, quote } from '../text/words.ts';
import type { ClusterFlags, SeveralClustersFlags } from './options.ts';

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

function kubeconfigFiles(flags: ClusterFlags): string[] {
  const named = namedFiles(flags);
  const files = named.length > 0 ? named : [join(homedir(), '.kube', 'config')].filter((file) => existsSync(file));
  if (files.length === 0 && !inPod())
    throw new Problem('no cluster is configured; set KUBECONFIG or pass --kubeconfig');
  return files;
}

export function connect(flags: ClusterFlags): Promise<Cluster> {
  return Promise.resolve(clusterAt(credentialsFor({ files: kubeconfigFiles(flags), context: flags.context })));
}

function contextFlagOf(context: string | undefined): string | undefined {
  if (context === undefined) return undefined;
  return ` --context=${/^[\w.:/@-]+$/.test(context) ? context : `'${printable(context).replaceAll("'", "'\\''")}'`}`;
}

/** The clusters of `--contexts`, or else the one that the other flags name. */
export function clustersOf(flags: SeveralClustersFlags): NamedCluster[] {
  const files = kubeconfigFiles(flags);
  if (!flags.contexts) {
    const credentials = credentialsFor({ files, context: flags.context });
    const cluster = clusterAt(credentials);
    return [
      {
        name: printable(credentials.context ?? cluster.host),
        contextFlag: contextFlagOf(flags.context),
        connect: () => cluster,
      },
    ];
  }
  const known = contextNamesIn(files);
  const contexts = flags.contexts.flatMap((pattern) => {
    const matching = known.filter(anyOf([pattern]));
    if (matching.length === 0) throw new Problem(`the kubeconfig has no context ${quote(pattern)}`);
    return matching;
  });
  return [...new Set(contexts)].map((context) => {
    let cluster: Cluster | undefined;
    return {
      name: printable(context),
      contextFlag: contextFlagOf(context),
      connect: () => (cluster ??= clusterAt(credentialsFor({ files, context }))),
    };
  });
}
