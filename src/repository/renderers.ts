import { execFile, type ExecFileException } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { errorCode, Problem } from '../text/problem.ts';
import { MINUTE } from '../text/time.ts';
import { MAX_FILE_BYTES } from './read.ts';

const TIMEOUT = MINUTE;

/** No proxy listens on port 0, so whatever tries the network fails at once. */
const NO_NETWORK = Object.fromEntries(
  ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY'].map((name) => [name, 'http://127.0.0.1:0']),
);

export class MissingProgram extends Problem {}

/** The program's own message is not shown: it quotes its input. */
function failureOf(program: string, args: readonly string[], error: ExecFileException): Problem {
  if (errorCode(error) === 'ENOENT') return new MissingProgram(`--render needs ${program} on PATH`);
  const how = error.killed
    ? 'took over a minute, or printed over 32 MiB'
    : 'fails without the network and plugins; run it there to see why';
  return new Problem(`not rendered: "${[program, ...args].join(' ')}" ${how}`);
}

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
      if (error) reject(failureOf(program, args, error));
      else resolve(stdout);
    });
  });
}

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
