import { Agent as HttpAgent, type OutgoingHttpHeaders } from 'node:http';
import { Agent as HttpsAgent, type RequestOptions } from 'node:https';
import { resolve } from 'node:path';
import { causeOf, Problem } from '../text/problem.ts';
import { readSettings } from '../text/settings-file.ts';
import { SECOND } from '../text/time.ts';
import { quote } from '../text/words.ts';
import { execPlugin } from './exec-plugin.ts';
import { type Context, contextIn, contextInPod, type UserEntry } from './kubeconfig-file.ts';
import { proxyFor } from './proxy.ts';

export interface Access {
  /** Kubeconfig files. With none, the Pod's account is used. */
  readonly files: readonly string[];
  readonly context?: string;
}

export interface Credentials {
  readonly server: string;
  /** Fresh for each request, since tokens rotate. */
  readonly requestOptions: () => Promise<RequestOptions>;
}

function contentOf(folder: string, file: string | null | undefined, base64?: string | null): Buffer | undefined {
  if (base64) return Buffer.from(base64, 'base64');
  return file ? readSettings(resolve(folder, file)) : undefined;
}

function impersonation(user: UserEntry): OutgoingHttpHeaders {
  // A header is sent as Latin-1, and the API server reads its bytes as UTF-8.
  const asBytes = (name: string): string => Buffer.from(name).toString('latin1');
  const headers = {
    'Impersonate-User': user.as ? [user.as] : [],
    'Impersonate-Uid': user['as-uid'] ? [user['as-uid']] : [],
    'Impersonate-Group': user['as-groups'],
    ...Object.fromEntries(
      Object.entries(user['as-user-extra'] ?? {}).map(([key, values]) => [
        `Impersonate-Extra-${encodeURIComponent(key)}`,
        values,
      ]),
    ),
  };
  return Object.fromEntries(
    Object.entries(headers).flatMap(([name, values]) => (values.length > 0 ? [[name, values.map(asBytes)]] : [])),
  );
}

/** client-node has the proxy agents and the old auth providers. It is large, and so is loaded only for those. */
async function throughLibrary(
  { cluster, user }: Context,
  proxyUrl: string | undefined,
): Promise<(options: RequestOptions) => Promise<void>> {
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  const config = new KubeConfig();
  const skipTLSVerify = cluster['insecure-skip-tls-verify'] || cluster.server.startsWith('http:');
  config.loadFromClusterAndUser(
    { name: 'current', server: cluster.server, skipTLSVerify, proxyUrl },
    { name: 'current', authProvider: user['auth-provider'] },
  );
  return (options) =>
    config.applyToHTTPSOptions(options).catch((error: unknown) => {
      throw new Problem(
        `cannot use the kubeconfig's ${proxyUrl ? 'proxy or ' : ''}auth-provider (${causeOf(error)}); check that kubectl can reach this cluster`,
      );
    });
}

/** The token and the client certificate, as they are now. */
function identityOf(
  { cluster, user }: Context,
  ca: Buffer | undefined,
): () => Promise<Pick<RequestOptions, 'cert' | 'key'> & { token?: string }> {
  const config = cluster.extensions.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension;
  const info = {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'],
    'proxy-url': cluster['proxy-url'],
    config,
    'certificate-authority-data': ca?.toString('base64'),
  };
  const plugin = user.exec && execPlugin(user.exec, user.folder, info);
  return async () => {
    const token = contentOf(user.folder, user.tokenFile)?.toString().trim() ?? user.token ?? undefined;
    const cert = contentOf(user.folder, user['client-certificate'], user['client-certificate-data']);
    if (!plugin || token)
      return { token, cert, key: contentOf(user.folder, user['client-key'], user['client-key-data']) };
    const issued = await plugin();
    return {
      token: issued.token,
      cert: issued.clientCertificateData || cert,
      key: issued.clientKeyData || contentOf(user.folder, user['client-key'], user['client-key-data']),
    };
  };
}

export async function credentialsFor({ files, context: wanted }: Access): Promise<Credentials> {
  if (files.length === 0 && wanted !== undefined)
    throw new Problem(`there is no kubeconfig, and so no context ${quote(wanted)}`);
  const context = files.length === 0 ? contextInPod() : contextIn(files, wanted);
  const { cluster, user } = context;
  if (!cluster.server.includes('://')) cluster.server = `https://${cluster.server}`;
  if (!URL.canParse(cluster.server)) throw new Problem("the kubeconfig's server is not a URL");
  // A Pod reaches its own API server directly, whatever proxy has been injected into it.
  const proxyUrl = cluster['proxy-url'] || (files.length === 0 ? undefined : proxyFor(cluster.server, process.env));
  const library = proxyUrl || user['auth-provider'] ? await throughLibrary(context, proxyUrl) : undefined;
  const authority = (): Buffer | undefined =>
    contentOf(cluster.folder, cluster['certificate-authority'], cluster['certificate-authority-data']);
  const identity = identityOf(context, authority());
  return {
    server: cluster.server.replace(/\/$/, ''),
    async requestOptions() {
      const { token, cert, key } = await identity();
      // The timeout closes idle connections before a load balancer can drop them unannounced, which would stall a lookup.
      const tls = {
        timeout: 30 * SECOND,
        ca: authority(),
        cert,
        key,
        servername: cluster['tls-server-name'] ?? undefined,
        rejectUnauthorized: !cluster['insecure-skip-tls-verify'],
      };
      const options: RequestOptions = {
        ...tls,
        auth: user.username ? `${user.username}:${user.password ?? ''}` : undefined,
        headers: { ...impersonation(user), ...(token && { Authorization: `Bearer ${token}` }) },
        agent: cluster.server.startsWith('http:') ? new HttpAgent(tls) : new HttpsAgent(tls),
      };
      await library?.(options);
      return options;
    },
  };
}
