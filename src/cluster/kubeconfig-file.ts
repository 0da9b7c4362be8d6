import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import * as z from 'zod';
import { flag, listOf, parseAs, text } from '../kinds/shape.ts';
import { type Fields, fieldsAt } from '../text/fields.ts';
import { Problem } from '../text/problem.ts';
import { readSettings } from '../text/settings-file.ts';
import { printable, quote } from '../text/words.ts';
import { parseSettings } from '../yaml/settings.ts';

const optional = z.string().nullish();
const clusterSchema = z.object({
  server: text,
  'certificate-authority': optional,
  'certificate-authority-data': optional,
  'insecure-skip-tls-verify': flag,
  'tls-server-name': optional,
  'proxy-url': optional,
  extensions: listOf(z.object({ name: text, extension: z.unknown().optional() })),
});
const execSchema = z.object({
  apiVersion: text,
  command: text,
  args: listOf(z.coerce.string()),
  env: listOf(z.object({ name: text, value: z.coerce.string() })),
  installHint: text,
  interactiveMode: text,
  provideClusterInfo: flag,
});
const userSchema = z.object({
  'client-certificate': optional,
  'client-certificate-data': optional,
  'client-key': optional,
  'client-key-data': optional,
  token: optional,
  tokenFile: optional,
  username: optional,
  password: optional,
  as: optional,
  'as-uid': optional,
  'as-groups': listOf(z.string()),
  'as-user-extra': z.record(z.string(), z.array(z.string())).nullish(),
  'auth-provider': z.unknown().optional(),
  exec: execSchema.nullish(),
});

export type ClusterEntry = z.output<typeof clusterSchema>;
export type UserEntry = z.output<typeof userSchema>;
export type ExecEntry = z.output<typeof execSchema>;

/** The entries of one context. Each has the folder of its file, from which its paths start. */
export interface Context {
  readonly cluster: ClusterEntry & { readonly folder: string };
  readonly user: UserEntry & { readonly folder: string };
}

function readFile(file: string): Fields {
  const bytes = readSettings(file);
  try {
    return fieldsAt(parseSettings(bytes, file).value);
  } catch {
    throw new Problem(`cannot read ${printable(file)}: not a valid kubeconfig`);
  }
}

/** As in kubectl, the first file to define a name wins. */
export function contextIn(files: readonly string[], wanted: string | undefined): Context {
  const present = files.filter((file) => existsSync(file));
  const parts = (present.length > 0 ? present : files).map((file) => ({
    content: readFile(file),
    folder: dirname(resolve(file)),
  }));
  function find(section: string, name: unknown): { fields: Fields; folder: string } | undefined {
    for (const { content, folder } of parts) {
      const list = content[`${section}s`];
      const entry: unknown = Array.isArray(list) ? list.find((one) => fieldsAt(one).name === name) : undefined;
      if (entry) return { fields: fieldsAt(entry, section), folder };
    }
    return undefined;
  }
  const context = find('context', wanted ?? parts.map(({ content }) => content['current-context']).find(Boolean));
  if (!context && wanted !== undefined) throw new Problem(`the kubeconfig has no context ${quote(wanted)}`);
  const [cluster, user] = [find('cluster', context?.fields.cluster), find('user', context?.fields.user)];
  if (!context || !cluster) throw new Problem('the kubeconfig names no current cluster; pass --context');
  return {
    cluster: { ...parseAs(clusterSchema, cluster.fields, 'kubeconfig', ['cluster']), folder: cluster.folder },
    user: { ...parseAs(userSchema, user?.fields ?? {}, 'kubeconfig', ['user']), folder: user?.folder ?? '' },
  };
}

export const ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';

export function contextInPod(): Context {
  const { KUBERNETES_SERVICE_HOST: host = '', KUBERNETES_SERVICE_PORT: port = '443' } = process.env;
  const server = `https://${host.includes(':') ? `[${host}]` : host}:${port}`;
  return {
    cluster: { ...clusterSchema.parse({ server, 'certificate-authority': 'ca.crt' }), folder: ACCOUNT_FOLDER },
    user: { ...userSchema.parse({ tokenFile: 'token' }), folder: ACCOUNT_FOLDER },
  };
}
