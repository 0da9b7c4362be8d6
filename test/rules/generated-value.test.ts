// test/cluster/real-tools.test.ts has it with the real helm.
import { expect, test } from 'vitest';
import { SECRET } from '../../src/kinds/secret.ts';
import { judge } from '../../src/policy/judge.ts';
import { NOW, policyOf } from '../harness/reviews.ts';

const findingsFor = (differing) =>
  judge(
    {
      type: 'rendered-twice',
      place: 'check',
      kind: SECRET,
      metadata: { namespace: 'shop', name: 'db' },
      actor: {},
      now: NOW,
      differing,
    },
    policyOf(),
  );

test('names the keys that differ, and is quiet if none does', () => {
  expect([findingsFor(['password']), findingsFor([])]).toMatchObject([
    [{ rule: 'generated-value', action: 'warn', keys: ['password'] }],
    [],
  ]);
});
