import { afterAll, beforeAll } from 'vitest';
import { TABLE_POLICY, verdictTable } from '../cluster/verdict-table.ts';
import { clientFor } from '../harness/kubectl.ts';
import { must, run, scratchFile, until } from '../harness/processes.ts';
import { CHART } from '../harness/release.ts';

// Needs docker, kind, kubectl and helm on PATH.
const kubeconfig = scratchFile('');
const cluster = clientFor(kubeconfig);
const name = `--name=secretgate-${process.pid}`;
const kind = (...args) => must(run('kind', [...args, name], { env: { KUBECONFIG: kubeconfig } }));

beforeAll(async () => {
  await must(run('docker', ['build', '-t', 'secretgate:kind', '.']));
  await kind('create', 'cluster', '--wait=3m');
  await kind('load', 'docker-image', 'secretgate:kind');
  await cluster.prepare();
  const values = scratchFile({ image: { tag: 'kind' }, policy: TABLE_POLICY });
  await must(
    cluster.helm(['install', 'secretgate', CHART, '-n', 'secretgate', '--create-namespace', '--wait', '-f', values]),
  );
  await until('helm test to pass', () => must(cluster.helm(['test', 'secretgate', '-n', 'secretgate'])));
}, 900_000);
afterAll(() => kind('delete', 'cluster'));

verdictTable(() => cluster);
