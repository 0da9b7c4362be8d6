import { expect, test } from 'vitest';
import { storedSecretSubject } from '../../src/survey/stored-secret.ts';
import { NO_CLUSTER } from '../../src/cluster/lookups.ts';
import { Inventory } from '../../src/inventory/inventory.ts';
import { SECRET } from '../../src/kinds/secret.ts';
import { judge } from '../../src/policy/judge.ts';
import { aboutKeys, offlineRule } from '../../src/rules/rule.ts';
import { secret } from '../harness/manifests.ts';
import { NOW, policyOf } from '../harness/reviews.ts';

const subject = await storedSecretSubject(secret('shop', 'db'), policyOf(), NO_CLUSTER, NOW);
const rule = (id, fields) =>
  offlineRule({ id, defaultAction: 'deny', places: ['audit'], takes: ['write'], selectors: [], ...fields });
const flagging =
  (...keys) =>
  () =>
    aboutKeys(keys, (found) => ({ cause: found.join('+'), fix: '' }));
const said = (rules, about = subject) =>
  judge(about, policyOf(), rules).map((finding) => `${finding.rule} ${finding.cause}`);

test('a rule may return several violations, and gets only what it takes', () => {
  const twice = rule('twice', { check: () => [...flagging('a')(), ...flagging('b')()] });
  expect(said([twice, rule('roles', { takes: ['role'], check: flagging('c') })])).toEqual(['twice a', 'twice b']);
});

test.each([
  ['deny', 'weak b'],
  ['warn', 'weak a+b'],
  ['record', 'weak a+b'],
])('a rule at %s leaves of a denial that it overrides: %s, in either order', (defaultAction, rest) => {
  const weak = rule('weak', { check: flagging('a', 'b') });
  const strong = rule('strong', { defaultAction, overrides: [weak], check: flagging('a') });
  expect([said([weak, strong]), said([strong, weak])]).toEqual([
    [rest, 'strong a'],
    ['strong a', rest],
  ]);
});

test('a rule of the second pass is quiet until the kinds that it needs are complete', () => {
  const inventory = new Inventory();
  const needy = rule('needy', { takes: ['referrer'], needs: [SECRET], check: flagging('a') });
  const later = { ...subject, type: 'referrer', inventory };
  expect(said([needy], later)).toEqual([]);
  inventory.markComplete(SECRET);
  expect(said([needy], later)).toEqual(['needy a']);
});
