import { execFile, type ExecFileException } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { devNull, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Problem, errorCode } from '../text/problem.ts';
import { MINUTE } from '../text/time.ts';
import { MAX_FILE_BYTES } from './read.ts';
import { RenderFailure } from './render-failure.ts';

const TIMEOUT = MINUTE;

/** No proxy listens on port 0, so whatever tries the network fails at once. */
const NO_NETWORK = Object.fromEntries(
  ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY', 'http_proxy', 'https_proxy', 'all_proxy'].map((name) => [
    name,
    'http://127.0.0.1:0',
  ]),
);

/** Where helm and kustomize look for plugins, repositories and logins. */
const HOMES = ['HELM_PLUGINS', 'HELM_CONFIG_HOME', 'HELM_DATA_HOME', 'HELM_CACHE_HOME', 'KUSTOMIZE_PLUGIN_HOME'];

export class MissingProgram extends Problem {}

/** The rest of the environment stays, since a version manager's shim needs it to find the real program. */
function environment(): NodeJS.ProcessEnv {
  const nowhere = join(tmpdir(), randomUUID());
  const inherited = Object.entries(process.env).filter(([name]) => !/^(?:HELM_|no_proxy$)/i.test(name));
  return {
    ...Object.fromEntries([...inherited, ...HOMES.map((name) => [name, nowhere] as const)]),
    ...NO_NETWORK,
    GIT_ALLOW_PROTOCOL: 'none',
    KUBECONFIG: devNull,
  };
}

function failureOf(program: string, folder: string, error: ExecFileException, stderr: string): Problem {
  if (errorCode(error) === 'ENOENT') return new MissingProgram(`--render needs ${program} on PATH`);
  if (error.killed) return new Problem(`not rendered: ${program} took over a minute, or printed over 32 MiB`);
  return new RenderFailure(program, folder, stderr);
}

/** It runs in the working folder, so that a shim picks the version that it would pick for the user. */
function output(program: string, args: readonly string[], folder: string): Promise<string> {
  const options = { env: environment(), timeout: TIMEOUT, maxBuffer: MAX_FILE_BYTES };
  return new Promise((succeed, fail) => {
    execFile(program, [...args, resolve(folder)], options, (error, stdout, stderr) => {
      if (error) fail(failureOf(program, folder, error, stderr));
      else succeed(stdout);
    });
  });
}

export function renderChart(folder: string, namespace = 'default'): Promise<string> {
  return output('helm', ['template', `--namespace=${namespace}`, 'release'], folder);
}

/** `mayLeaveFolder`: it may read files outside a kustomization's own folder, as it does under Flux. */
export async function renderKustomization(folder: string, mayLeaveFolder: boolean): Promise<string> {
  const flags = mayLeaveFolder ? ['--load-restrictor=LoadRestrictionsNone'] : [];
  try {
    return await output('kustomize', ['build', ...flags], folder);
  } catch (error) {
    if (!(error instanceof MissingProgram)) throw error;
    return output('kubectl', ['kustomize', ...flags], folder);
  }
}
