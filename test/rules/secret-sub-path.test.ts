import { describe, expect, test } from 'vitest';
import { checked, checkFinding } from '../harness/check.ts';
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

describe('a Secret that a kustomize generator makes', () => {
  const web = workload('Deployment', {
    containers: [{ ...pod({ subPath: 'k' }).containers[0], envFrom: [{ secretRef: { name: 'db' } }] }],
    volumes: pod().volumes,
  });
  const generator = (fields) => ({ secretGenerator: [{ name: 'db', literals: ['user=app'], ...fields }] });
  const unhashed = { disableNameSuffixHash: true };
  const base = { 'base/web.yaml': web, 'base/kustomization.yaml': { resources: ['web.yaml'] } };
  const beside = (fields) => ({ ...base, 'base/kustomization.yaml': { resources: ['web.yaml'], ...fields } });
  const overlay = (name, fields) => ({ [`${name}/kustomization.yaml`]: { resources: ['../base'], ...fields } });

  test.each([
    ['beside the workload', beside(generator()), false],
    ['in an overlay', { ...base, ...overlay('prod', { namespace: 'prod', ...generator() }) }, false],
    [
      'in a component',
      { ...base, 'db/kustomization.yaml': generator(), ...overlay('prod', { components: ['../db'] }) },
      false,
    ],
    ['in one overlay of two', { ...base, ...overlay('prod', generator()), ...overlay('test') }, true],
    ['for another app', { ...base, 'other/kustomization.yaml': generator() }, true],
    ['for another namespace', beside(generator({ namespace: 'other' })), true],
    ['without the hash', beside(generator({ options: unhashed })), true],
    ['with the hash off for all', beside({ ...generator(), generatorOptions: unhashed }), true],
    ['by merging into a plain one', beside(generator({ behavior: 'merge' })), true],
    ['in a ring of kustomizations', beside({ resources: ['web.yaml', '.'] }), true],
  ])('%s', async (_, files, stale) => {
    expect((await checked(files)).found).toEqual(
      stale ? ['base/web.yaml:1 secret-sub-path', 'base/web.yaml:1 secret-env'] : [],
    );
  });
});
