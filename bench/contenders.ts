import { execFileSync } from 'node:child_process';
import { existsSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { load } from 'js-yaml';
import { DAY, dayOf } from '../src/text/time.ts';
import { request } from '../test/harness/http.ts';
import { objectOf } from '../test/harness/manifests.ts';
import { freePort, scratch, start, until } from '../test/harness/processes.ts';
import { install, ROOT } from '../test/harness/programs.ts';
import { CHART } from '../test/harness/release.ts';
import { recorded } from '../test/harness/reviews.ts';
import { BINARY, certificate } from '../test/harness/secretgate.ts';
import type { Target } from './load.ts';

export const NODE = join(install(['nodejs=24.16.0']), 'node');
const OPA = join(install(['opa=1.17.0']), 'opa');

const CHART_FLAGS: string[] = load(readFileSync(join(CHART, 'values.yaml'), 'utf8')).nodeOptions.split(' ');

export const REVIEWS: string[] = readdirSync(join(ROOT, 'test/fixtures')).map((file) =>
  JSON.stringify(recorded(file.replace('.json', ''))),
);

export interface Contender extends Target {
  readonly pid: number;
  readonly stop: () => Promise<unknown>;
  /** Whether it allows a review, and the rules that it names. */
  readonly verdict: (review: string) => Promise<string>;
}

/** Starts a server with TLS, logging to a file. `pin` is the command that ties it to a core. */
async function launch(
  pin: string[],
  path: string,
  command: (port: number) => string[],
  policy = {},
): Promise<Contender> {
  const [tls, port] = [await certificate(), await freePort()];
  const cwd = scratch({ 'tls.crt': tls.cert, 'tls.key': tls.key, 'policy.yaml': policy });
  // Not beside the certificate: OPA watches that folder, and would spin on its own log.
  const log = openSync(join(scratch(), 'log'), 'w');
  const [program, ...args] = [...pin, ...command(port)];
  const server = start(program, args, { cwd, stdio: ['ignore', log, log] });
  async function verdict(body: string): Promise<string> {
    const { allowed, status, warnings } = (await request(`https://127.0.0.1:${port}${path}`, { ca: tls.ca, body })).body
      .response;
    return JSON.stringify([allowed, `${status?.message} ${warnings}`.match(/\[[a-z-]+\]/g)]);
  }
  await until(`${args.join(' ')} to answer`, () => verdict(REVIEWS[0]));
  return { port, path, ca: tls.ca, pid: server.child.pid, stop: () => server.stop(), verdict };
}

/** The program of an earlier commit, built once into the ignored cache. */
export function builtAt(commit: string): string {
  const folder = join(ROOT, '.cache', `secretgate-${commit}`);
  const program = join(folder, 'dist/secretgate.js');
  const script = 'mkdir -p "$2" && git archive "$1" | tar x -C "$2" && cd "$2" && npm ci && npm run build';
  if (!existsSync(program)) execFileSync('sh', ['-c', script, 'sh', commit, folder], { cwd: ROOT, stdio: 'ignore' });
  return program;
}

export function startSecretgate(pin: string[], policy?: object, program: string = BINARY): Promise<Contender> {
  const flags = ['--metrics-port=0', '--tls-cert=tls.crt', '--tls-key=tls.key', '--policy=policy.yaml'];
  return launch(
    pin,
    '/validate',
    (port) => [NODE, ...CHART_FLAGS, program, 'serve', `--port=${port}`, ...flags],
    policy,
  );
}

export function startOpa(pin: string[]): Promise<Contender> {
  const flags = [
    '--skip-version-check',
    '--log-level=info',
    '--tls-cert-file=tls.crt',
    '--tls-private-key-file=tls.key',
  ];
  return launch(pin, '/', (port) => [
    OPA,
    'run',
    '--server',
    `--addr=127.0.0.1:${port}`,
    ...flags,
    join(ROOT, 'bench/policy.rego'),
  ]);
}

export function startFloor(pin: string[]): Promise<Contender> {
  return launch(pin, '/', (port) => [NODE, join(ROOT, 'bench/floor.js'), String(port)]);
}

/** Chart values under which `addExceptions` count. The deletion policy is on by default. */
export const DELEGATING = {
  policy: { exceptions: { delegated: { namespaces: ['*'], rules: ['gitops-string-data'] } } },
};

/** 1,000 SecretExceptions in 50 namespaces, the first of which is `home`. None matches a write of the benchmarks. */
export async function addExceptions(
  cluster: { put: (...items: object[]) => Promise<unknown> },
  home: string,
): Promise<void> {
  const namespaces = [home, ...Array.from({ length: 49 }, (_, index) => `team-${index}`)];
  const expires = dayOf(Date.now() + 30 * DAY);
  const spec = { rules: ['gitops-string-data'], names: ['legacy-*'], reason: 'Benchmark', expires };
  await cluster.put(
    ...namespaces.map((name) => objectOf('v1', 'Namespace', undefined, name)),
    ...Array.from({ length: 1000 }, (_, index) =>
      objectOf('secretgate.internal/v1', 'SecretException', namespaces[index % 50], `e${index}`, { spec }),
    ),
  );
}

/** Until then the replica is busy writing their statuses. */
export function statusesWritten(cluster: {
  kubectl: (args: string[]) => Promise<{ stdout: string }>;
}): Promise<unknown> {
  return until(
    'the statuses',
    async () => (
      await sleep(3000),
      (await cluster.kubectl(['get', 'secretexceptions', '-A'])).stdout.split('Active').length > 1000
    ),
    300_000,
  );
}
