import assert from 'node:assert/strict';
import { DAY, dayOf } from '../src/text/time.ts';
import { startControlPlane } from '../test/harness/control-plane.ts';
import { secret } from '../test/harness/manifests.ts';
import { until } from '../test/harness/processes.ts';
import { installRelease } from '../test/harness/release.ts';
import { addExceptions, DELEGATING, NODE, statusesWritten } from './contenders.ts';
import { show } from './figures.ts';

const ROUNDS = 6;
const EXCEPTIONS = '/apis/secretgate.internal/v1/namespaces/default/secretexceptions';

/** From when a change has been stored until a write gets the new verdict, to a tenth of a second. */
export async function delays(): Promise<void> {
  const cluster = await startControlPlane();
  const release = await installRelease(cluster, DELEGATING, { node: [NODE] });
  await release.startReplica();
  await addExceptions(cluster, 'default');
  await statusesWritten(cluster);

  const path = '/api/v1/namespaces/default/secrets/db?dryRun=All&fieldManager=argocd-controller';
  const options = { headers: { 'content-type': 'application/apply-patch+yaml' } };
  const manifest = secret('default', 'db', { stringData: { password: 'example-only' } });
  const statusOfWrite = async (): Promise<number> => (await cluster.api('PATCH', path, manifest, options)).status;
  const times: Record<string, number[]> = {};
  async function time(label: string, change: () => Promise<unknown>, status: number): Promise<void> {
    assert.notEqual(await statusOfWrite(), status);
    await change();
    const start = performance.now();
    await until(label, async () => (await statusOfWrite()) === status);
    (times[label] ??= []).push(performance.now() - start);
  }

  const spec = { rules: ['gitops-string-data'], names: ['db'], reason: 'Benchmark', expires: dayOf(Date.now() + DAY) };
  const exception = { apiVersion: 'secretgate.internal/v1', kind: 'SecretException', metadata: { name: 'db' }, spec };
  const setMode = (mode: string) => () => release.upgrade({ policy: { ...DELEGATING.policy, mode } });
  for (let round = 0; round < ROUNDS; round++) {
    await time('a new exception', () => cluster.api('POST', EXCEPTIONS, exception), 201);
    await time('a deleted exception', () => cluster.api('DELETE', `${EXCEPTIONS}/db`), 403);
    await time('helm upgrade to warn', setMode('warn'), 201);
    await time('helm upgrade to enforce', setMode('enforce'), 403);
  }
  console.log('Until a change takes effect');
  for (const [label, values] of Object.entries(times)) show(label, values, 0, ' ms');
  await Promise.all([release.stopAll(), cluster.stop()]);
}
