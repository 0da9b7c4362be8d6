import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAY } from '../../src/text/time.ts';
import { issueAuthority, issueServing } from '../../src/webhook/certificates/issue.ts';
import { request } from './http.ts';
import { run, scratch, scratchFile, start, until } from './processes.ts';
import { ROOT } from './programs.ts';

export const BINARY = join(ROOT, 'dist/secretgate.js');

/** Node, with the options that the chart gives it. */
export const CHART_NODE = [
  process.execPath,
  .../^nodeOptions: (.*)/m.exec(readFileSync(join(ROOT, 'charts/secretgate/values.yaml'), 'utf8'))[1].split(' '),
];

export const secretgate = (args, options) => run(process.execPath, [BINARY, ...args], options);

export async function certificate(names = ['127.0.0.1'], { authority, now = Date.now(), lifetime = 90 * DAY } = {}) {
  authority ??= await issueAuthority(now, 365 * DAY);
  return { ...(await issueServing(authority, names, now, lifetime)), ca: authority.cert, authority };
}

export function kubeconfigFor(server, { ca, token = 'unused' } = {}) {
  return scratchFile({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'test',
    clusters: [{ name: 'test', cluster: { server, 'certificate-authority-data': ca && btoa(ca) } }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
  });
}

/** Waits until a started `serve` listens, and adds ways to look at it. */
export async function listening(server) {
  server.logs = () =>
    server.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const line = await until(
    'the webhook to listen',
    () => server.logs().find(({ msg }) => msg === 'listening') ?? server.status,
  );
  if (server.status !== undefined) throw new Error(`The webhook ended:\n${server.output}`);
  server.port = line.port;
  server.url = `https://${line.host}:${line.port}`;
  server.get = (path) => request(`http://${line.host}:${line.metricsPort}${path}`, { agent: false });
  /** The sum of the series whose lines hold every given text. */
  server.metric = async (name, ...labels) =>
    (await server.get('/metrics')).text
      .split('\n')
      .filter((row) => row.split(/[{ ]/)[0] === `secretgate_${name}` && labels.every((label) => row.includes(label)))
      .reduce((sum, row) => sum + Number(row.split(' ').at(-1)), 0);
  server.policyDigest = async () => /sha256="(\w+)"/.exec((await server.get('/metrics')).text)[1];
  return server;
}

/** The built program as a process, on free loopback ports. */
export async function startWebhook({
  policy = {},
  kubeconfig,
  args = [],
  launcher = [process.execPath],
  policyFile,
} = {}) {
  const tls = await certificate();
  const folder = scratch({ 'policy.yaml': policy, 'tls.crt': tls.cert, 'tls.key': tls.key });
  const flags = ['--policy', policyFile ?? 'policy.yaml', '--tls-cert', 'tls.crt', '--tls-key', 'tls.key'];
  const [program, ...before] = launcher;
  const command = [...before, BINARY, 'serve', '--port', '0', '--metrics-port', '0', ...flags, ...args];
  const server = await listening(start(program, command, { cwd: folder, env: { KUBECONFIG: kubeconfig ?? '' } }));
  return Object.assign(server, {
    tls,
    folder,
    post: (route, body, options) => request(`${server.url}${route}`, { ca: tls.ca, body, ...options }),
    async setPolicy(next) {
      const before = await server.policyDigest();
      writeFileSync(join(folder, 'policy.yaml'), `${JSON.stringify(next)} # replaces ${before}`);
      await until('the policy to load', async () => (await server.policyDigest()) !== before);
    },
  });
}
