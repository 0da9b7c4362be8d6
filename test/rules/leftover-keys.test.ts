import { expect, test } from 'vitest';
import { storedFinding } from '../harness/audit.ts';
import { recorded } from '../harness/reviews.ts';

function withExtraKey(fixture, owner) {
  const { object } = recorded(fixture).request;
  object.data.old = 'eA==';
  const { managedFields } = object.metadata;
  if (owner === 'applier') managedFields[0].fieldsV1['f:data']['f:old'] = {};
  if (owner === 'other')
    managedFields.push({ manager: 'server', operation: 'Update', fieldsV1: { 'f:data': { 'f:old': {} } } });
  return object;
}

test.each([
  ['argocd-string-data', 'applier', ['old']],
  ['helm-controller-string-data', 'nobody', ['old']],
  ['argocd-string-data', 'other', undefined],
  ['helm-controller-string-data', 'other', undefined],
  ['person-immutable', 'applier', undefined],
])('in %s, a key of the %s gives %j', async (fixture, owner, keys) => {
  expect((await storedFinding('leftover-keys', withExtraKey(fixture, owner)))?.keys).toEqual(keys);
});
