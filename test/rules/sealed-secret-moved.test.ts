import { expect, test } from 'vitest';
import { checked } from '../harness/check.ts';
import { kustomization, objectOf } from '../harness/manifests.ts';

const sealed = (scope) =>
  objectOf('bitnami.com/v1alpha1', 'SealedSecret', 'shop', 'db', {
    metadata: { annotations: scope && { [`sealedsecrets.bitnami.com/${scope}`]: 'true' } },
    spec: { encryptedData: { password: `AgB${'aB3/'.repeat(170)}` } },
  });

test.each([
  [undefined, { namespace: 'prod' }, true],
  [undefined, { namePrefix: 'prod-' }, true],
  [undefined, { namespace: 'shop' }, false],
  [undefined, { namespace: 'prod', patches: [{ path: 'patch.yaml' }] }, false],
  ['namespace-wide', { nameSuffix: '-a' }, false],
  ['namespace-wide', { namespace: 'prod' }, true],
  ['cluster-wide', { namespace: 'prod' }, false],
])('in the scope %s, under an overlay with %j: %s', async (scope, overlay, fires) => {
  const { found } = await checked({
    'base/db.yaml': sealed(scope),
    'base/kustomization.yaml': { resources: ['db.yaml'] },
    'prod/patch.yaml': sealed(scope),
    'prod/kustomization.yaml': { resources: ['../base'], ...overlay },
  });
  expect(found.filter((line) => line.endsWith('moved'))).toEqual(fires ? ['base/db.yaml:1 sealed-secret-moved'] : []);
});

test.each([
  [{ path: './base', targetNamespace: 'prod' }, true],
  [{ path: './base', targetNamespace: 'shop' }, false],
  [{ path: './', targetNamespace: 'prod', sourceRef: { name: 'another-repository' } }, false],
])('under a Flux Kustomization with %j: %s', async (spec, fires) => {
  const { found } = await checked({ 'base/db.yaml': sealed(), 'flux.yaml': kustomization('flux', 'apps', spec) });
  expect(found.includes('base/db.yaml:1 sealed-secret-moved')).toBe(fires);
});
