import { expect, test } from 'vitest';
import { DAY, dayOf } from '../../src/text/time.ts';
import { checked } from '../harness/check.ts';
import { objectOf, secret } from '../harness/manifests.ts';
import { NOW, policyOf } from '../harness/reviews.ts';

const policy = { exceptions: { delegated: { namespaces: ['shop'], rules: ['gitops-string-data'] } } };
const files = (spec) => ({
  'a.yaml': secret('shop', 'db', { stringData: { url: 'x' } }),
  'z.yaml': objectOf('secretgate.internal/v1', 'SecretException', 'shop', 'db', {
    spec: { rules: ['gitops-string-data'], names: ['d*'], reason: 'Why', expires: dayOf(NOW), ...spec },
  }),
});

test.each([
  [{}, policy, 0],
  [{ expires: dayOf(NOW + 90 * DAY), keys: ['url'] }, policy, 0],
  [{}, {}, 1],
  [{ expires: dayOf(NOW + 91 * DAY) }, policy, 1],
  [{ expires: dayOf(NOW - DAY) }, policy, 1],
  [{ keys: ['other'] }, policy, 1],
  [{ expires: 'soon' }, policy, 2],
])('check with an exception %j under %j exits with %i', async (spec, given, status) => {
  expect((await checked(files(spec), { policy: given })).exitStatus('deny')).toBe(status);
});

test('protected-secret cannot be delegated', () => {
  expect(() => policyOf({ exceptions: { delegated: { namespaces: ['*'], rules: ['protected-secret'] } } })).toThrow(
    'protected-secret',
  );
});

test.each(['team/shop', 'team_shop'])('an entry for the app %s takes both spellings', async (entry) => {
  const allowlist = [{ rules: ['gitops-string-data'], apps: [entry], reason: 'Why' }];
  for (const app of ['team/shop', 'team_shop'])
    expect((await checked(files(), { policy: { allowlist }, source: 'argocd', app })).found).toEqual([]);
});

test('two files may hold an exception of one name, and each counts', async () => {
  const { 'z.yaml': other } = files({ names: ['other'] });
  for (const name of ['b.yaml', 'zz.yaml'])
    expect((await checked({ ...files(), [name]: other }, { policy })).exitStatus('deny')).toBe(0);
});
