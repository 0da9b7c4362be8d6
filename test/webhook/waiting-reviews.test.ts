import { expect, test } from 'vitest';
import { WaitingReviews } from '../../src/webhook/waiting-reviews.ts';

test.each([
  ['reviews', 0, 500],
  ['patches', 1024 * 1024, 5],
])('a namespace whose %s fill its part is refused until one leaves, and another is not', (_, patchLength, fitting) => {
  const waiting = new WaitingReviews();
  const [leave] = Array.from({ length: fitting }, () => waiting.enter('flood', patchLength));
  expect(() => waiting.enter('flood', patchLength)).toThrow('too many reviews');
  expect(() => waiting.enter('shop', patchLength)).not.toThrow();
  leave();
  expect(() => waiting.enter('flood', patchLength)).not.toThrow();
});
