import { expect, test } from 'vitest';
import { checkFinding } from '../harness/check.ts';
import { workload } from '../harness/manifests.ts';

const spec = {
  initContainers: [{ envFrom: [{ secretRef: { name: 'db' } }, { configMapRef: { name: 'c' } }] }],
  containers: [
    {
      env: [
        { value: 'a' },
        { valueFrom: { secretKeyRef: { name: 'api' } } },
        { valueFrom: { secretKeyRef: { name: 'db' } } },
      ],
    },
  ],
};
const annotated = (annotations) => workload('Deployment', spec, { annotations });
const ownedBy = (apiVersion, kind) => workload('Pod', spec, { ownerReferences: [{ apiVersion, kind }] });

test.each([
  ['a Deployment', annotated(), 'Secrets "db", "api"'],
  ['Reloader for all', annotated({ 'reloader.stakater.com/auto': 'true' }), undefined],
  ['Reloader switched off', annotated({ 'reloader.stakater.com/auto': 'false' }), 'Secrets "db", "api"'],
  ['Reloader for one', annotated({ 'secret.reloader.stakater.com/reload': 'other, db' }), 'Secret "api"'],
  ['Reloader for ConfigMaps', annotated({ 'configmap.reloader.stakater.com/auto': 'true' }), 'Secrets "db", "api"'],
  [
    'Reloader but for one',
    annotated({ 'reloader.stakater.com/auto': 'true', 'secrets.exclude.reloader.stakater.com/reload': 'db' }),
    'Secret "db"',
  ],
  ["a ReplicaSet's Pod", ownedBy('apps/v1', 'ReplicaSet'), undefined],
  ["a Job's Pod", ownedBy('batch/v1', 'Job'), undefined],
  ["an operator's Pod", ownedBy('example.com/v1', 'Database'), 'Secrets "db", "api"'],
  ['a Pod that has ended', { ...workload('Pod', spec), status: { phase: 'Succeeded' } }, undefined],
])('%s', async (_, manifest, secrets) => {
  expect((await checkFinding('secret-env', manifest))?.cause).toBe(
    secrets && `it reads ${secrets} into its environment, and nothing is known to restart it after a rotation.`,
  );
});

test("credits a chart's checksum with what that does", async () => {
  const manifest = annotated();
  manifest.spec.template.metadata.annotations = { 'checksum/secret': 'a' };
  expect((await checkFinding('secret-env', manifest)).cause).toContain('only for a change that its own chart makes');
});
