import { expect, test } from 'vitest';
import { findingOf, recorded } from '../harness/reviews.ts';

const RULE = 'gitops-untraced-value';
const reading = (answer) => ({
  lookups: { decryption: async (...name) => (name.join('/') === 'flux-system/apps' ? answer : 'wrong') },
});

test.each([
  ['absent', 'the Kustomization has no spec.decryption and substitutes from no Secret'],
  ['unreadable', 'the Kustomization could not be read, so it is not known to decrypt'],
])('says what it could not see when decryption is %s', async (answer, words) => {
  expect((await findingOf(RULE, recorded('flux-data'), reading(answer))).cause).toBe(
    `Flux Kustomization "flux-system/apps" writes key "password". Flux erases every trace of stringData, and ${words}.`,
  );
});

test.each([undefined, { 'kustomize.toolkit.fluxcd.io/name': '../x' }])(
  'fires when the labels are %j',
  async (labels) => {
    const review = recorded('flux-data', ({ object }) => (object.metadata.labels = labels));
    expect((await findingOf(RULE, review, reading('configured'))).cause).toContain('name no Kustomization');
  },
);

test('is quiet for a Kustomization that decrypts, and for other sources', async () => {
  expect(await findingOf(RULE, recorded('flux-data'), reading('configured'))).toBeUndefined();
  expect(await findingOf(RULE, recorded('argocd-data'))).toBeUndefined();
});
