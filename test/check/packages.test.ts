import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { expect, test } from 'vitest';
import { checked } from '../harness/check.ts';
import { CANARY, leaksIn } from '../harness/manifests.ts';
import { scratch } from '../harness/processes.ts';
import { manifest, repository } from '../harness/repository.ts';
import { secretgate } from '../harness/secretgate.ts';

const PACKAGE = 'charts/db-1.0.0.tgz';
const VALUES = `port: 1\npassword: ${CANARY}\n`;

async function archive(files) {
  const tar = pack();
  for (const [name, content] of Object.entries(files)) tar.entry({ name }, content);
  tar.finalize();
  return gzipSync(await buffer(tar));
}
const packed = (files) => archive({ 'db/Chart.yaml': 'name: db\n', ...files });

test('the files of a packaged chart give the findings that they give in a folder', async () => {
  const files = {
    'db/Chart.yaml': 'name: db\n',
    'db/values.yaml': VALUES,
    'db/charts/cache/Chart.yaml': 'name: cache\n',
    'db/charts/cache/templates/secret.yaml': manifest('"{{ .Release.Name }}"', { token: CANARY }),
    'db/templates/file.yaml': 'kind: Secret\ndata:\n  password: {{ .Files.Get "word.csv" | b64enc }}\n',
    'db/word.csv': CANARY,
    'db/README.md': VALUES,
  };
  const { found } = await checked(files);
  const report = await checked({ [PACKAGE]: await archive(files) });
  expect(found).toHaveLength(3);
  expect(report.found.toSorted()).toEqual(found.map((one) => `${PACKAGE}/${one}`).sort());
  expect(report).toMatchObject({ skipped: [PACKAGE], failed: [] });
  expect(leaksIn(JSON.stringify(report))).toEqual([]);
});

test('a clean package passes, alone too, and a broken file in it is only listed', async () => {
  const report = await checked({
    [PACKAGE]: await packed({ 'db/crds/a.yaml': 'apiVersion: v1\nkind: Secret\n\t: [' }),
  });
  expect(report.skipped).toEqual([expect.stringContaining(`${PACKAGE}/db/crds/a.yaml`)]);
  expect(report.exitStatus('warn')).toBe(0);
});

test('a name inside it cannot lead out to an exempt path', async () => {
  const policy = { allowlist: [{ rules: ['plaintext-outside-secret'], paths: ['docs'], reason: 'Examples' }] };
  const tgz = await packed({ '../../docs/values.yaml': VALUES });
  expect((await checked({ [PACKAGE]: tgz }, { policy })).found).toHaveLength(1);
  expect((await checked({ 'docs/db-1.0.0.tgz': tgz }, { policy })).found).toEqual([]);
});

test.each([
  ['is cut off', async () => (await packed({ 'db/values.yaml': VALUES })).subarray(0, 60), 'no whole tar file'],
  ['is no tar file', () => gzipSync(VALUES.repeat(99)), 'no whole tar file'],
  ['is too large', () => gzipSync(Buffer.alloc(101 * 1024 * 1024)), 'the limit of 100 MiB'],
  ['holds another', async () => packed({ 'db/charts/a.tgz': await packed({}) }), 'inside an archive'],
])('a package that %s is listed as not checked', async (_, make, cause) => {
  const { notChecked } = await checked({ [PACKAGE]: await make() });
  expect(notChecked).toMatchObject([{ message: expect.stringContaining(cause) }]);
});

test.each(['shop.tgz', 'shop-1.0.tgz', 'manifests.tar.gz'])(
  '%s is opened, with or without a chart in it',
  async (name) => {
    const report = await checked({ [name]: await archive({ 'db.yaml': manifest('db', { password: CANARY }) }) });
    expect(report.found).toEqual([`${name}/db.yaml:6 gitops-string-data`]);
  },
);

test('an archive that cannot be opened gives no clean exit alone, and a path inside one is refused in words', async () => {
  expect((await checked({ [PACKAGE]: 'version https://git-lfs.example.com/spec/v1' })).exitStatus('warn')).toBe(2);
  const cwd = scratch({ [PACKAGE]: await packed({ 'db/values.yaml': VALUES }) });
  const { status, output } = await secretgate(['check', `${PACKAGE}/db/values.yaml`], { cwd });
  expect([status, output]).toEqual([2, expect.stringContaining('not a folder')]);
  expect(output).not.toContain('bug');
});

test('--since knows a credential again in the next version of a package, and finds one that was packed and removed', async () => {
  const { cwd, commit, check } = await repository();
  const base = await commit({ [PACKAGE]: await packed({ 'db/values.yaml': VALUES }) });
  const next = 'charts/db-1.0.1.tgz';
  await commit({ [PACKAGE]: null, [next]: await packed({ 'db/values.yaml': `size: 2\n${VALUES}` }) });
  expect((await check('--since', base)).findings).toEqual([]);

  const leak = await commit({ [next]: await packed({ 'db/values.yaml': `${VALUES}token: ${CANARY}2\n` }) });
  await commit({ [next]: await packed({ 'db/values.yaml': VALUES, 'db/secret.yaml': manifest('db', { a: CANARY }) }) });
  expect((await check('--since', base)).findings).toMatchObject([
    { file: `${next}/db/secret.yaml` },
    { file: `${next}/db/values.yaml`, line: 3, commit: leak, present: false },
  ]);

  const { output } = await secretgate(['fix', '.', '--to=external-secret', '--store=SecretStore/vault'], { cwd });
  expect([output, leaksIn(output)]).toEqual([expect.stringContaining('inside an archive'), []]);
});
