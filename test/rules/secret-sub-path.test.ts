import { expect, test } from 'vitest';
import { checkFinding } from '../harness/check.ts';
import { workload } from '../harness/manifests.ts';

const RULE = 'secret-sub-path';
const pod = (mount, source = { secret: { secretName: 'db' } }, list = 'containers') => ({
  [list]: [{ volumeMounts: [{ name: 'v', ...mount }] }],
  volumes: [{ name: 'v', ...source }],
});
const projected = {
  projected: {
    sources: [{ configMap: { name: 'c' } }, { secret: { name: 'db', items: [{ key: 'k', path: 'db/k' }] } }],
  },
};

test.each(['Pod', 'Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'ReplicationController'])(
  'fires on a %s',
  async (kind) => {
    expect(await checkFinding(RULE, workload(kind, pod({ subPath: 'k' })))).toMatchObject({
      kind,
      cause: expect.stringContaining('Secret "db"'),
    });
  },
);

test.each([
  ['subPathExpr', pod({ subPathExpr: '$(POD)' }), true],
  ['an init container', pod({ subPath: 'k' }, undefined, 'initContainers'), true],
  ['a projected Secret', pod({ subPath: 'db' }, projected), true],
  ['the ConfigMap beside it', pod({ subPath: 'settings' }, projected), false],
  ['the whole volume', pod({}), false],
  ['a ConfigMap', pod({ subPath: 'k' }, { configMap: { name: 'c' } }), false],
  ['a versioned name', pod({ subPath: 'k' }, { secret: { secretName: 'db-v2' } }), false],
])('%s', async (_, spec, fires) => {
  expect((await checkFinding(RULE, workload('Deployment', spec)))?.action).toBe(fires ? 'warn' : undefined);
});

test.each(['Job', 'CronJob'])('is quiet on a %s', async (kind) => {
  expect(await checkFinding(RULE, workload(kind, pod({ subPath: 'k' })))).toBeUndefined();
});
