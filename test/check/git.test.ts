import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CANARY, leaksIn } from '../harness/manifests.ts';
import { must, run, scratch } from '../harness/processes.ts';
import { findingOf, recorded } from '../harness/reviews.ts';
import { secretgate } from '../harness/secretgate.ts';

const manifest = (name, values) =>
  `apiVersion: v1\nkind: Secret\nmetadata:\n  name: ${name}\nstringData:\n${Object.entries(values)
    .map(([key, value]) => `  ${key}: ${value}\n`)
    .join('')}`;
const IDENTITY = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];

async function repository() {
  const cwd = scratch();
  const git = async (...args) => (await must(run('git', [...IDENTITY, ...args], { cwd }))).stdout.trim();
  await git('init', '-b', 'main');
  function write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      if (content === null) rmSync(join(cwd, name));
      else writeFileSync(join(cwd, name), typeof content === 'string' ? content : JSON.stringify(content));
    }
  }
  return {
    cwd,
    git,
    write,
    async commit(files) {
      write(files);
      await git('add', '--all', '--force');
      await git('commit', '-m', 'Change');
      return git('rev-parse', 'HEAD');
    },
    async check(...flags) {
      const result = await secretgate(['check', '--format=json', ...flags], { cwd });
      expect(leaksIn(result.output)).toEqual([]);
      const report = result.stdout && JSON.parse(result.stdout);
      return { ...result, ...report, found: report.findings?.map(({ file, keys }) => `${file} ${keys}`) };
    },
  };
}

test('what Git tracks is read even if a .gitignore covers it, and the rest is not', async () => {
  const { commit, write, check } = await repository();
  const generator = { secretGenerator: [{ name: 'a', envs: ['in.env', 'out.env'] }] };
  await commit({
    '.gitignore': 'private/\n*.env\n',
    'private/in.yaml': manifest('a', { a: 'x' }),
    'kustomization.yaml': generator,
    'in.env': 'TOKEN=x',
  });
  write({ 'private/out.yaml': manifest('b', { b: 'x' }), 'out.env': 'PASSWORD=x' });
  expect((await check()).found).toEqual(['private/in.yaml a', 'in.env TOKEN']);
});

test('a git that dies while it is being asked for files gives no clean exit', async () => {
  const { cwd, commit } = await repository();
  // More than a pipe holds, so that the writing fails.
  await commit(Object.fromEntries(Array.from({ length: 8000 }, (_, index) => [`a/${index}.yaml`, 'a: b'])));
  const git = (await must(run('sh', ['-c', 'command -v git']))).stdout.trim();
  const bin = scratch({
    git: `#!/bin/sh\ncase "$*" in *--buffer*) exec <&-; sleep 1; exit 1;; esac\nexec '${git}' "$@"\n`,
  });
  chmodSync(join(bin, 'git'), 0o755);
  expect(await secretgate(['check', '--history'], { cwd, env: { PATH: `${bin}:${process.env.PATH}` } })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('git ended before'),
  });
});

