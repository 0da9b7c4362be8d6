import { expect, test } from 'vitest';
import { EVERY_KIND } from '../../src/inventory/inventory.ts';
import { ROLE } from '../../src/kinds/role.ts';
import { SECRET, secretSchema } from '../../src/kinds/secret.ts';
import { listedSubject } from '../../src/survey/listed-object.ts';
import { Scan } from '../../src/scan/scan.ts';
import { objectOf, secret } from '../harness/manifests.ts';
import { NOW, policyOf } from '../harness/reviews.ts';

function isCalledUnused(fields, complete = true) {
  const scan = new Scan('audit', policyOf());
  const stored = secretSchema.parse(secret('shop', 'db', fields));
  scan.add(
    { type: 'write', place: 'audit', kind: SECRET, metadata: stored.metadata, actor: {}, now: NOW, secret: stored },
    [],
  );
  const role = objectOf('', 'Role', 'shop', 'operator', {
    metadata: { labels: { release: 'operator' } },
    rules: [{ apiGroups: [''], resources: ['secrets'], verbs: ['get'] }],
  });
  scan.add(listedSubject(role, ROLE, NOW), []);
  if (complete) scan.inventory.markComplete(EVERY_KIND);
  return scan.finish().findings.some(({ rule }) => rule === 'secret-unused');
}

test.each([
  [{}, true],
  [{ labels: { 'app.kubernetes.io/name': 'db', release: 'shop' } }, true],
  [{ labels: { release: 'operator' } }, false],
  [{ labels: { 'argocd.argoproj.io/secret-type': 'cluster' } }, false],
  [{ annotations: { 'helm.sh/hook': 'pre-install' } }, false],
  [{ type: 'bootstrap.kubernetes.io/token' }, false],
  [{ metadata: { name: 'alertmanager-main' } }, false],
  [{ metadata: { ownerReferences: [{ kind: 'Cluster', name: 'db' }] } }, false],
])('%j: %s', (fields, fires) => expect(isCalledUnused(fields)).toBe(fires));

test('it is quiet unless every kind was searched', () => expect(isCalledUnused({}, false)).toBe(false));
