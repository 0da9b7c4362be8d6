import { expect, test } from 'vitest';
import { CANARY, secret, workload } from '../harness/manifests.ts';
import { scratch } from '../harness/processes.ts';
import { secretgate } from '../harness/secretgate.ts';

const charts = Array.from({ length: 12 }, (_, index) => [
  [`chart-${index}/Chart.yaml`, 'name: a'],
  [`chart-${index}/templates/a.yaml`, 'a: {{ .Values.a }}'],
]);
const cwd = scratch({
  ...Object.fromEntries(charts.flat()),
  'db.yaml': secret('shop', 'db', { immutable: true }),
  'web.yaml': workload('Pod', { containers: [{ name: 'a', envFrom: [{ secretRef: { name: 'db' } }] }] }),
});

test('records and charts that were not rendered are counted, and --all lists them', async () => {
  const [folded, all] = [await secretgate(['check'], { cwd }), await secretgate(['check', '--all'], { cwd })];
  expect(folded.stdout).toMatch(/--all\n +1 +recorded by secret-env\n +12 +not checked: charts/);
  for (const detail of ['web.yaml', 'chart-11'])
    expect([folded.stdout.includes(detail), all.stdout.includes(detail)]).toEqual([false, true]);
});

test('a record that fails the command is never folded away', async () => {
  expect(await secretgate(['check', '--fail-on=record'], { cwd })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('web.yaml'),
  });
});

test('--fail-on-not-checked fails on what is not checked, and only then', async () => {
  const statusOf = async (...args) => (await secretgate(['check', ...args], { cwd })).status;
  expect(await statusOf()).toBe(0);
  expect(await statusOf('--fail-on-not-checked')).toBe(2);
  expect(await statusOf('--fail-on-not-checked', 'db.yaml')).toBe(0);
});

test('a name that is withheld comes with the reason and its line', async () => {
  const input = `apiVersion: v1\nkind: Secret\nmetadata: { name: a }\nstringData:\n  password=${CANARY}: x\n`;
  expect((await secretgate(['check', '-'], { input })).stdout).toContain(
    'A name is withheld if it may be a value: see line 5.',
  );
});
