import { expect, test } from 'vitest';
import { WRITERS } from '../harness/kubectl.ts';
import { secret } from '../harness/manifests.ts';
import { findingOf } from '../harness/reviews.ts';

const written = (value, writer = WRITERS.argo) =>
  findingOf('unresolved-placeholder', { object: secret('shop', 'db', { data: { a: value } }), ...writer });

test.each([
  'ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]',
  '<path:kv/data/db#password>',
  'postgres://app:<path:kv/data/db#password>@db/shop',
  '${DB_PASSWORD}\n',
  'op://infra/db/password',
  'ref+vault://kv/db#/password',
])('fires on %j', async (value) => {
  expect((await written(value)).keys).toEqual(['a']);
});

test.each(['hunter2', 'pa${ss', '#!/bin/sh\necho "${HOME}"', '<config><path/></config>', 'https://op.example'])(
  'is quiet on %j',
  async (value) => {
    expect(await written(value)).toBeUndefined();
  },
);

test('is quiet when a person writes one', async () => {
  expect(await written('${A}', WRITERS.person)).toBeUndefined();
});
