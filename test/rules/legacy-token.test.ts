import { expect, test } from 'vitest';
import { secret, token } from '../harness/manifests.ts';
import { findingOf } from '../harness/reviews.ts';

const blank = token('ci', 'robot', 'robot');
const filled = token('ci', 'robot', 'robot', { data: { token: 'x' } });

test.each([
  ['creating one', { object: blank }, true],
  ['restoring one', { object: filled }, true],
  ['clearing the token', { old: filled, object: blank }, true],
  ['naming another account', { old: blank, object: token('ci', 'robot', 'admin') }, true],
  ['filling it in', { old: blank, object: filled }, false],
  [
    'labelling it',
    { old: filled, object: token('ci', 'robot', 'robot', { data: { token: 'x' }, labels: { a: 'b' } }) },
    false,
  ],
  ['deleting it', { old: filled }, false],
  ['an opaque Secret with a token key', { object: secret('ci', 'robot', { data: { token: 'x' } }) }, false],
])('%s', async (_, write, fires) => {
  expect((await findingOf('legacy-token', write))?.action).toBe(fires ? 'deny' : undefined);
});
