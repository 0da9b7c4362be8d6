import { existsSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { causeOf, errorCode, Problem } from '../text/problem.ts';
import { printable, quote } from '../text/words.ts';
import { SECOND } from '../text/time.ts';

export interface Access {
  /** Kubeconfig files. As in kubectl, the first to define a name wins. With none, the Pod's account is used. */
  readonly files: readonly string[];
  readonly context?: string;
}

export interface Credentials {
  readonly server: string;
  /** Fresh for each request, since tokens rotate. */
  readonly requestOptions: () => Promise<RequestOptions>;
}

function load(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromFile(file, { onInvalidEntry: 'filter' });
  } catch (error) {
    throw new Problem(
      `cannot read ${printable(file)}: ${errorCode(error) ? causeOf(error) : 'not a valid kubeconfig'}`,
    );
  }
  return config;
}

function merged(files: readonly string[]): KubeConfig {
  const present = files.filter((file) => existsSync(file));
  const parts = (present.length > 0 ? present : files).map(load);
  const config = new KubeConfig();
  if (parts.length === 0) config.loadFromCluster();
  else {
    config.loadFromOptions({
      clusters: parts.flatMap((part) => part.clusters),
      users: parts.flatMap((part) => part.users),
      contexts: parts.flatMap((part) => part.contexts),
      currentContext: parts.find((part) => part.currentContext)?.currentContext ?? '',
    });
  }
  return config;
}

export function credentialsFor({ files, context }: Access): Credentials {
  const config = merged(files);
  if (context !== undefined) {
    if (!config.getContextObject(context)) throw new Problem(`the kubeconfig has no context ${quote(context)}`);
    config.setCurrentContext(context);
  }
  const cluster = config.getCurrentCluster();
  if (!cluster) throw new Problem('the kubeconfig names no current cluster; pass --context');
  if (!URL.canParse(cluster.server)) throw new Problem("the kubeconfig's server is not a URL");
  // Without a user, the library leaves out the cluster's CA as well.
  if (!config.getCurrentUser()) config.users.push({ name: config.getContextObject(config.currentContext)?.user ?? '' });
  // The library refuses plain HTTP, as from `kubectl proxy`, unless this is set. There is no TLS to skip.
  if (cluster.server.startsWith('http:')) Object.assign(cluster, { skipTLSVerify: true });
  return {
    server: cluster.server.replace(/\/$/, ''),
    async requestOptions() {
      // Closes idle connections before a load balancer can drop them unannounced, which would stall the next lookup.
      const options: RequestOptions = { timeout: 30 * SECOND };
      try {
        await config.applyToHTTPSOptions(options);
      } catch (error) {
        throw new Problem(`cannot get credentials (${causeOf(error)}); check that kubectl can reach this cluster`);
      }
      return options;
    },
  };
}
