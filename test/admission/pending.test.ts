import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { validate } from '../../src/admission/admit.ts';
import { parseReview } from '../../src/admission/review.ts';
import { withSecondLook } from '../../src/admission/second-look.ts';
import { NOW, policyOf, recorded } from '../harness/reviews.ts';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');
const policy = policyOf('exceptions: { delegated: { namespaces: ["*"], rules: [gitops-string-data] } }');

function judged(fixture, lookups) {
  const request = parseReview(recorded(fixture));
  const context = { policy, lookups, now: NOW };
  const parts = [request.document, request.secret.data, request.secret.metadata].map((part) => new WeakRef(part));
  return { verdict: withSecondLook(validate(request, context), context), parts };
}

test.each([
  ['flux-data', 'decryption', 'gitops-untraced-value'],
  ['argocd-string-data', 'exceptions', 'gitops-string-data'],
])('while %s waits for its %s, no part of the review is held', async (fixture, lookup, rule) => {
  let answer;
  const pending = new Promise((resolve) => (answer = resolve));
  const { verdict, parts } = judged(fixture, { [lookup]: () => pending });
  await nextTurn();
  collectGarbage();
  expect(verdict).toBeInstanceOf(Promise);
  expect(parts.map((part) => part.deref())).toEqual([undefined, undefined, undefined]);
  answer(lookup === 'decryption' ? 'absent' : undefined);
  expect((await verdict).findings).toMatchObject([{ rule, action: 'deny' }]);
});
