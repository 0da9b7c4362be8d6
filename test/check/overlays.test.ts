import { describe, expect, test } from 'vitest';
import { DAY, dayOf } from '../../src/text/time.ts';
import { checked } from '../harness/check.ts';
import { CANARY, objectOf, secret } from '../harness/manifests.ts';
import { NOW } from '../harness/reviews.ts';

const stringData = { password: CANARY };
const generating = (fields) => ({ secretGenerator: [{ name: 'db', namespace: 'sandbox', ...fields }] });
const BASES = {
  manifest: {
    'base/kustomization.yaml': { resources: ['db.yaml'] },
    'base/db.yaml': secret('sandbox', 'db', { stringData }),
  },
  literal: { 'base/kustomization.yaml': generating({ literals: [`password=${CANARY}`] }) },
  'env file': { 'base/kustomization.yaml': generating({ envs: ['db.env'] }), 'base/db.env': `password=${CANARY}\n` },
};
const overlays = (...namespaces) =>
  Object.fromEntries(
    namespaces.map((namespace, index) => [`overlay${index}/kustomization.yaml`, { namespace, resources: ['../base'] }]),
  );
const verdicts = async (files, policy) =>
  (await checked(files, { policy })).findings.map(({ action, namespace }) => `${action} ${namespace}`);

describe.each(Object.entries(BASES))("a base's %s", (_, base) => {
  const modes = { namespaceModes: [{ namespaces: ['sandbox', 'dev'], mode: 'warn' }] };

  test.each([
    [['prod'], 'deny prod'],
    [['dev'], 'warn dev'],
    [['dev', 'prod', undefined], 'deny prod'],
    [[undefined], 'warn sandbox'],
    [[], 'warn sandbox'],
  ])('under overlays for %j gives "%s"', async (namespaces, verdict) => {
    expect(await verdicts({ ...base, ...overlays(...namespaces) }, modes)).toEqual([verdict]);
  });

  test('is allowlisted by the namespaces that it is built into, and only by all of them', async () => {
    const rules = ['gitops-string-data', 'plaintext-in-git'];
    const policy = { allowlist: [{ rules, namespaces: ['dev', 'sandbox'], reason: 'Test' }] };
    expect(await verdicts({ ...base, ...overlays('dev') }, policy)).toEqual([]);
    expect(await verdicts({ ...base, ...overlays('dev', 'prod') }, policy)).toEqual(['deny prod']);
  });
});

test('an exception moves into the namespace of an overlay with its Secret', async () => {
  const rules = ['gitops-string-data', 'plaintext-in-git'];
  const spec = { rules, names: ['db'], reason: 'Test', expires: dayOf(NOW + DAY) };
  const base = {
    ...BASES.manifest,
    'base/kustomization.yaml': { resources: ['db.yaml', 'exception.yaml'] },
    'base/exception.yaml': objectOf('secretgate.internal/v1', 'SecretException', undefined, 'db', { spec }),
  };
  const policy = { exceptions: { delegated: { namespaces: ['team-*'], rules } } };
  expect(await verdicts({ ...base, ...overlays('team-a', 'team-b') }, policy)).toEqual([]);
  expect(await verdicts({ ...base, ...overlays('team-a', 'prod') }, policy)).toEqual(['deny prod']);
});
