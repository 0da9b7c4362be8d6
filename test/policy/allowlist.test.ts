import { expect, test } from 'vitest';
import { fullCauseOf } from '../../src/policy/wording.ts';
import { secret, token } from '../harness/manifests.ts';
import { findingOf, policyOf, recorded } from '../harness/reviews.ts';

const RULE = 'gitops-string-data';
const under = (entry, now) =>
  findingOf(RULE, recorded('argocd-string-data'), {
    policy: { allowlist: [{ rules: [RULE], reason: 'Known', ...entry }] },
    now,
  });

test.each([
  ['namespaces', 'payments', 'pay'],
  ['namespaces', 'pay*', 'x*'],
  ['names', 'd*', 'db-*'],
  ['users', '*:argocd-application-controller', 'developer'],
  ['groups', 'system:serviceaccounts:argocd', 'admins'],
  ['sources', 'argocd', 'flux'],
  ['apps', 'shop', 'shop2'],
  ['keys', 'password', 'url'],
])('%s matches %s and not %s', async (selector, hit, miss) => {
  expect(await under({ [selector]: [miss, hit] })).toMatchObject({ action: 'record', allowlisted: 'Known' });
  expect((await under({ [selector]: [miss] })).action).toBe('deny');
});

test('an entry needs all of its selectors, and covers only its rules', async () => {
  expect((await under({ namespaces: ['payments'], names: ['other'] })).action).toBe('deny');
  expect((await under({ namespaces: ['payments'], rules: ['gitops-inline-data'] })).action).toBe('deny');
});

test('one lookup does not colour the next', () => {
  const { allowlist } = policyOf(`allowlist: [{ rules: [${RULE}], namespaces: ['pay*'], reason: Known }]`);
  const outcomes = ['shop', 'payments', '?', undefined, '', 'payments'].map(
    (namespace) => allowlist(RULE, { namespace, name: 'db', serviceAccount: '', keys: [] }, 0).outcome,
  );
  expect(outcomes).toEqual(['none', 'allowed', 'none', 'unknown', 'none', 'allowed']);
});

test('an entry is good through its last day, UTC, and the denial then says that it expired', async () => {
  const entry = { names: ['db'], expires: '2027-06-30' };
  expect((await under(entry, Date.parse('2027-06-30T23:59:59.999Z'))).action).toBe('record');
  const denial = await under(entry, Date.parse('2027-07-01T00:00:00Z'));
  expect(denial).toMatchObject({ action: 'deny', remarks: [{ type: 'entry expired', expires: '2027-06-30' }] });
  expect(fullCauseOf(denial)).toContain('Its allowlist entry expired on 2027-06-30.');
});

test.each([
  ['argocd-cluster-add', 'kube-system', 'argocd-manager-long-lived-token', 'argocd-manager', 'admin'],
  ['argocd-operator', 'argocd', 'main-dex-server-token-x7k2p', 'main-argocd-dex-server', 'operator'],
  ['argo-workflows', 'argo', 'executor.service-account-token', 'executor', 'developer'],
  ['rancher', 'cattle-system', 'cattle-token-x7k2p', 'cattle', 'system:serviceaccount:cattle-system:rancher'],
  [
    'istio',
    'istio-system',
    'istio-reader-service-account-istio-remote-secret-token',
    'istio-reader-service-account',
    'admin',
  ],
  [
    'openshift',
    'shop',
    'builder-token-x7k2p',
    'builder',
    'system:serviceaccount:openshift-infra:serviceaccount-pull-secrets-controller',
  ],
  ['velero', 'shop', 'robot', 'robot', 'system:serviceaccount:velero:velero'],
])('the preset %s admits its tool, and not a borrowed name', async (preset, namespace, name, account, user) => {
  const options = { policy: { presets: [preset] } };
  expect(
    (await findingOf('legacy-token', { object: token(namespace, name, account), user }, options)).allowlisted,
  ).toBe(`preset ${preset}`);
  expect((await findingOf('legacy-token', { object: token(namespace, name, 'root') }, options)).action).toBe('deny');
});

test.each([
  ['deny', 'deny'],
  ['record', 'record'],
  ['ignore', undefined],
])('a rule set to %s gives %s', async (action, expected) => {
  const policy = { rules: { 'immutable-unversioned': action } };
  expect(
    (await findingOf('immutable-unversioned', { object: secret('a', 'b', { immutable: true }) }, { policy }))?.action,
  ).toBe(expected);
});
