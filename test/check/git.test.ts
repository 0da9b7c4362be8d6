import { createHash, generateKeyPairSync } from 'node:crypto';
import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CANARY, token } from '../harness/manifests.ts';
import { must, run, scratch } from '../harness/processes.ts';
import { manifest, repository } from '../harness/repository.ts';
import { findingOf, recorded } from '../harness/reviews.ts';
import { BINARY, secretgate } from '../harness/secretgate.ts';

test('a path may be a pipe', async () => {
  const cwd = scratch({ 'a.yaml': manifest('db', { password: CANARY }) });
  const script = 'cat a.yaml | "$0" "$1" check /dev/stdin';
  const { status, stdout } = await run('sh', ['-c', script, process.execPath, BINARY], { cwd });
  expect([status, stdout]).toEqual([1, expect.stringContaining('gitops-string-data')]);
});

test('without .git, what a .gitignore covers is listed, unless it is excluded', async () => {
  const files = { '.gitignore': '*secret*\nout/\n', 'secret.yaml': 'a: b', 'out/a.yaml': 'a: b', 'secret.md': '' };
  const listed = async (cwd, ...flags) =>
    JSON.parse((await secretgate(['check', '--format=json', ...flags], { cwd })).stdout).notChecked;
  expect(await listed(scratch(files))).toMatchObject([
    { file: 'out', reason: 'ignored' },
    { file: 'secret.yaml', reason: 'ignored' },
  ]);
  expect(await listed(scratch(files), '--exclude=out')).toMatchObject([{ file: 'secret.yaml' }]);
  expect(await listed(scratch({ ...files, '.git/HEAD': '' }))).toEqual([]);
});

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

  test('reports a value in a broken file, and lists a source that is not read, though both were removed again', async () => {
    const { commit, check } = await repository();
    const base = await commit(old);
    await commit({ 'b.yaml': `${manifest('new', { token: 'Ot-ter-41' })} type: Opaque\n`, 'c.cue': 'a: 1' });
    await commit({ 'b.yaml': null, 'c.cue': null, 'd.p12': '0\0\0' });
    await commit({ 'd.p12': null });
    expect(await check('--since', base)).toMatchObject({
      status: 1,
      found: ['b.yaml token'],
      notChecked: [{ file: 'b.yaml' }, { file: 'c.cue' }, { file: 'd.p12' }],
    });
  });

  test('a revision that has moved on does not make old findings new', async () => {
    const { commit, check, git } = await repository();
    await commit(old);
    await git('branch', 'feature');
    await commit({ 'a.yaml': null });
    await git('checkout', 'feature');
    expect((await check('--since', 'main')).found).toEqual([]);
  });

  test('a password that is appended below an old one is new, and is named', async () => {
    const { commit, write, check } = await repository();
    const file = (...lines) => ({ 'a.yaml': manifest('db', { 'app.ini': JSON.stringify(lines.join('\n')) }) });
    await commit(file('db_password = Old-pw-41'));
    write(file('db_password = Old-pw-41', `smtp_password = ${CANARY}`));
    expect((await check('--since=HEAD')).findings).toMatchObject([{ settings: ['smtp_password'] }]);
  });

  test('a Secret that moves to where it is judged more severely is new', async () => {
    const { commit, write, check } = await repository();
    const inNamespace = (namespace) => ({ 'a.yaml': manifest(`db\n  namespace: ${namespace}`, { password: CANARY }) });
    const policy = { namespaceModes: [{ namespaces: ['sandbox'], mode: 'warn' }] };
    await commit({ '.secretgate.yaml': policy, ...inNamespace('sandbox') });
    write(inNamespace('prod'));
    expect(await check('--since=HEAD')).toMatchObject({ status: 1, found: ['a.yaml password'] });
  });

  test('a path that is a symbolic link is followed into history', async () => {
    const { commit, check, cwd } = await repository();
    symlinkSync('apps', join(cwd, 'live'));
    const base = await commit({ 'apps/ns.yaml': 'apiVersion: v1\nkind: Namespace\nmetadata: { name: a }\n' });
    await commit({ 'apps/a.yaml': manifest('db', { password: CANARY }) });
    await commit({ 'apps/a.yaml': null });
    expect((await check('live', '--since', base)).findings).toMatchObject([{ keys: ['password'], present: false }]);
  });

  test('names an overlay whose base is outside the paths only if it has changed, and not if the base is excluded', async () => {
    const { commit, check, write } = await repository();
    const base = { 'base/a.yaml': manifest('a', {}), 'base/kustomization.yaml': { resources: ['a.yaml'] } };
    await commit({ ...base, 'prod/kustomization.yaml': { resources: ['../base'] } });
    expect((await check('prod', '--since=HEAD')).notChecked).toEqual([]);
    write({ 'prod/kustomization.yaml': { resources: ['../base'], namespace: 'shop' } });
    expect((await check('prod', '--since=HEAD')).notChecked).toMatchObject([{ reason: 'outside' }]);
    expect((await check('--exclude=base')).notChecked).toEqual([]);
  });

  describe.each([
    ['', {}],
    [' under a requirement', { requirements: [{ namespaces: ['shop'], origins: ['external-secret'] }] }],
  ])('an overlay whose base is outside the paths%s', (_, policy) => {
    const LEAK = manifest('a', { password: CANARY });
    const FILES = {
      '.secretgate.yaml': policy,
      'prod/kustomization.yaml': { resources: ['../base', '../shared.yaml'] },
      'base/kustomization.yaml': {
        resources: ['https://example.com/a.yaml', 'a.yaml', '../core', 'later.yaml'],
        configMapGenerator: [{ name: 'a', envs: ['a.env'] }],
        helmCharts: [{ name: 'a', valuesFile: 'values.yaml' }],
      },
      'core/kustomization.yaml': { resources: ['../base', 'a.yaml'] },
      ...Object.fromEntries(['base/a.yaml', 'core/a.yaml', 'shared.yaml'].map((file) => [file, manifest('a', {})])),
      'base/a.env': 'PORT=80\n',
      'base/values.yaml': 'port: 80\n',
    };
    const listed = async (check, ...args) =>
      (await check('prod', ...args)).notChecked.filter(({ file }) => file === 'prod/kustomization.yaml');

    test.each([
      ['a manifest', { 'base/a.yaml': LEAK }],
      ['one that Git does not track yet', { 'base/later.yaml': LEAK }],
      ["one of the base's base", { 'core/a.yaml': LEAK }],
      ['a manifest that the overlay itself names', { 'shared.yaml': LEAK }],
      ['an env file', { 'base/a.env': `PASSWORD=${CANARY}\n` }],
      ['Helm values', { 'base/values.yaml': `password: ${CANARY}\n` }],
      ['a kustomization', { 'core/kustomization.yaml': { secretGenerator: [{ name: 'a', literals: ['a=b'] }] } }],
    ])('is listed if %s has changed there', async (_name, change) => {
      const { commit, check, write } = await repository();
      await commit(FILES);
      write(change);
      expect(await listed(check, '--since=HEAD')).toHaveLength(1);
    });

    test('is listed if a change there was committed and undone', async () => {
      const { commit, check } = await repository();
      const base = await commit(FILES);
      await commit({ 'core/a.yaml': LEAK });
      await commit(FILES);
      expect(await listed(check, '--since', base)).toHaveLength(1);
    });

    test('is not listed for a change to Markdown, or to a file that is empty, excluded or within the paths', async () => {
      const { commit, check, write } = await repository();
      await commit(FILES);
      write({ 'base/README.md': 'A base', 'core/a.yaml': LEAK, 'prod/logo.png': 'a', 'out.sarif': '' });
      expect(await listed(check, '--since=HEAD', '--exclude=core')).toEqual([]);
    });
  });

  const applier = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: 'a', namespace: 'ops' }, spec });
  const flux = (path) => applier('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', { path });

  test.each([
    ['Flux', { 'prod/a.yaml': flux('./apps') }, 'apps/db/a.yaml'],
    [
      'Flux, by way of another Kustomization,',
      { 'prod/a.yaml': flux('./apps'), 'apps/a.yaml': flux('./db') },
      'db/a.yaml',
    ],
    [
      'Argo CD',
      { 'prod/a.yaml': applier('argoproj.io/v1alpha1', 'Application', { source: { path: 'apps' } }) },
      'apps/a.yaml',
    ],
    [
      'a local chart',
      { 'prod/kustomization.yaml': { helmGlobals: { chartHome: '../charts' }, helmCharts: [{ name: 'db' }] } },
      'charts/db/templates/a.yaml',
    ],
    [
      'a local chart, under a requirement,',
      {
        'prod/kustomization.yaml': { helmGlobals: { chartHome: '../charts' }, helmCharts: [{ name: 'db' }] },
        '.secretgate.yaml': { requirements: [{ namespaces: ['shop'], origins: ['external-secret'] }] },
      },
      'charts/db/templates/a.yaml',
    ],
    [
      'a HelmRelease',
      {
        'prod/a.yaml': applier('helm.toolkit.fluxcd.io/v2', 'HelmRelease', {
          chart: { spec: { chart: './charts/db', sourceRef: { kind: 'GitRepository', name: 'flux-system' } } },
        }),
      },
      'charts/db/templates/a.yaml',
    ],
    [
      'a chart',
      {
        'prod/Chart.yaml': 'name: a\ndependencies: [{name: db, repository: file://../charts/db}]\n',
      },
      'charts/db/templates/a.yaml',
    ],
    [
      'a helmfile',
      { 'prod/helmfile.yaml': 'releases:\n  - name: db\n    chart: ../charts/db\n' },
      'charts/db/templates/a.yaml',
    ],
    ['a plugin', { 'prod/kustomization.yaml': { generators: ['../apps/a.yaml'] } }, 'apps/a.yaml'],
  ])('what %s takes in from outside the paths is listed, and again when it changes', async (_, files, outside) => {
    const { commit, check, write } = await repository();
    await commit({ ...files, [outside]: manifest('db', {}) });
    const listed = [{ file: Object.keys(files)[0], reason: 'outside' }];
    expect((await check('prod')).notChecked).toMatchObject(listed);
    expect((await check('prod', '--since=HEAD')).notChecked).toEqual([]);
    write({ [outside]: manifest('db', { password: CANARY }) });
    expect((await check('prod', '--since=HEAD')).notChecked).toMatchObject(listed);
    expect(await check('--since=HEAD')).toMatchObject({ status: 1 });
    expect((await check()).notChecked.filter(({ reason }) => reason === 'outside')).toEqual([]);
  });

  test('names each folder that a file takes in from outside the paths', async () => {
    const { commit, check } = await repository();
    const both = ['./apps', './db'].map((path) => JSON.stringify(flux(path))).join('\n---\n');
    await commit({ 'prod/a.yaml': both, 'apps/a.yaml': manifest('a', {}), 'db/a.yaml': manifest('a', {}) });
    expect((await check('prod')).notChecked).toMatchObject([{ message: expect.stringMatching(/: apps, db$/) }]);
  });

  test('on an unchanged checkout says nothing, whatever Git does between its store and the disk', async () => {
    const [inner, { commit, check, git, cwd }] = [await repository(), await repository()];
    await inner.commit({ 'a.yaml': manifest('inner', { password: 'In-ner-41' }) });
    await git('-c', 'protocol.file.allow=always', 'submodule', 'add', inner.cwd, 'vendor');
    // Like git-crypt, this filter stores other bytes than those on disk.
    await git('config', 'filter.crypt.clean', 'base64');
    await git('config', 'filter.crypt.smudge', 'base64 -d');
    symlinkSync('db.txt', join(cwd, 'linked.yaml'));
    await commit({
      '.gitattributes': 'locked.yaml filter=crypt\n',
      'locked.yaml': manifest('locked', { password: 'Lock-ed-41' }),
      'db.txt': manifest('linked', { password: 'Link-ed-41' }),
      '.sops.yaml': 'creation_rules:\n- path_regex: marked\n',
      'marked.yaml': manifest('marked', { password: 'Mark-ed-41' }),
      'chart/Chart.yaml': 'name: a',
      'chart/templates/a.yaml': 'a: {{ .Values.a }}',
    });
    const files = new Set((await check()).findings.map(({ file }) => file));
    expect([...files].sort()).toEqual(['linked.yaml', 'locked.yaml', 'marked.yaml', 'vendor/a.yaml']);
    expect(await check('--since=HEAD', '--fail-on=record')).toMatchObject({ status: 0, found: [], notChecked: [] });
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

test('--history reads the other branches from an orphan branch, and says in how many files a credential stands', async () => {
  const { commit, check, git, cwd } = await repository();
  await commit({ 'a.yaml': manifest('a', { password: CANARY }), 'b.yaml': manifest('b', { token: CANARY }) });
  await git('switch', '--orphan', 'pages');
  expect(await check('--history')).toMatchObject({ status: 1, findings: [{ present: false, files: 2 }] });
  expect((await secretgate(['check', '--history'], { cwd })).stdout).toContain('2 files');
});

test('--history tells three private keys under one key apart', async () => {
  const { commit, check } = await repository();
  const pem = () => generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  await commit({ 'a.yaml': manifest('keys', { 'all.pem': JSON.stringify(pem() + pem() + pem()) }) });
  expect((await check('--history')).findings).toHaveLength(3);
});

test('a clone without blobs fetches them at once, and says so', async () => {
  const { commit, git, cwd } = await repository();
  await git('config', 'uploadpack.allowFilter', 'true');
  for (const index of [1, 2, 3, 4, 5]) await commit({ 'a.yaml': manifest('db', { password: `Old-pw-4${index}` }) });
  const [clone, trace] = [scratch(), join(scratch(), 'trace')];
  await must(run('git', ['clone', '--filter=blob:none', `file://${cwd}`, clone]));
  const result = await secretgate(['check', '--history', '--format=json'], { cwd: clone, env: { GIT_TRACE: trace } });
  expect(JSON.parse(result.stdout).findings).toHaveLength(5);
  expect(result.stderr).toContain('lacks 4 file versions; fetching');
  expect(readFileSync(trace, 'utf8').match(/built-in: git fetch/g)).toHaveLength(1);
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

test('--since lets no removed token stand for another, and takes a renamed or moved one for the same', async () => {
  const { commit, write, check } = await repository();
  await commit({ 'a.yaml': token('shop', 'robot') });
  const foundWith = async (files) => {
    write(files);
    return (await check('--since=HEAD')).findings.map(({ name }) => name);
  };
  expect(await foundWith({ 'a.yaml': token('shop', 'builder') })).toEqual([]);
  expect(await foundWith({ 'a.yaml': null, 'b.yaml': token('mail', 'robot') })).toEqual([]);
  expect(await foundWith({ 'b.yaml': token('mail', 'sender') })).toEqual(['sender']);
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

test("a text file that only this clone's own rules ignore is not searched, unless it is asked for", async () => {
  const { write, check } = await repository();
  const text = 'PASSWORD=Own-file-41\n';
  write({ '.git/info/exclude': '.env\nown/\n', '.env': text, 'own/a.env': text, 'other.env': text });
  expect([(await check()).found, (await check('own')).found]).toEqual([['other.env other.env'], ['own/a.env a.env']]);
});

test('a Secret that was removed is still denied where its value also stands in a text file', async () => {
  const { commit, check } = await repository();
  const base = await commit({ '.env': 'PASSWORD=Two-pla,ces-41\n' });
  await commit({ 'a.yaml': manifest('db', { password: 'Two-pla,ces-41' }) });
  await commit({ 'a.yaml': null });
  expect(await check('--history')).toMatchObject({ status: 1, found: ['.env .env', 'a.yaml password'] });
  expect(await check('--since', base)).toMatchObject({ status: 1, found: ['a.yaml password'] });
});
