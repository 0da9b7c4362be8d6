import type { OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { isDeepStrictEqual } from 'node:util';
// The package's index would add every generated API class to the bundle.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { fieldsAt } from '../text/fields.ts';
import { causeOf, Problem } from '../text/problem.ts';
import { SECOND } from '../text/time.ts';
import { printable, quote } from '../text/words.ts';
import { authenticatorFor } from './authenticators.ts';
import { impersonationHeaders } from './impersonation.ts';
import { authorityOf, clusterEntryOf, isRereadable, userEntryOf } from './kubeconfig-entries.ts';
import { type Context, contextIn } from './kubeconfig-file.ts';
import { trusting } from './trust.ts';

/** Closes an idle connection before a load balancer can drop it unannounced, which would stall a lookup. */
const IDLE_TIMEOUT = 30 * SECOND;

export interface Access {
  /** Kubeconfig files. With none, the Pod's account is used. */
  readonly files: readonly string[];
  readonly context?: string;
}

export interface Credentials {
  /** Absent for a Pod's account. */
  readonly context?: string;
  readonly server: string;
  /** Fresh for each request, since tokens and certificates rotate. */
  readonly requestOptions: () => Promise<RequestOptions>;
  /** For a request that got a 401. Returns whether the next one will have a new credential. */
  readonly renewIdentity: (refused: RequestOptions) => boolean;
  /** For a request that did not trust the server. Returns whether the next one will have another CA. */
  readonly renewAuthority: (refused: RequestOptions) => boolean;
}

function clusterIn(config: KubeConfig): KubeConfig['clusters'][number] {
  const cluster = config.getCurrentCluster();
  if (!cluster) throw new Error('The KubeConfig has not been loaded.');
  return cluster;
}

/** client-node's errors can quote a provider's output, so only their code and the name of a file are taken. */
function problemOf(error: unknown): Problem {
  if (error instanceof Problem) return error;
  const { path } = fieldsAt(error);
  if (typeof path === 'string') return new Problem(`cannot read ${printable(path)}: ${causeOf(error)}`);
  return new Problem(
    `cannot use the kubeconfig's proxy or auth-provider (${causeOf(error)}); check that kubectl can reach this cluster`,
  );
}

async function requestOptionsFrom(config: KubeConfig, headers: OutgoingHttpHeaders = {}): Promise<RequestOptions> {
  // Left unset, `rejectUnauthorized` would follow NODE_TLS_REJECT_UNAUTHORIZED.
  const options: RequestOptions = { headers: { ...headers }, timeout: IDLE_TIMEOUT, rejectUnauthorized: true };
  try {
    await config.applyToHTTPSOptions(options);
  } catch (error) {
    throw problemOf(error);
  }
  return Object.assign(options, trusting(options.ca));
}

function hasOtherAuthority(config: KubeConfig, { ca }: RequestOptions): boolean {
  return !isDeepStrictEqual(authorityOf(clusterIn(config)), ca);
}

/** Takes the CA from the kubeconfig as it is now, and nothing else: a running command must not change cluster or user. */
function reloadAuthority(config: KubeConfig, { name, cluster, files }: Context): void {
  if (!files.every(isRereadable)) return;
  const now = contextIn(files, name);
  const caFile = now.cluster['certificate-authority'];
  if (now.cluster.server !== cluster.server || (caFile !== undefined && !isRereadable(caFile))) return;
  const fresh = clusterEntryOf(now);
  config.clusters = [{ ...clusterIn(config), caFile: fresh.caFile, caData: fresh.caData }];
}

function contextCredentials(context: Context): Credentials {
  const config = new KubeConfig();
  const authenticator = authenticatorFor(context, () => clusterIn(config));
  if (authenticator) config.addAuthenticator(authenticator);
  config.loadFromClusterAndUser(clusterEntryOf(context), userEntryOf(context));
  const headers = impersonationHeaders(context.user);
  return {
    context: context.name,
    server: clusterIn(config).server,
    requestOptions: () => requestOptionsFrom(config, headers),
    renewIdentity(refused) {
      authenticator?.discard?.(refused);
      return authenticator?.discard !== undefined;
    },
    renewAuthority(refused) {
      if (!hasOtherAuthority(config, refused)) reloadAuthority(config, context);
      return hasOtherAuthority(config, refused);
    },
  };
}

/** client-node reads the account's CA for each request and its token each minute. It takes no proxy, even an injected one. */
function podCredentials(): Credentials {
  const config = new KubeConfig();
  config.loadFromCluster();
  return {
    server: clusterIn(config).server,
    requestOptions: () => requestOptionsFrom(config),
    renewIdentity: () => false,
    renewAuthority: (refused) => hasOtherAuthority(config, refused),
  };
}

export function credentialsFor({ files, context }: Access): Credentials {
  if (files.length > 0) return contextCredentials(contextIn(files, context));
  if (context !== undefined) throw new Problem(`there is no kubeconfig, and so no context ${quote(context)}`);
  return podCredentials();
}
