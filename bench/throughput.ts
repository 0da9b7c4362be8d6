import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { recorded } from '../test/harness/reviews.ts';
import { builtAt, type Contender, REVIEWS, startFloor, startOpa, startSecretgate } from './contenders.ts';
import { alternate, cpuOf, median, quantile, show, showRatio } from './figures.ts';
import { latenciesAt, topRate } from './load.ts';

const [ROUNDS, SECONDS] = [21, 1];

/** None matches. Half name their namespace, and half can only be ruled out by a pattern. */
const allowlist = Array.from({ length: 1000 }, (_, index) => ({
  rules: ['gitops-string-data', 'gitops-inline-data', 'legacy-token'],
  namespaces: [index % 2 ? `team-${index}` : `team-${index}-*`],
  names: [`app-${index}-*`],
  reason: 'Benchmark',
}));

/** For the comparison of verdicts only. */
const MALFORMED = ['example-only\n', btoa('example-only')].map((value) =>
  JSON.stringify(recorded('argocd-data', ({ object }) => (object.data.password = btoa(value)))),
);

const cores = availableParallelism();
const pinSelf = (list: string): unknown => execFileSync('taskset', ['-apc', list, String(process.pid)]);
const pin = ['taskset', '-c', '0'];

/** The commonest denial, beside the first release, which looked for no credential. */
export async function denial(): Promise<void> {
  const reviews = [JSON.stringify(recorded('argocd-string-data'))];
  const servers = { now: await startSecretgate(pin), first: await startSecretgate(pin, {}, builtAt('4d63343')) };
  assert.equal(await servers.now.verdict(reviews[0]), await servers.first.verdict(reviews[0]));
  pinSelf('1');
  for (const server of Object.values(servers)) await topRate(server, reviews, 6);
  const cost = (server: Contender) => async (): Promise<number> => {
    const before = cpuOf(server.pid);
    const rate = await topRate(server, reviews, SECONDS);
    return (1e6 * (cpuOf(server.pid) - before)) / (rate * SECONDS);
  };
  const { now, first } = await alternate(ROUNDS, { now: cost(servers.now), first: cost(servers.first) });
  console.log('CPU time of a denied Argo CD apply');
  show('secretgate', now, 0, ' us');
  showRatio('against 0.1.0', now, first);
  pinSelf(`0-${cores - 1}`);
  await Promise.all(Object.values(servers).map(({ stop }) => stop()));
}

export async function throughput(): Promise<void> {
  const servers = {
    secretgate: await startSecretgate(pin),
    allowlist: await startSecretgate(pin, { allowlist }),
    OPA: await startOpa(pin),
    floor: await startFloor(pin),
  };
  for (const review of [...REVIEWS, ...MALFORMED])
    assert.equal(await servers.OPA.verdict(review), await servers.secretgate.verdict(review));
  pinSelf('1');
  for (const server of Object.values(servers)) await topRate(server, REVIEWS, 6);

  const busy: Record<string, number[]> = {};
  const measures = Object.entries(servers).map(([name, server]) => [
    name,
    async () => {
      const before = cpuOf(server.pid);
      const rate = await topRate(server, REVIEWS, SECONDS);
      (busy[name] ??= []).push((100 * (cpuOf(server.pid) - before)) / SECONDS);
      return rate;
    },
  ]);
  const rates = await alternate<number>(ROUNDS, Object.fromEntries(measures));
  console.log('Reviews per second on one core');
  for (const name of Object.keys(servers))
    show(`${name} (core ${median(busy[name]).toFixed(0)}% busy)`, rates[name], 0);
  showRatio('against OPA', rates.secretgate, rates.OPA);
  const perCpu = (name: string): number[] => rates[name].map((rate, round) => rate / busy[name][round]);
  showRatio('against OPA, by CPU time', perCpu('secretgate'), perCpu('OPA'));
  showRatio('against the floor', rates.secretgate, rates.floor);
  showRatio('1,000 allowlist entries against none', rates.allowlist, rates.secretgate);

  const rate = median(rates.OPA) / 2;
  const tail = (name: 'secretgate' | 'OPA') => async () =>
    quantile(await latenciesAt(rate, servers[name], REVIEWS, SECONDS), 0.99);
  const tails = await alternate(ROUNDS, { secretgate: tail('secretgate'), OPA: tail('OPA') });
  console.log(`p99 at ${rate.toFixed(0)} per second`);
  for (const [name, values] of Object.entries(tails)) show(name, values, 2, ' ms');
  showRatio('against OPA', tails.secretgate, tails.OPA);

  pinSelf(`0-${cores - 1}`);
  await Promise.all(Object.values(servers).map(({ stop }) => stop()));
}
