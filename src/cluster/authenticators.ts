import type { RequestOptions } from 'node:https';
import type { Cluster, KubeConfig } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import { readSettings } from '../text/settings-file.ts';
import { type ExecCredential, runPlugin } from './exec-plugin.ts';
import { authorityOf } from './kubeconfig-entries.ts';
import type { Context, ExecEntry, UserEntry } from './kubeconfig-file.ts';

/** What a KubeConfig calls to add credentials to a request. */
type LibraryAuthenticator = Parameters<KubeConfig['addAuthenticator']>[0];

export interface Authenticator extends LibraryAuthenticator {
  /** Drops the credential that the API server refused in this request, so that the next gets a new one. */
  readonly discard?: (refused: RequestOptions) => void;
}

const PLUGIN_EXTENSION = 'client.authentication.k8s.io/exec';

function addToken(request: RequestOptions, token: string): void {
  if (token !== '') request.headers = Object.assign({}, request.headers, { Authorization: `Bearer ${token}` });
}

/** client-node's own would send the newline at the file's end, which no header may hold. */
function tokenFileAuthenticator(file: string): Authenticator {
  return {
    isAuthProvider: () => true,
    applyAuthentication(_user, request: RequestOptions) {
      addToken(request, readSettings(file).toString().trim());
      return Promise.resolve();
    },
  };
}

/** Runs a plugin once for all requests, and again when its credential has ended or been refused. */
function pluginAuthenticator(exec: ExecEntry, clusterInfo: () => object): Authenticator {
  const oneAtATime = pLimit(1);
  const sentWith = new WeakMap<RequestOptions, ExecCredential>();
  let held: ExecCredential | undefined;

  async function current(): Promise<ExecCredential> {
    if (!held || Date.parse(held.expirationTimestamp) <= Date.now()) held = await runPlugin(exec, clusterInfo);
    return held;
  }

  return {
    isAuthProvider: () => true,
    async applyAuthentication(_user, request: RequestOptions) {
      const credential = await oneAtATime(current);
      sentWith.set(request, credential);
      addToken(request, credential.token);
      if (credential.clientKeyData === '') return;
      request.cert = credential.clientCertificateData;
      request.key = credential.clientKeyData;
    },
    discard(refused) {
      // Of many requests that are refused together, only the first leads to a new run.
      if (sentWith.get(refused) === held) held = undefined;
    },
  };
}

function hasFixedCredential(user: UserEntry): boolean {
  const hasCert = Boolean(user['client-certificate'] ?? user['client-certificate-data']);
  const hasKey = Boolean(user['client-key'] ?? user['client-key-data']);
  return user.token !== undefined || user.username !== undefined || (hasCert && hasKey);
}

/** The authenticator that a context needs beyond client-node's own, if any. */
export function authenticatorFor({ cluster, user }: Context, currentCluster: () => Cluster): Authenticator | undefined {
  if (user.tokenFile !== undefined) return tokenFileAuthenticator(user.tokenFile);
  // As in kubectl, so that a token can be put in beside a plugin that does not work.
  if (!user.exec || hasFixedCredential(user)) return undefined;
  return pluginAuthenticator(user.exec, () => ({
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'],
    'proxy-url': cluster['proxy-url'],
    'certificate-authority-data': authorityOf(currentCluster())?.toString('base64'),
    config: cluster.extensions.find(({ name }) => name === PLUGIN_EXTENSION)?.extension,
  }));
}
