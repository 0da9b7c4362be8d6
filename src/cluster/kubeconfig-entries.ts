// Turns what kubeconfig-file.ts has read into the entries that client-node's KubeConfig takes.
import { statSync } from 'node:fs';
import type { Cluster, User } from '@kubernetes/client-node';
import { readSettings } from '../text/settings-file.ts';
import { asHeaderValue } from './impersonation.ts';
import type { Context } from './kubeconfig-file.ts';
import { proxyFor } from './proxy.ts';

/** A pipe, as from `<(command)`, can be read only once. A second read finds it empty, or waits for ever. */
export function isRereadable(file: string): boolean {
  return statSync(file, { throwIfNoEntry: false })?.isFile() === true;
}

/** client-node reads a file for each request, and so takes up one that is replaced. Given both, it would ignore the data. */
function fileOrData(file: string | undefined, data: string | undefined): { file?: string; data?: string } {
  if (data !== undefined || file === undefined) return { data };
  const content = readSettings(file);
  return isRereadable(file) ? { file } : { data: content.toString('base64') };
}

export function clusterEntryOf({ name, cluster }: Context): Cluster {
  const authority = fileOrData(cluster['certificate-authority'], cluster['certificate-authority-data']);
  return {
    name,
    server: cluster.server,
    caFile: authority.file,
    caData: authority.data,
    tlsServerName: cluster['tls-server-name'],
    // Without it, client-node refuses a server that has no TLS, such as `kubectl proxy`.
    skipTLSVerify: cluster['insecure-skip-tls-verify'] || cluster.server.startsWith('http:'),
    proxyUrl: cluster['proxy-url'] ?? proxyFor(cluster.server, process.env),
  };
}

/** It leaves out `exec` and `tokenFile`, which authenticators.ts serves. */
export function userEntryOf({ name, user }: Context): User {
  const cert = fileOrData(user['client-certificate'], user['client-certificate-data']);
  const key = fileOrData(user['client-key'], user['client-key-data']);
  return {
    name,
    certFile: cert.file,
    certData: cert.data,
    keyFile: key.file,
    keyData: key.data,
    token: user.tokenFile === undefined ? user.token : undefined,
    username: user.username,
    password: user.password ?? '',
    authProvider: user['auth-provider'],
    impersonateUser: user.as && asHeaderValue(user.as),
  };
}

/** The CA that an entry names, as it is now. */
export function authorityOf({ caFile, caData }: Cluster): Buffer | undefined {
  if (caFile !== undefined) return readSettings(caFile);
  return caData === undefined ? undefined : Buffer.from(caData, 'base64');
}
