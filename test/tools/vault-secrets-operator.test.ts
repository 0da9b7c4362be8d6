import { expect, test } from 'vitest';
import { judge } from '../../src/policy/judge.ts';
import { listedSubject } from '../../src/survey/listed-object.ts';
import { VAULT_SECRETS_OPERATOR } from '../../src/tools/vault-secrets-operator.ts';
import { checked } from '../harness/check.ts';
import { condition, readingEnv } from '../harness/following.ts';
import { objectOf, workload } from '../harness/manifests.ts';
import { NOW, policyOf } from '../harness/reviews.ts';

const subjectOf = (kind, object) =>
  listedSubject(
    object,
    VAULT_SECRETS_OPERATOR.kinds.find(({ name }) => name === kind),
    NOW,
  );

test.each([
  ['VaultStaticSecret', condition('Ready', 'False'), true],
  ['VaultDynamicSecret', condition('Healthy', 'False'), true],
  ['VaultPKISecret', { valid: false }, true],
  ['VaultStaticSecret', { ...condition('Ready', 'True'), lastGeneration: 1 }, true],
  ['VaultStaticSecret', { ...condition('Ready', 'True'), lastGeneration: 2 }, false],
  ['VaultStaticSecret', {}, false],
])('a %s with the status %j is failing: %s', (kind, status, fails) => {
  const findings = judge(subjectOf(kind, { metadata: { generation: 2 }, status }), policyOf());
  expect(findings.map(({ rule }) => rule)).toEqual(fails ? ['sync-failing'] : []);
});

test.each([
  ['VaultStaticSecret', true, 'at once'],
  ['VaultStaticSecret', false, 'never'],
  ['VaultDynamicSecret', true, 'issued anew'],
])('a %s with create: %s makes a deleted Secret again: %s', (kind, create, remakes) => {
  expect(subjectOf(kind, { spec: { destination: { name: 'db', create } } }).facts.remakes).toBe(remakes);
});

test.each([
  ['web', true],
  ['other', false],
])('with the restart target %s, the Deployment web is restarted: %s', async (name, restarted) => {
  const spec = { destination: { name: 'db' }, rolloutRestartTargets: [{ kind: 'Deployment', name }] };
  const files = {
    'a.yaml': workload('Deployment', readingEnv('db')),
    'b.yaml': objectOf('secrets.hashicorp.com/v1beta1', 'VaultStaticSecret', 'shop', 'db', { spec }),
  };
  expect((await checked(files)).found.length === 0).toBe(restarted);
});
