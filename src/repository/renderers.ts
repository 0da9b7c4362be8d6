import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fieldsAt } from '../text/fields.ts';
import { decodeText } from '../text/lines.ts';
import { errorCode, Problem } from '../text/problem.ts';
import { MINUTE } from '../text/time.ts';
import { documentsIn } from './documents.ts';
import { MAX_FILE_BYTES, readRegularFile } from './read.ts';

const TIMEOUT = MINUTE;

const REMOTE = /^(?:[a-z+]+::|[a-z]+:\/\/|git@|(?:github|gitlab|bitbucket)\.(?:com|org)[/:])/i;
const PATH_FIELDS = [
  'resources',
  'bases',
  'components',
  'crds',
  'configurations',
  'generators',
  'transformers',
  'validators',
  'patchesStrategicMerge',
];
export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** No proxy listens on port 0, so whatever tries the network fails at once. */
const NO_NETWORK = Object.fromEntries(
  ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY'].map((name) => [name, 'http://127.0.0.1:0']),
);

/** The programs' own messages are not shown: they quote their input. */
function output(program: string, args: readonly string[], folder: string): Promise<string> {
  const env = {
    PATH: process.env.PATH,
    ...NO_NETWORK,
    GIT_ALLOW_PROTOCOL: 'none',
    KUBECONFIG: devNull,
    HOME: join(tmpdir(), randomUUID()),
  };
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd: folder, env, timeout: TIMEOUT, maxBuffer: MAX_FILE_BYTES }, (error, stdout) => {
      if (!error) resolve(stdout);
      else if (errorCode(error) === 'ENOENT') reject(new MissingProgram(`--render needs ${program} on PATH`));
      else
        reject(
          new Problem(
            `not rendered: "${[program, ...args].join(' ')}" ${error.killed ? 'took over a minute, or printed over 32 MiB' : 'fails without the network and plugins; run it there to see why'}`,
          ),
        );
    });
  });
}

export class MissingProgram extends Problem {}

export function renderChart(folder: string, namespace = 'default'): Promise<string> {
  return output('helm', ['template', 'release', '.', `--namespace=${namespace}`], folder);
}

export async function renderKustomization(folder: string): Promise<string> {
  try {
    return await output('kustomize', ['build', '.'], folder);
  } catch (error) {
    if (!(error instanceof MissingProgram)) throw error;
    return output('kubectl', ['kustomize', '.'], folder);
  }
}

/** The files that a kustomization builds from, the outermost first. Throws if it needs the network. */
export function sourcesOf(folder: string, seen = new Set<string>()): string[] {
  const file = KUSTOMIZATION_NAMES.map((name) => join(folder, name)).find((one) => existsSync(one));
  if (file === undefined || seen.has(resolve(file))) return [];
  seen.add(resolve(file));
  const [document] = [...documentsIn(decodeText(readRegularFile(file)), false)].filter((one) => 'value' in one);
  const fields = fieldsAt(document?.value);
  const listed = (name: string): unknown[] => [fields[name]].flat();
  const paths = [
    ...PATH_FIELDS.flatMap(listed),
    ...['patches', 'patchesJson6902', 'replacements', 'openapi'].flatMap(listed).map((item) => fieldsAt(item).path),
    ...['secretGenerator', 'configMapGenerator']
      .flatMap(listed)
      .map((item) => fieldsAt(item))
      .flatMap(({ envs, env, files }) => [envs, env, files].flat()),
  ].flatMap((path) => (typeof path === 'string' && !path.includes('\n') ? path.replace(/^[\w.-]+=/, '') : []));
  if (paths.some((path) => REMOTE.test(path)))
    throw new Problem('not rendered: it builds from a URL, and --render uses no network');
  return [
    file,
    ...paths
      .map((path) => join(folder, path))
      .flatMap((path) => (statSync(path, { throwIfNoEntry: false })?.isFile() ? [path] : sourcesOf(path, seen))),
  ];
}
