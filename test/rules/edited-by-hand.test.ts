import { expect, test } from 'vitest';
import { audited, daysAgo, ESO, externalSecret, storedSecret, wrote } from '../harness/audit.ts';
import { CANARY, objectOf } from '../harness/manifests.ts';

const data = { password: CANARY, other: 'x' };
const synced = wrote(ESO, 5, ['password']);
const merging = { target: { creationPolicy: 'Merge' } };

test.each([
  ['an edit', [wrote(ESO, 5, ['other']), wrote('kubectl-edit', 1, ['password'])], {}, ['password']],
  ['an edit of the only key', [wrote('kubectl-patch', 1, ['password'])], {}, ['password']],
  ['an added key', [synced, wrote('some-client', 1, ['other'])], {}, ['other']],
  ['stringData applied over it', [synced, wrote('kubectl', 1, ['password'], 'stringData')], {}, ['password']],
  ['an edit of a merged key', [wrote('kubectl-edit', 1, ['password'])], merging, ['password']],
  ['stringData that the tool has since overwritten', [synced, wrote('kubectl', 9, ['password'], 'stringData')], {}, []],
  ['a value from before the hand-over', [wrote('kubectl-create', 300, ['password'])], {}, []],
  ['a key beside the merged ones', [synced, wrote('helm', 1, ['other'])], merging, []],
  ['an edit of the only key in a dashboard', [wrote('headlamp', 1, ['password'])], {}, ['password']],
  ['a new label', [synced, { manager: 'kubectl-label', time: daysAgo(1), fieldsV1: { 'f:metadata': {} } }], {}, []],
])('%s', async (_, writers, spec, keys) => {
  const result = await audited({}, storedSecret({ writers, data }), externalSecret(spec));
  expect(result.of('edited-by-hand').flatMap((finding) => finding.keys)).toEqual(keys);
});

test('it is quiet about a Secret that no tool makes', async () => {
  const writers = [wrote('helm', 5, ['other']), wrote('kubectl-edit', 1, ['password'])];
  expect((await audited({}, storedSecret({ writers, data }))).of('edited-by-hand')).toEqual([]);
});

test('it is quiet about what may be the tool under another name', async () => {
  const vault = objectOf('secrets.hashicorp.com/v1beta1', 'VaultStaticSecret', 'shop', 'db', {
    spec: { destination: { name: 'db' } },
  });
  expect(
    (await audited({}, storedSecret({ writers: [wrote('own-build', 1, ['password'])] }), vault)).of('edited-by-hand'),
  ).toEqual([]);
});