describe('--since', () => {
  const old = { 'a.yaml': manifest('db', { user: 'app', password: CANARY }), 'broken.yaml': 'kind: Secret\na: "' };

  test.each([
    ['nothing', {}, []],
    ['a moved line', { 'a.yaml': `# Moved\n${manifest('db', { password: CANARY, user: 'app' })}` }, []],
    [
      'a moved file and a renamed Secret',
      { 'a.yaml': null, 'apps/b.yaml': manifest('database', { user: 'app', password: CANARY }) },
      [],
    ],
    ['a changed value', { 'a.yaml': manifest('db', { user: 'app', password: 'other' }) }, ['a.yaml password']],
    ['a copy in a new Secret', { 'b.yaml': manifest('copy', { password: CANARY }) }, ['b.yaml password']],
  ])('after %s', async (_, change, found) => {
    const { commit, write, check } = await repository();
    const base = await commit(old);
    write(change);
    expect(await check('--since', base)).toMatchObject({ found, status: found.length, errors: [] });
  });

  test('reports a value that was removed again, in an env file too, and no hash of it', async () => {
    const { commit, check } = await repository();
    const base = await commit({
      'kustomization.yaml': { secretGenerator: [{ name: 'a', envs: ['a.env'] }] },
      'a.env': 'A=b\n',
    });
    const slip = await commit({ 'a.yaml': manifest('db', { password: CANARY }), 'a.env': 'TOKEN=abc\n' });
    await commit({ 'a.yaml': null, 'a.env': 'A=b\n' });
    const { findings, stdout, status } = await check('--since', base);
    expect([status, findings]).toMatchObject([
      1,
      ['a.yaml', 'a.env'].map((file) => ({ file, commit: slip, present: false })),
    ]);
    for (const form of ['hex', 'base64'])
      expect(stdout).not.toContain(createHash('sha256').update(CANARY).digest(form).slice(0, 12));
  });

  test('a revision that has moved on does not make old findings new', async () => {
    const { commit, check, git } = await repository();
    await commit(old);
    await git('branch', 'feature');
    await commit({ 'a.yaml': null });
    await git('checkout', 'feature');
    expect((await check('--since', 'main')).found).toEqual([]);
  });

  test('an unknown revision, a shallow clone and no repository each get their own error', async () => {
    const { commit, check, cwd } = await repository();
    await commit(old);
    expect(await check('--since=--all')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Git knows no revision "--all"'),
    });
    const clone = scratch();
    await must(run('git', ['clone', '--depth=1', `file://${cwd}`, clone]));
    expect((await secretgate(['check', '--history'], { cwd: clone })).stderr).toContain('shallow clone');
    expect((await secretgate(['check', '--history'], { cwd: scratch() })).stderr).toContain('one Git repository');
  });
});

test('--history reports each credential once, with its first commit and whether it is still there', async () => {
  const { commit, check, git, write } = await repository();
  const first = await commit({ 'a.yaml': manifest('db', { user: 'app', password: CANARY, token: 'gone-1' }) });
  await commit({
    'a.yaml': null,
    'b.yaml': manifest('db', { password: CANARY }),
    'c.yaml': manifest('copy', { pass: CANARY }),
  });
  await git('checkout', '-b', 'side');
  const side = await commit({ 'side.yaml': manifest('side', { 'api-key': 'side-1' }) });
  await git('checkout', 'main');
  write({ 'new.yaml': manifest('new', { pin: '1234' }) });
  expect((await check('--history')).findings.map(({ keys, commit: id, present }) => [keys[0], id, present])).toEqual([
    ['password', first, true],
    ['pin', undefined, true],
    ['token', first, false],
    ['api-key', side, false],
  ]);
});

test('the nearest .secretgate.yaml is used and named, and its paths are relative to it', async () => {
  const { commit, cwd, check } = await repository();
  const allowlist = [{ rules: ['gitops-string-data'], paths: ['examples'], reason: 'Examples' }];
  const file = manifest('a', { url: 'x' });
  await commit({
    '.secretgate.yaml': { mode: 'warn' },
    'team/.secretgate.yaml': { allowlist },
    'team/examples/a.yaml': file,
    'team/examples-2/a.yaml': file,
  });
  expect(await check('team')).toMatchObject({
    status: 1,
    found: ['team/examples-2/a.yaml url'],
    notes: ['Using the policy team/.secretgate.yaml.'],
  });
  expect((await secretgate(['check'], { cwd: join(cwd, 'team/examples') })).stdout).toMatch(
    /Using the policy ..\/.secretgate.yaml.\n.*1 allowlisted/,
  );
  expect((await check()).status).toBe(0);
  expect(
    (
      await findingOf('gitops-string-data', recorded('argocd-string-data'), {
        policy: { allowlist: [{ ...allowlist[0], paths: ['*'] }] },
      })
    ).action,
  ).toBe('deny');
});

test('--since reports a Role that became a ClusterRole', async () => {
  const { commit, check } = await repository();
  const rules = [{ apiGroups: [''], resources: ['secrets'], verbs: ['get'] }];
  const role = (kind) => ({
    'a.yaml': { apiVersion: 'rbac.authorization.k8s.io/v1', kind, metadata: { name: 'a' }, rules },
  });
  await commit(role('Role'));
  await commit(role('ClusterRole'));
  expect((await check('--since=HEAD~1', '--fail-on=warn')).status).toBe(1);
});
