import { expect, test } from 'vitest';
import { checkFinding } from '../harness/check.ts';

const on = (group, ...resources) => ({ group, resources });
const SECRETS = [on('', 'secrets')];
const ALL = [on('', 'secrets', 'serviceaccounts/token'), on('authentication.k8s.io', 'tokenreviews')];
const [metadata, request, both] = ['Metadata', 'Request', 'RequestResponse'].map((level) => (fields) => ({
  level,
  ...fields,
}));

test.each([
  [[request()], 'rule 1 writes the bodies of secrets and serviceaccounts/token and tokenreviews'],
  [[metadata({ resources: ALL }), both()], undefined],
  [[metadata({ resources: SECRETS }), both()], 'rule 2 writes the bodies of serviceaccounts/token and tokenreviews'],
  [
    [metadata({ resources: ALL, verbs: ['get', 'list'] }), request({ resources: [on('')] })],
    'rule 2 writes the bodies of secrets and',
  ],
  [
    [metadata({ resources: ALL, namespaces: ['shop'] }), request({ resources: SECRETS })],
    'rule 2 writes the bodies of secrets',
  ],
  [[metadata({ resources: ALL, users: ['a'] }), request({ users: ['a'] })], undefined],
  [[request({ verbs: ['get', 'list', 'watch'] }), metadata()], undefined],
  [[both({ verbs: ['list'] })], 'rule 1 writes the bodies of secrets'],
  [[both({ resources: [on('', 'pods')] }), both({ nonResourceURLs: ['/api*'] })], undefined],
])('case %#', async (rules, cause) => {
  const finding = await checkFinding('audit-policy-logs-secrets', {
    apiVersion: 'audit.k8s.io/v1',
    kind: 'Policy',
    rules,
  });
  expect(finding?.cause).toEqual(cause && expect.stringContaining(cause));
});
