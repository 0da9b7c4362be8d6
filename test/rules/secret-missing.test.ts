import { expect, test } from 'vitest';
import { checked } from '../harness/check.ts';
import { secret, workload } from '../harness/manifests.ts';

const db = (more) => secret('shop', 'db', { data: { user: 'x' }, ...more });
const reading = (kind, ref) =>
  workload(kind, { containers: [{ env: [{ valueFrom: { secretKeyRef: { name: 'db', key: 'usr', ...ref } } }] }] });
const generator = {
  resources: ['db.yaml', 'web.yaml'],
  secretGenerator: [{ name: 'db', behavior: 'merge', literals: ['usr=x'] }],
};

test.each([
  ['a misspelt key', true, { 'db.yaml': db(), 'web.yaml': reading('Deployment') }],
  ['one in a CronJob', true, { 'db.yaml': db(), 'web.yaml': reading('CronJob') }],
  ['an optional key', false, { 'db.yaml': db(), 'web.yaml': reading('Deployment', { optional: true }) }],
  ['a key that exists', false, { 'db.yaml': db(), 'web.yaml': reading('Deployment', { key: 'user' }) }],
  ['a Secret from elsewhere', false, { 'web.yaml': reading('Deployment') }],
  ['an empty Secret', false, { 'db.yaml': db({ data: undefined }), 'web.yaml': reading('Deployment') }],
  [
    'a key from a patch',
    false,
    { 'db.yaml': db(), 'more.yaml': db({ data: { usr: 'x' } }), 'web.yaml': reading('Deployment') },
  ],
  [
    'a key from a generator',
    false,
    { 'db.yaml': db(), 'kustomization.yaml': generator, 'web.yaml': reading('Deployment') },
  ],
])('%s: %s', async (_, fires, files) => {
  expect((await checked(files)).findings.some(({ rule }) => rule === 'secret-missing')).toBe(fires);
});
