import { expect, test } from 'vitest';
import { SECRET, secretSchema } from '../../src/kinds/secret.ts';
import { Scan } from '../../src/scan/scan.ts';
import { CopyComparison } from '../../src/survey/copy-comparison.ts';
import { CANARY, leaksIn, secret } from '../harness/manifests.ts';
import { NOW, policyOf } from '../harness/reviews.ts';

const reflector = (marks) =>
  Object.fromEntries(Object.entries(marks).map(([name, text]) => [`reflector.v1.k8s.emberstack.com/${name}`, text]));
const ALLOWED = { 'reflection-allowed': 'true' };

function findingsOf(marksOfSource, data) {
  const [scan, comparison] = [new Scan('audit', policyOf()), new CopyComparison()];
  for (const manifest of [
    secret('shop', 'copy', { data, annotations: reflector({ reflects: 'base/db' }) }),
    secret('base', 'db', { data: { password: CANARY }, annotations: reflector(marksOfSource) }),
  ]) {
    const stored = secretSchema.parse(manifest);
    scan.add(
      { type: 'write', place: 'audit', kind: SECRET, metadata: stored.metadata, actor: {}, now: NOW, secret: stored },
      [],
    );
    comparison.add(stored);
  }
  comparison.finish(scan.inventory);
  const { findings } = scan.finish();
  expect(leaksIn(JSON.stringify(findings))).toEqual([]);
  return findings;
}

test('it fires on a copy that differs, and not on one that only has more', () => {
  expect(findingsOf(ALLOWED, { password: 'old' })).toMatchObject([
    {
      rule: 'stale-copy',
      action: 'warn',
      name: 'copy',
      cause: 'it differs from its source, base/db, in key "password".',
    },
  ]);
  expect(findingsOf(ALLOWED, { password: CANARY, more: 'x' })).toEqual([]);
});

test.each([
  [{}],
  [{ ...ALLOWED, 'reflection-allowed-namespaces': 'sho' }],
  [{ ...ALLOWED, 'reflection-allowed-namespaces-selector': 'team=a' }],
])('a guess at a source with %j learns nothing', (marks) => {
  expect([findingsOf(marks, { password: 'guess' }), findingsOf(marks, { password: CANARY })]).toEqual([[], []]);
});
