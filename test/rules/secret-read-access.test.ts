import { expect, test } from 'vitest';
import { checkFinding } from '../harness/check.ts';
import { objectOf } from '../harness/manifests.ts';

const rule = (group, resource, verb, resourceNames) => ({
  apiGroups: [group],
  resources: [resource],
  verbs: [verb],
  resourceNames,
});
const judged = (rules, name = 'reader', labels = {}) =>
  checkFinding(
    'secret-read-access',
    objectOf('rbac.authorization.k8s.io/v1', 'ClusterRole', undefined, name, { rules, metadata: { labels } }),
  );

test.each([
  [[rule('', 'secrets', 'list')], 'list'],
  [[rule('*', '*', '*')], 'get, list, watch'],
  [[rule('', 'secrets', 'get', ['db']), rule('', '*', 'watch', [])], 'watch'],
  [[rule('apps', '*', '*')], undefined],
  [[rule('', 'secrets', 'create'), rule('', 'pods', 'get')], undefined],
  [[rule('', 'secrets', '*', ['db'])], undefined],
  [[{ nonResourceURLs: ['*'], verbs: ['*'] }], undefined],
  [null, undefined],
])('%j grants %s', async (rules, verbs) => {
  expect((await judged(rules))?.cause).toBe(verbs && `it grants ${verbs} on every Secret wherever it is bound.`);
});

test("Kubernetes' own roles pass, and a copy of one does not", async () => {
  const [rules, labels] = [[rule('', 'secrets', 'get')], { 'kubernetes.io/bootstrapping': 'rbac-defaults' }];
  expect(await judged(rules, 'admin', labels)).toBeUndefined();
  expect(await judged(rules, 'team-admin', labels)).toBeDefined();
  expect(await judged(rules, 'system:ours')).toBeDefined();
});
