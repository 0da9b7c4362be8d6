import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { dump } from 'js-yaml';
import pLimit from 'p-limit';
import { startControlPlane } from '../test/harness/control-plane.ts';
import { LAST_APPLIED, objectOf, secret, workload } from '../test/harness/manifests.ts';
import { run, scratch, scratchFile } from '../test/harness/processes.ts';
import { BINARY } from '../test/harness/secretgate.ts';
import { NODE } from './contenders.ts';
import { alternate, show, showRatio } from './figures.ts';

export interface Cost {
  readonly seconds: number;
  readonly memory: number;
}

const reportPeak = scratchFile("process.on('exit', () => console.error(process.resourceUsage().maxRSS));", 'peak.cjs');

/** `isRight` looks at the command's JSON, so that a run which did nothing is not taken for a quick one. */
export const measured =
  (args: string[], isRight: (output: ReturnType<typeof JSON.parse>) => boolean, nodeFlags: string[] = []) =>
  async (): Promise<Cost> => {
    const start = performance.now();
    const { stdout, stderr } = await run(NODE, [
      ...nodeFlags,
      '--require',
      reportPeak,
      BINARY,
      ...args,
      '--format=json',
    ]);
    const seconds = (performance.now() - start) / 1000;
    assert.ok(isRight(JSON.parse(stdout)));
    return { seconds, memory: Number(stderr.trim().split('\n').at(-1)) / 1024 };
  };

export const costOf = (objects: number, ...args: string[]): (() => Promise<Cost>) =>
  measured(args, ({ summary, secrets }) => (summary?.objects ?? secrets.length) >= objects);

export const seconds = (costs: Cost[]): number[] => costs.map((cost) => cost.seconds);

export function manifests(amount: number): string[] {
  const container = { name: 'web', image: 'web', envFrom: [{ secretRef: { name: 'db' } }] };
  return Array.from({ length: amount }, (_, index) => {
    const values = { username: 'app', password: randomBytes(12).toString('hex') };
    return dump(
      index % 3 === 2
        ? workload('Deployment', { containers: [container] })
        : secret('shop', `s${index}`, { [index % 3 ? 'data' : 'stringData']: values }),
      { skipInvalid: true },
    );
  });
}

export async function startup(): Promise<void> {
  const timed =
    (...args: string[]) =>
    async (): Promise<number> => {
      const start = performance.now();
      await run(NODE, args);
      return performance.now() - start;
    };
  const { bare, checking } = await alternate<number>(31, {
    bare: timed('-e', '0'),
    checking: timed(BINARY, 'check', scratchFile(manifests(1)[0])),
  });
  console.log('check of one file');
  show('time', checking, 0, ' ms');
  showRatio('against "node -e 0"', checking, bare);
}

export async function check(): Promise<void> {
  const folder = (amount: number): string =>
    scratch(Object.fromEntries(manifests(amount).map((text, index) => [`app${index % 100}/${index}.yaml`, text])));
  const costs = await alternate(5, {
    'one manifest': costOf(1, 'check', folder(1)),
    '1,000 files': costOf(1000, 'check', folder(1000)),
    '10,000 files': costOf(10_000, 'check', folder(10_000)),
    '100,000 documents in one file': costOf(100_000, 'check', scratchFile(manifests(100_000).join('---\n'))),
    '10,000 documents in one file': costOf(10_000, 'check', scratchFile(manifests(10_000).join('---\n'))),
  });
  console.log('check');
  for (const [name, values] of Object.entries(costs)) show(name, seconds(values), 2, ' s');
  showRatio('ten times the files', seconds(costs['10,000 files']), seconds(costs['1,000 files']));
  const [fewer, more] = [costs['10,000 documents in one file'], costs['100,000 documents in one file']];
  showRatio('ten times the documents', seconds(more), seconds(fewer));
  show(
    'peak memory of the most',
    more.map(({ memory }) => memory),
    0,
    ' MiB',
  );
}

export async function audit(): Promise<void> {
  const cluster = await startControlPlane();
  const inTurn = pLimit(16);
  const sizes = { small: 20_000, large: 100_000 };
  for (const [namespace, amount] of Object.entries(sizes)) {
    await cluster.namespace(namespace);
    await cluster.put(objectOf('v1', 'ServiceAccount', namespace, 'default'));
    const create = async (index: number): Promise<void> => {
      // One in 1,000 is of 1 MiB. They sort together, which is the worst case for paging.
      const huge = index % 1000 === 0;
      const manifest = secret(namespace, `${huge ? 'huge' : 'app'}-${index}`, {
        stringData: { password: randomBytes(huge ? 524_000 : 12).toString('hex') },
      });
      if (!huge && index % 2) manifest.metadata.annotations = { [LAST_APPLIED]: JSON.stringify(manifest) };
      const path = `/api/v1/namespaces/${namespace}/secrets?fieldManager=${index % 2 ? 'argocd-controller' : 'operator'}`;
      assert.equal((await cluster.api('POST', path, manifest)).status, 201);
      const container = { name: 'app', image: 'app', envFrom: [{ secretRef: { name: manifest.metadata.name } }] };
      const pod = workload('Pod', { containers: [container] }, { namespace, name: `pod-${index}` });
      assert.equal((await cluster.api('POST', `/api/v1/namespaces/${namespace}/pods`, pod)).status, 201);
    };
    await Promise.all(Array.from({ length: amount }, (_, index) => inTurn(create, index)));
  }
  const of = (namespace: keyof typeof sizes, command = 'audit'): (() => Promise<Cost>) =>
    costOf(sizes[namespace], command, '-n', namespace, '--kubeconfig', cluster.kubeconfig);
  const costs = await alternate(3, {
    'audit of 20,000 Secrets and 20,000 Pods': of('small'),
    'audit of five times that': of('large'),
    'inventory of the same': of('large', 'inventory'),
    // Node gives its heap half of a container's limit, which is 512 MiB for the CronJob.
    "the first, in the CronJob's heap": measured(
      ['audit', '-n', 'small', '--kubeconfig', cluster.kubeconfig],
      ({ summary }) => summary.objects >= sizes.small,
      ['--max-old-space-size=256'],
    ),
  });
  console.log('audit');
  for (const [name, values] of Object.entries(costs)) {
    show(name, seconds(values), 2, ' s');
    show(
      'its peak memory',
      values.map(({ memory }) => memory),
      0,
      ' MiB',
    );
  }
  const [small, large] = Object.values(costs).map(seconds);
  showRatio('five times the objects', large, small);
  await cluster.stop();
}
