import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { listedSubject } from '../../src/survey/listed-object.ts';
import { Inventory } from '../../src/inventory/inventory.ts';
import { DEPLOYMENT } from '../../src/kinds/deployment.ts';
import { secretSchema } from '../../src/kinds/secret.ts';
import { CANARY, leaksIn, secret, workload } from '../harness/manifests.ts';
import { NOW } from '../harness/reviews.ts';

test('it keeps names, and no value from any field', async () => {
  const inventory = new Inventory();
  const metadata = { annotations: { note: CANARY }, labels: { note: CANARY } };
  inventory.noteSecret(secretSchema.parse(secret('shop', 'db', { stringData: { password: CANARY }, ...metadata })));
  const container = { env: [{ name: 'A', value: CANARY }], args: [CANARY], envFrom: [{ secretRef: { name: 'db' } }] };
  const subject = listedSubject(workload('Deployment', { containers: [container] }, metadata), DEPLOYMENT, NOW);
  const kept = [
    inventory.secret({ namespace: 'shop', name: 'db' }),
    inventory.noteReferrer(DEPLOYMENT, subject.metadata, subject),
  ];
  expect(kept).toMatchObject([{ keys: ['password'] }, { references: [{ name: 'db', how: 'env' }] }]);
  expect(leaksIn(inspect(kept, { depth: null }))).toEqual([]);
});
