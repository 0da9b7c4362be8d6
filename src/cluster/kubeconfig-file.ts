// Not client-node's reader, which drops fields that kubectl honours, such as `as-groups`, and refuses a name that two
// files define.
import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import * as z from 'zod';
import { flag, listOf, parseAs, text } from '../kinds/shape.ts';
import { type Fields, fieldsAt, listAt, textAt } from '../text/fields.ts';
import { Problem } from '../text/problem.ts';
import { readSettings } from '../text/settings-file.ts';
import { printable, quote } from '../text/words.ts';
import { parseSettings } from '../yaml/settings.ts';

/** To kubectl, an empty field is the same as none. */
const optional = text.transform((value) => (value === '' ? undefined : value));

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
export interface ExecEntry extends z.output<typeof execSchema> {
  /** The command as an absolute path, or as a name to look up on PATH. */
  readonly program: string;
}
export interface UserEntry extends Omit<z.output<typeof userSchema>, 'exec'> {
  readonly exec?: ExecEntry;
}

/** The entries of one context. Their paths are absolute. */
export interface Context {
  readonly name: string;
  readonly cluster: ClusterEntry;
  readonly user: UserEntry;
  /** The files that were read. */
  readonly files: readonly string[];
}

/** A file or one of its entries, with the folder from which its paths start. */
interface Part {
  readonly fields: Fields;
  readonly folder: string;
}

function readFile(file: string): Part {
  const bytes = readSettings(file);
  try {
    return { fields: fieldsAt(parseSettings(bytes, file).value), folder: dirname(resolve(file)) };
  } catch {
    throw new Problem(`cannot read ${printable(file)}: not a valid kubeconfig`);
  }
}

/** As in kubectl, the first file to define a name wins. */
function findEntry(files: readonly Part[], section: 'context' | 'cluster' | 'user', name: unknown): Part | undefined {
  for (const { fields, folder } of files) {
    const list = fields[`${section}s`];
    const entry: unknown = Array.isArray(list) ? list.find((one) => fieldsAt(one).name === name) : undefined;
    if (entry) return { fields: fieldsAt(entry, section), folder };
  }
  return undefined;
}

function absolute(folder: string, file: string | undefined): string | undefined {
  return file === undefined ? undefined : resolve(folder, file);
}

function parseCluster({ fields, folder }: Part): ClusterEntry {
  const cluster = parseAs(clusterSchema, fields, 'kubeconfig', ['cluster']);
  const server = cluster.server.includes('://') ? cluster.server : `https://${cluster.server}`;
  if (!URL.canParse(server)) throw new Problem("the kubeconfig's server is not a URL");
  return {
    ...cluster,
    server: server.replace(/\/$/, ''),
    'certificate-authority': absolute(folder, cluster['certificate-authority']),
  };
}

function programOf(command: string, folder: string): string {
  const isBareName = basename(command) === command;
  return isBareName ? command : resolve(folder, command);
}

function parseUser({ fields, folder }: Part): UserEntry {
  const { exec, ...user } = parseAs(userSchema, fields, 'kubeconfig', ['user']);
  return {
    ...user,
    'client-certificate': absolute(folder, user['client-certificate']),
    'client-key': absolute(folder, user['client-key']),
    tokenFile: absolute(folder, user.tokenFile),
    exec: exec ? { ...exec, program: programOf(exec.command, folder) } : undefined,
  };
}

/** The wanted context, or else the current one. A missing file is passed over, unless all are missing. */
export function contextIn(named: readonly string[], wanted: string | undefined): Context {
  const present = named.filter((file) => existsSync(file));
  const files = present.length > 0 ? present : named;
  const parts = files.map(readFile);
  const name = wanted ?? parts.map(({ fields }) => fields['current-context']).find(Boolean);
  const context = findEntry(parts, 'context', name);
  if (!context && wanted !== undefined) throw new Problem(`the kubeconfig has no context ${quote(wanted)}`);
  const cluster = findEntry(parts, 'cluster', context?.fields.cluster);
  if (!context || !cluster) throw new Problem('the kubeconfig names no current cluster; pass --context');
  const user = findEntry(parts, 'user', context.fields.user) ?? { fields: {}, folder: '' };
  return { name: String(name), cluster: parseCluster(cluster), user: parseUser(user), files };
}

/** The names of all contexts, in the order of the files. */
export function contextNamesIn(named: readonly string[]): string[] {
  const parts = named.filter((file) => existsSync(file)).map(readFile);
  return [...new Set(parts.flatMap(({ fields }) => listAt(fields, 'contexts').map((entry) => textAt(entry, 'name'))))];
}
