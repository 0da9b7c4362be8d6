import { afterAll, beforeAll, expect, test } from 'vitest';
import { clustersOf } from '../../src/cli/connect.ts';
import { rotation } from '../../src/follow/rotation.ts';
import { CHANGE_RECORD } from '../../src/kinds/change-record.ts';
import { renderRotation } from '../../src/report/rotation.ts';
import { chance } from '../harness/chance.ts';
import { startControlPlane } from '../harness/control-plane.ts';
import { at, following, later } from '../harness/following.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, encoded, leaksIn, secret } from '../harness/manifests.ts';
import { must } from '../harness/processes.ts';
import { installRelease } from '../harness/release.ts';
import { onCluster } from '../harness/suite.ts';
import { History } from './histories.ts';

const HISTORIES = Number(process.env.GENERATED ?? 12);
const POLICY = {
  mode: 'enforce',
  recordChanges: true,
  namespaceModes: [{ namespaces: ['unrecorded-*'], mode: 'warn' }],
};

onCluster('with recordChanges', () => {
  let cluster, release, the;
  const stored = (namespace) => the.call('GET', `${the.secrets(namespace)}/db`);
  const recordOf = async (namespace) =>
    JSON.parse((await stored(namespace)).metadata.annotations?.[CHANGE_RECORD] ?? 'null');
  const recordedKeys = async (namespace) => Object.keys(await recordOf(namespace)).sort();
  const patch = (namespace, body) => the.call('PATCH', `${the.secrets(namespace)}/db`, body);

  beforeAll(async () => {
    cluster = await startControlPlane();
    the = following(cluster);
    release = await installRelease(cluster, { policy: POLICY });
    await release.startReplica();
    await release.settled();
  });
  afterAll(async () => {
    await release?.stopAll();
    await cluster?.stop();
  });

  test('the annotation has a time for each key that changed or went, and nothing else', async () => {
    const ns = await the.namespace();
    await the.apply('a', ns, 'db', { data: { password: CANARY, user: 'app', old: 'x' } });
    expect(await recordedKeys(ns)).toEqual(['*']);
    await patch(ns, { data: { old: null }, stringData: { password: `${CANARY}2`, user: 'app' } });
    const record = await recordOf(ns);
    const time = expect.stringMatching(/^[-\d]{10}T[:\d]{8}Z$/);
    expect([record, leaksIn(JSON.stringify(record))]).toEqual([{ '*': time, old: time, password: time }, []]);
  });

  test('no update can set, change or drop it, and one that changes nothing stores nothing', async () => {
    const ns = await the.namespace();
    const manifest = secret(ns, 'db', { data: { password: CANARY } });
    await must(cluster.apply(WRITERS.person, secret(ns, 'db', { data: { password: 'x' } })));
    await must(cluster.apply(WRITERS.person, manifest));
    const before = await stored(ns);
    await later();
    const { [CHANGE_RECORD]: record, ...annotations } = before.metadata.annotations;
    await must(cluster.apply(WRITERS.person, manifest));
    await must(cluster.kubectl(['diff'], manifest));
    await the.call('PUT', `${the.secrets(ns)}/db`, { ...before, metadata: { ...before.metadata, annotations } });
    expect((await stored(ns)).metadata.resourceVersion).toBe(before.metadata.resourceVersion);
    await patch(ns, {
      metadata: { annotations: { [CHANGE_RECORD]: JSON.stringify({ '*': at(0), password: at(0) }) } },
    });
    expect((await stored(ns)).metadata.annotations[CHANGE_RECORD]).toBe(record);

    await the.call('PUT', `${the.secrets(ns)}/db`, secret(ns, 'db', { data: { password: CANARY, token: 'x' } }));
    expect(await recordOf(ns)).toEqual({ ...JSON.parse(record), '+token': expect.any(String) });
  });

  test('a Secret with very many keys, or with no room for an annotation, is still writable', async () => {
    const ns = await the.namespace();
    const keys = (value) => Object.fromEntries(Array.from({ length: 8000 }, (_, index) => [`key-${index}`, value]));
    await the.call('POST', the.secrets(ns), secret(ns, 'db', { data: keys('a') }));
    await patch(ns, { data: encoded(keys('b')) });
    expect(await recordedKeys(ns)).toHaveLength(65);
    const full = await the.namespace();
    await the.apply('a', full, 'db', { data: { a: 'x' }, annotations: { note: 'x'.repeat(256 * 1024 - 10) } });
    await patch(full, { stringData: { a: 'y' } });
    expect(await recordOf(full)).toBeNull();
  });

  test('a change of another key or of a label is not the arrival of the new value', async () => {
    const ns = await the.namespace();
    const apply = (more, labels) =>
      the.apply('a', ns, 'db', { data: { password: CANARY, user: 'app', ...more }, labels });
    await apply();
    await later();
    const since = at(0);
    const answer = (...flags) => the.json('rotation', `${ns}/db`, '--since', since, ...flags);
    await later();
    await apply({}, { tier: 'b' });
    expect((await answer()).verdict).toBe('unknown');
    await apply({ user: 'other' });
    expect((await answer('--key=password')).verdict).toBe('unknown');
    await apply({ password: 'new' });
    expect(await answer('--key=password')).toMatchObject({ verdict: 'complete', arrival: 'recorded' });
  });

  test.for(['recorded', 'unrecorded'])(
    'in %s random histories, a yes is true, and comes once all has restarted',
    { timeout: 900_000 },
    async (mode) => {
      const clusters = clustersOf({ kubeconfig: cluster.kubeconfig });
      const seen = { yes: 0, stale: 0 };
      async function play(seed) {
        const history = new History(the, `${mode}-${seed}`, chance(`rotation ${seed}`));
        const ask = (more) => rotation(clusters, { secret: history.source, assumptions: [], ...more });
        await history.begin();
        for (let step = 0; step < 6; step++) {
          await history.step();
          const [answer, isStale] = [await ask(), await history.isStale()];
          seen.stale += Number(isStale);
          if (answer.verdict !== 'complete') continue;
          seen.yes++;
          if (isStale && mode === 'unrecorded' && history.hasLostTrace)
            expect(renderRotation(answer).json.notProved.join()).toContain('given up all of its fields');
          else expect(isStale, history.log.join('\n')).toBe(false);
          if (mode === 'recorded' && !history.hasRotated)
            expect((await ask({ since: history.start, keys: ['password'] })).verdict, history.log.join('\n')).not.toBe(
              'complete',
            );
        }
        if (!history.isOrdinary) return;
        await history.settle();
        expect((await ask()).verdict, history.log.join('\n')).toBe('complete');
      }
      await Promise.all(Array.from({ length: HISTORIES }, (_, seed) => play(seed)));
      expect(Math.min(seen.yes, seen.stale)).toBeGreaterThan(HISTORIES / 2);
    },
  );

  test('while no replica is up, a write goes through, and its time still counts', async () => {
    const ns = await the.namespace();
    await the.apply('a', ns, 'db');
    await release.stopAll();
    await later();
    await the.running(
      ns,
      'web',
      { containers: [{ name: 'app', image: 'app', envFrom: [{ secretRef: { name: 'db' } }] }] },
      at(0),
    );
    await later();
    await the.apply('a', ns, 'db', { data: { password: 'new' } });
    expect([await recordedKeys(ns), (await the.json('rotation', `${ns}/db`)).verdict]).toEqual([['*'], 'behind']);
  });
});
