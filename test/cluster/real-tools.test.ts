import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ODD_YAML } from '../check/odd-yaml.ts';
import { externalSecret } from '../harness/audit.ts';
import { checked } from '../harness/check.ts';
import { fakeServer } from '../harness/http.ts';
import { CANARY, kustomization, leaksIn, secret } from '../harness/manifests.ts';
import { must, run, scratch, scratchFile } from '../harness/processes.ts';
import { secretgate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

const HEAD = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n';
const CHART_YAML = 'apiVersion: v2\nname: shop\nversion: 1.0.0\n';

onCluster('check beside', () => {
  test.for(Object.entries(ODD_YAML))('kubectl, on %s', async ([name, text], { skip }) => {
    const { gitVersion } = JSON.parse((await run('kubectl', ['version', '--client', '-o=json'])).stdout).clientVersion;
    skip(
      name === 'JSON documents with separators' && parseInt(gitVersion.split('.')[1]) < 34,
      'this kubectl may refuse them',
    );
    const { status, stdout } = await run('kubectl', ['label', '--local', '-f', scratchFile(text), 'a=b', '-o=name']);
    const { found, failed } = await checked({ 'a.yaml': text });
    // A broken file is also searched as text, so its password may be reported. No Secret is read from it.
    const judged = status === 0 ? found : found.filter((line) => !line.endsWith(' plaintext-outside-secret'));
    expect([judged.length, failed.length]).toEqual(status === 0 ? [stdout.trim().split('\n').length, 0] : [0, 1]);
  });

  test('sops', async () => {
    const [, age] = /(age1\w+)/.exec((await must(run('age-keygen', []))).stdout);
    const manifest = `# A comment\n${HEAD}  finalizers:\n    # Another\n    - a/b\nimmutable: false\nstringData:\n  password: ${CANARY}\n`;
    const encrypted = async (name, text, ...flags) => [
      name,
      (await must(run('sops', ['encrypt', '--age', age, ...flags, scratchFile(text, name)], { cwd: scratch() })))
        .stdout,
    ];
    const files = await Promise.all([
      encrypted('data.yaml', manifest, '--encrypted-regex=^(data|stringData)$'),
      encrypted('most.yaml', manifest, '--unencrypted-regex=^(apiVersion|kind|name)$'),
      encrypted('all.sops.yaml', manifest),
      encrypted('db.enc.env', `PASSWORD=${CANARY}\n`),
      encrypted('db.sops.json', JSON.stringify({ password: CANARY })),
      encrypted('missed.yaml', `# A comment\njoinCode: ${CANARY}\n`, '--encrypted-regex=^(data|stringData)$'),
      encrypted('missed.enc.env', 'A=b\n', '--encrypted-regex=^data$'),
    ]);
    const report = await checked({
      ...Object.fromEntries(files),
      'kustomization.yaml': { secretGenerator: [{ name: 'a', envs: ['db.enc.env'] }] },
    });
    expect(report).toMatchObject({
      found: ['missed.enc.env:1 sops-not-encrypted', 'missed.yaml:1 sops-not-encrypted'],
      failed: [],
      skipped: [],
    });
  });

  test('helm: --render points at the value, and tells a generated one from one in Git', async () => {
    const report = await checked(
      {
        'shop/Chart.yaml': CHART_YAML,
        'shop/values.yaml': `replicas: 1\nlogin: ${CANARY}\n`,
        'shop/templates/secret.yaml': `${HEAD}data:\n  password: {{ .Values.login | b64enc }}\n  token: {{ randAlphaNum 20 | b64enc }}\n  api-key: ${btoa('literal-1')}\n`,
        'broken/Chart.yaml': CHART_YAML,
        'broken/templates/a.yaml': `{{ fail "${CANARY}" }}`,
      },
      { render: true },
    );
    expect(report).toMatchObject({
      found: [
        'shop/templates/secret.yaml:8 plaintext-in-git',
        'shop/templates/secret.yaml:7 generated-value',
        'shop/values.yaml:2 plaintext-in-git',
      ],
      skipped: ['broken'],
    });
    expect(report.findings[1].cause).toMatch(/key "token" is generated, not in Git, and will change at every sync/);
    expect(leaksIn(JSON.stringify(report))).toEqual([]);
  });

  test("kustomize: --render holds an ExternalSecret to the requirements with its overlay's patch, and says so once", async () => {
    const requirements = [{ namespaces: ['shop'], origins: ['external-secret'], stores: ['ClusterSecretStore/vault'] }];
    const foundWith = async (written, patched, { namespace = 'shop', targetNamespace, path = './prod' } = {}) => {
      const patch = JSON.stringify([{ op: 'replace', path: '/spec/secretStoreRef/name', value: patched }]);
      const files = {
        'flux.yaml': kustomization('flux-system', 'prod', { path, targetNamespace }),
        'base/db.yaml': {
          ...externalSecret({ secretStoreRef: { kind: 'ClusterSecretStore', name: written } }),
          metadata: { namespace, name: 'db' },
        },
        'base/kustomization.yaml': { resources: ['db.yaml'] },
        'prod/kustomization.yaml': { resources: ['../base'], patches: [{ target: { kind: 'ExternalSecret' }, patch }] },
      };
      return (await checked(files, { render: true, policy: { requirements } })).found;
    };
    expect(await foundWith('vault', 'own')).toEqual([expect.stringMatching(/ required-origin$/)]);
    expect(await foundWith('own', 'own')).toEqual(['prod/kustomization.yaml required-origin']);
    expect(await foundWith('own', 'vault')).toEqual([]);
    expect(await foundWith('own', 'vault', { path: './base' })).toEqual(['base/kustomization.yaml required-origin']);
    expect(await foundWith('vault', 'vault')).toEqual([]);
    expect(await foundWith('vault', 'own', { namespace: 'dev', targetNamespace: 'shop' })).toHaveLength(1);
    expect(await foundWith('vault', 'own', { targetNamespace: 'dev' })).toEqual([]);
  });

  test.each(['', '  namespace: {{ .Release.Namespace }}\n'])(
    'helm: --render lists a Secret that would break a requirement %#',
    async (line) => {
      const policy = { requirements: [{ namespaces: ['shop'], origins: ['external-secret'] }] };
      const template = `apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n${line}data:\n  host: ZGI=\n`;
      const files = { 'Chart.yaml': CHART_YAML, 'templates/a.yaml': template };
      expect((await checked(files, { render: true, policy })).notChecked).toMatchObject([{ reason: 'no namespace' }]);
      expect((await checked(files, { render: true, policy, namespace: 'dev' })).notChecked).toEqual([]);
    },
  );

  test.each([
    ['a file', { resources: ['db.yaml'] }],
    ['a generator', { secretGenerator: [{ name: 'db', literals: ['host=db'] }] }],
  ])('kustomize: the Secret of %s breaks no requirement once an overlay has deleted it', async (_, base) => {
    const policy = { requirements: [{ namespaces: ['shop'], origins: ['external-secret'] }] };
    const head = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' } };
    const rulesWith = async (change, render) => {
      const patches = [{ patch: JSON.stringify({ ...head, ...change }) }];
      const files = {
        ...(base.resources && { 'base/db.yaml': { ...head, data: { host: 'ZGI=' } } }),
        'base/kustomization.yaml': base,
        'prod/kustomization.yaml': { namespace: 'shop', resources: ['../base'], patches },
      };
      return (await checked(files, { render, policy })).findings.filter(({ rule }) => rule === 'required-origin')
        .length;
    };
    const deleted = { $patch: 'delete' };
    expect([
      await rulesWith(deleted, true),
      await rulesWith(deleted),
      await rulesWith({ type: 'Opaque' }, true),
    ]).toEqual([0, 1, 1]);
  });

  test.for([{ resources: ['db.yaml'] }, { secretGenerator: [{ name: 'db', literals: ['host=db'] }] }])(
    'kustomize: --render follows a patched Secret of %j to where Flux puts it, also from a component that Flux adds',
    async (base) => {
      const policy = { requirements: [{ namespaces: ['shop'], origins: ['external-secret'] }] };
      const head = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db', namespace: 'default' } };
      const patches = [{ target: { name: 'db' }, patch: '- { op: add, path: /type, value: Opaque }' }];
      const deniedWith = async (spec, kind, overlay, render = true) => {
        const files = {
          ...(base.resources && { 'base/db.yaml': { ...head, data: { host: 'ZGI=' } } }),
          'base/kustomization.yaml': { ...kind, ...base },
          'overlay/kustomization.yaml': { namespace: 'dev', patches, ...overlay },
          'app/kustomization.yaml': { namespace: 'shop', configMapGenerator: [{ name: 'app' }] },
          'flux.yaml': kustomization('flux-system', 'app', spec),
        };
        const { findings, notChecked } = await checked(files, { render, policy });
        const denied = findings.filter(({ rule }) => rule === 'required-origin');
        return [...denied.map(({ namespace }) => namespace), ...notChecked];
      };
      const moved = (targetNamespace) =>
        deniedWith({ path: './overlay', targetNamespace }, {}, { resources: ['../base'] });
      expect([await moved('shop'), await moved('test')]).toEqual([['shop'], []]);

      const component = { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component' };
      const components = ['../base'];
      const added = (targetNamespace, render) =>
        deniedWith({ path: './app', components, targetNamespace }, component, { components }, render);
      for (const render of [true, false])
        expect([await added('shop', render), await added(undefined, render), await added('test', render)]).toEqual([
          ['shop'],
          ['shop'],
          [],
        ]);
    },
  );

  test('kustomize: --render judges each way to a namespace by what is built for it', async () => {
    const policy = { requirements: [{ namespaces: ['shop'], origins: ['external-secret'] }] };
    const head = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' } };
    const component = { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component' };
    const deleting = { namespace: 'shop', patches: [{ patch: JSON.stringify({ ...head, $patch: 'delete' }) }] };
    const said = async (base, spec, more) => {
      const files = {
        'base/db.yaml': { ...head, data: { host: 'ZGI=' } },
        'base/kustomization.yaml': { ...base, resources: ['db.yaml'] },
        'app/kustomization.yaml': { configMapGenerator: [{ name: 'app' }] },
        'flux.yaml': kustomization('flux-system', 'app', spec),
        ...more,
      };
      const { findings, notChecked } = await checked(files, { render: true, policy });
      const denied = findings.filter(({ rule }) => rule === 'required-origin');
      return [...denied.map(({ namespace }) => namespace), ...notChecked];
    };
    const adding = (targetNamespace, ...more) => ({ path: './app', components: ['../base', ...more], targetNamespace });
    const onBase = { 'prod/kustomization.yaml': { ...deleting, resources: ['../base'] } };
    const onComponent = { 'prod/kustomization.yaml': { ...deleting, components: ['../base'] } };
    const placing = { 'place/kustomization.yaml': { ...component, namespace: 'shop' } };
    expect({
      appliedBase: await said({ namespace: 'test' }, { path: './base' }, onBase),
      addedInTest: await said(component, adding('test'), onComponent),
      addedInShop: await said(component, adding('shop'), onComponent),
      onlyInTest: await said(component, adding('test')),
      onlyInShop: await said(component, adding('shop')),
      placed: await said(component, adding(undefined, '../place'), placing),
    }).toEqual({
      appliedBase: [],
      addedInTest: [],
      addedInShop: ['shop'],
      onlyInTest: [],
      onlyInShop: ['shop'],
      placed: ['shop'],
    });
  });

  test('kustomize: --render lists a folder outside the paths that a Flux Kustomization in a base applies', async () => {
    const metadata = { name: 'apps', namespace: 'flux-system' };
    const files = {
      'prod/kustomization.yaml': { resources: ['../base/flux.yaml'] },
      'base/flux.yaml': {
        apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
        kind: 'Kustomization',
        metadata,
        spec: { path: './apps' },
      },
      'apps/db.yaml': secret('dev', 'db', { data: { password: CANARY } }),
    };
    expect((await checked(files, { render: true, paths: ['prod'] })).notChecked).toMatchObject([{ reason: 'outside' }]);
    expect((await checked(files, { render: true, paths: ['prod', 'apps'] })).notChecked).toEqual([]);
  });

  test('kustomize: a finding in a base names the overlay whose path allowlists it', async () => {
    const files = {
      'base/db.yaml': secret('dev', 'db', { data: { password: CANARY } }),
      'prod/kustomization.yaml': { namespace: 'shop', resources: ['../base/db.yaml'] },
    };
    const said = async (...paths) => {
      const allowlist = [{ rules: ['plaintext-in-git'], paths, reason: 'Why' }];
      const cwd = scratch({ '.git/HEAD': '', '.secretgate.yaml': { allowlist }, ...files });
      const { status, output } = await secretgate(['check', '--render'], { cwd });
      return [status, output.includes('built by prod/kustomization.yaml'), leaksIn(output)];
    };
    expect(await said('base')).toEqual([1, true, []]);
    expect(await said('base', 'prod')).toEqual([0, false, []]);
  });

  test.each([
    [{ paths: ['prod'] }, 0],
    [{ names: ['eu-db'] }, 0],
    [{ names: ['eu-other'] }, 1],
  ])('kustomize: under --render, an entry for %j goes by what is built', async (selectors, amount) => {
    const requirements = [{ namespaces: ['shop'], origins: ['certificate'] }];
    const allowlist = [{ rules: ['required-origin'], ...selectors, reason: 'Why' }];
    const files = {
      'base/db.yaml': { ...externalSecret({}), metadata: { name: 'db' } },
      'prod/kustomization.yaml': { namespace: 'shop', namePrefix: 'eu-', resources: ['../base/db.yaml'] },
    };
    const { found } = await checked(files, { render: true, policy: { requirements, allowlist } });
    expect(found).toHaveLength(amount);
  });

  test("kustomize: leaves out a local Secret, and takes a target's kind for a pattern", async () => {
    const patch = '- { op: add, path: /type, value: patched }';
    const folder = scratch({
      'a.yaml': secret('shop', 'input', { annotations: { 'config.kubernetes.io/local-config': 'true' } }),
      'b.yaml': secret('shop', 'db'),
      'kustomization.yaml': { resources: ['a.yaml', 'b.yaml'], patches: [{ target: { kind: '(A|Secret)' }, patch }] },
    });
    const { stdout } = await must(run('kustomize', ['build', folder]));
    expect([stdout.includes('input'), stdout.includes('type: patched')]).toEqual([false, true]);
  });

  test('kustomize: a patched namespace is listed, and --render judges it', async () => {
    const policy = { requirements: [{ namespaces: ['shop'], origins: ['external-secret'] }] };
    const patch = '- { op: replace, path: /metadata/namespace, value: shop }';
    const files = {
      'db.yaml': {
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { name: 'db', namespace: 'dev' },
        data: { host: 'ZGI=' },
      },
      'kustomization.yaml': { resources: ['db.yaml'], patches: [{ target: { kind: 'Secret' }, patch }] },
    };
    const said = async (render) => {
      const { findings, skipped } = await checked(files, { render, policy });
      return [findings.filter(({ rule }) => rule === 'required-origin').map(({ namespace }) => namespace), skipped];
    };
    expect(await said(false)).toEqual([[], ['kustomization.yaml']]);
    expect(await said(true)).toEqual([['shop'], []]);
  });

  test('helm: --render lists what would have a Secret made but is turned off, and does not deny it', async () => {
    const policy = { requirements: [{ namespaces: ['shop'], origins: ['certificate'] }] };
    const optional = (text) => `{{- if .Values.on }}\n${text}{{- end }}\n`;
    const files = {
      'Chart.yaml': CHART_YAML,
      'templates/a.yaml': optional('apiVersion: external-secrets.io/v1\nkind: ExternalSecret\nmetadata: { name: a }\n'),
      'templates/b.yaml': optional(`${HEAD}data:\n  password: {{ .Values.password | b64enc }}\n`),
    };
    const { found, skipped } = await checked(files, { render: true, policy, namespace: 'shop' });
    expect([found, skipped.sort()]).toEqual([[], ['templates/a.yaml', 'templates/b.yaml']]);
  });

  test.each([
    [
      'no keys',
      `${HEAD}data:\n{{- range $key, $value := .Values.env }}\n  {{ $key }}: {{ $value }}\n{{- end }}\n`,
      'shop',
    ],
    ['an empty value', `${HEAD}data:\n  password: {{ .Values.password | default "" | b64enc | quote }}\n`, 'shop'],
    ['another namespace', `${HEAD}  namespace: {{ .Values.namespace | default "test" }}\ndata:\n  host: ZGI=\n`, 'dev'],
    [
      'only its neighbour',
      `${HEAD.replace('Secret', 'ConfigMap')}{{- if .Values.on }}\n---\n${HEAD}{{- end }}\n`,
      'shop',
    ],
  ])("helm: --render lists a Secret's template if the default values give %s", async (_, template, namespace) => {
    const policy = { requirements: [{ namespaces: ['shop'], origins: ['external-secret'] }] };
    const files = { 'Chart.yaml': CHART_YAML, 'templates/a.yaml': template };
    expect((await checked(files, { render: true, policy, namespace })).skipped).toEqual(['templates/a.yaml']);
  });

  test('helm: --render lists a store that other values may change, and an Application that it does not follow', async () => {
    const requirements = [{ namespaces: ['shop'], origins: ['external-secret'], stores: ['ClusterSecretStore/vault'] }];
    const files = {
      'Chart.yaml': CHART_YAML,
      'values.yaml': 'store: vault\n',
      'templates/a.yaml': externalSecret({
        secretStoreRef: { kind: 'ClusterSecretStore', name: '{{ .Values.store }}' },
      }),
      'templates/b.yaml': kustomization('flux-system', '{{ .Release.Name }}', { path: './app' }),
    };
    const { found, skipped } = await checked(files, { render: true, policy: { requirements } });
    expect([found, skipped.sort()]).toEqual([[], ['templates/a.yaml', 'templates/b.yaml']]);
    expect((await checked(files, { render: true })).skipped).toEqual([]);
  });

  test('nothing that is said of a way that is not followed shows a value, in any format', async () => {
    const requirements = [{ namespaces: ['shop'], origins: ['external-secret'], stores: ['ClusterSecretStore/vault'] }];
    const marked = (object) => ({ ...object, metadata: { ...object.metadata, annotations: { note: CANARY } } });
    const fromVault = (kind) => marked(externalSecret({ secretStoreRef: { kind, name: 'vault' } }));
    const moving = JSON.stringify([{ op: 'add', path: '/spec/targetNamespace', value: CANARY }]);
    const cwd = scratch({
      '.git/HEAD': '',
      '.secretgate.yaml': { requirements },
      'chart/Chart.yaml': CHART_YAML,
      'chart/templates/a.yaml': fromVault('ClusterSecretStore'),
      'chart/templates/b.yaml': marked(kustomization('flux-system', 'b', { path: './app' })),
      'flux.yaml': kustomization('flux-system', 'a', {
        path: './a',
        patches: [{ target: { name: 'a' }, patch: moving }],
      }),
      'open.yaml': kustomization('flux-system', 'c', { path: `./\${ENV}/${CANARY}` }),
      'values.yaml': { secretStore: CANARY, stringData: { password: CANARY } },
      'item.yaml': marked({ apiVersion: 'onepassword.com/v1', kind: 'OnePasswordItem', metadata: { name: 'a' } }),
      'prod/kustomization.yaml': { resources: [`../${CANARY}`], generators: [CANARY], patches: [{ path: 'p.yaml' }] },
      'prod/p.yaml': fromVault(undefined),
      'base/a.yaml': marked(secret('shop', 'a', { data: { host: CANARY } })),
      'dev/kustomization.yaml': { namespace: 'dev', resources: ['../base/a.yaml'] },
      'moved.yaml': kustomization('flux-system', 'e', { path: `./${CANARY}`, targetNamespace: 'shop' }),
      'whole.yaml': { kind: `ENC[AES256_GCM,data:${CANARY}]` },
      'stub/a.yaml': marked(secret('shop', 'b')),
      'fill.yaml': kustomization('flux-system', 'd', { path: './stub', patches: [{ target: {}, patch: CANARY }] }),
    });
    symlinkSync('stub', join(cwd, 'link'));
    const said = (format) => secretgate(['check', '--render', '--all', `--format=${format}`], { cwd });
    const { notChecked } = JSON.parse((await said('json')).stdout);
    const messages = notChecked.filter(({ reason }) => reason === 'not followed').map(({ message }) => message);
    expect(new Set(messages).size).toBe(12);
    for (const words of ["store's kind", 'a.yaml values'])
      expect(notChecked).toContainEqual(expect.objectContaining({ message: expect.stringContaining(words) }));
    expect(JSON.stringify(notChecked)).not.toContain('--render checks');
    for (const format of ['text', 'json', 'sarif', 'github']) {
      const { output } = await said(format);
      expect([output.includes('item.yaml'), leaksIn(output)]).toEqual([true, []]);
    }
  });

  test('helm: --render unpacks a List, gives a line one finding, and points at no line that holds nothing', async () => {
    const item = `{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {password: {{ .Values.password | b64enc }}}}`;
    const { findings, found } = await checked(
      {
        'list/Chart.yaml': CHART_YAML,
        'list/values.yaml': `replicas: 1\npassword: ${CANARY}\n`,
        'list/templates/a.yaml': `apiVersion: v1\nkind: List\nitems:\n- ${item}\n`,
        'made/Chart.yaml': CHART_YAML,
        'made/values.yaml': 'left: Ab3\nright: Cd4\n',
        'made/templates/a.yaml': `${HEAD}data:\n  password: {{ print .Values.left .Values.right | b64enc }}\n`,
      },
      { render: true },
    );
    expect(found).toEqual(['list/values.yaml:2 plaintext-in-git', 'made/templates/a.yaml:6 plaintext-in-git']);
    expect(findings.map(({ action }) => action)).toEqual(['deny', 'deny']);
  });

  test.each([
    ['{{ required "Set it" .Values.a }}', 'a required value that has no default (templates/a.yaml:1)'],
    ['a: 1\nb: {{ .Values.a.b }}', 'a template uses a value that is not set (templates/a.yaml:2)'],
    ['{{ nothing }}', 'a template has an error (templates/a.yaml:1)'],
  ])('helm: --render says why %j fails', async (template, cause) => {
    const { notChecked } = await checked({ 'Chart.yaml': CHART_YAML, 'templates/a.yaml': template }, { render: true });
    expect(notChecked).toMatchObject([{ message: expect.stringContaining(cause) }]);
  });

  test("helm: --render still lists a Secret's template that gave nothing", async () => {
    const files = { 'Chart.yaml': CHART_YAML, 'templates/a.yaml': `{{ if .Values.on }}\n${HEAD}{{ end }}` };
    expect((await checked(files, { render: true })).skipped).toEqual(['templates/a.yaml']);
  });

  const ITEM = '- apiVersion: v1\n  kind: Secret\n  metadata: {name: db}\n';
  const LIST = 'apiVersion: v1\nkind: List\nitems:\n';
  const ifOn = (text) => `{{- if .Values.on }}\n${text}{{- end }}\n`;
  const twice = (text) => `{{- range list 1 2 }}\n${text}{{- end }}\n`;

  test.each([
    ['is turned off in a List', LIST + ITEM + ifOn(ITEM), ['templates/a.yaml']],
    ['is turned off beside a range', twice(`---\n${HEAD}`) + ifOn(`---\n${HEAD}`), ['templates/a.yaml']],
    ['is turned off beside a range in a List', LIST + twice(ITEM) + ifOn(ITEM), ['templates/a.yaml']],
    ['is given in a List', LIST + ITEM + ITEM, []],
    ['is given by a range', twice(`---\n${HEAD}`), []],
    ['has a range of keys', `${HEAD}---\n${HEAD}data:\n${twice('  a{{ . }}: ""\n')}`, []],
  ])('helm: what --render lists of a template whose Secret %s', async (_, template, skipped) => {
    const files = { 'Chart.yaml': CHART_YAML, 'templates/a.yaml': template };
    expect((await checked(files, { render: true })).skipped).toEqual(skipped);
  });

  test('helm: --render does not list a template for the branch that it did not take', async () => {
    const template = `{{- if .Values.on }}\n${HEAD}{{- else }}\n${HEAD}{{- end }}\n`;
    const files = { 'Chart.yaml': CHART_YAML, 'templates/a.yaml': template };
    expect((await checked(files, { render: true })).skipped).toEqual([]);
  });

  test("helm: --render finds it through a version manager's shim", async () => {
    const helm = (await must(run('sh', ['-c', 'command -v helm']))).stdout.trim();
    const home = scratch({ 'shims/helm': '#!/bin/sh\nexec "$(cat "$HOME/$MANAGED")" "$@"\n', version: helm });
    chmodSync(join(home, 'shims/helm'), 0o755);
    const cwd = scratch({ 'Chart.yaml': CHART_YAML, 'templates/a.yaml': `{{ if true }}\n${HEAD}{{ end }}` });
    const env = { HOME: home, MANAGED: 'version', PATH: `${home}/shims:${process.env.PATH}` };
    expect((await secretgate(['check', '--render', '--fail-on-not-checked'], { cwd, env })).status).toBe(0);
  });

  test('kustomize: --render reads outside its folder as Flux does, and never outside the repository', async () => {
    const replacement = {
      source: { kind: 'ConfigMap', name: 'c', fieldPath: 'data.word' },
      targets: [{ select: { kind: 'Secret' }, fieldPaths: ['stringData.password'] }],
    };
    const word = `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: c }\ndata:\n  word: ${CANARY}\n`;
    const overlay = (source) => ({ resources: ['../db.yaml', source], replacements: [replacement] });
    const report = await checked(
      {
        'db.yaml': `${HEAD}stringData:\n  password: \${LATER}\n`,
        'word.yaml': word,
        'inside/kustomization.yaml': overlay('../word.yaml'),
        'outside/kustomization.yaml': overlay(join(scratch({ 'word.yaml': word }), 'word.yaml')),
      },
      { render: true },
    );
    expect(report.found.filter((one) => one.endsWith('gitops-string-data'))).toEqual([
      'word.yaml:5 gitops-string-data',
    ]);
    expect(new Set(report.skipped.map((where) => where.split('/')[0]))).toEqual(new Set(['outside']));
  });

  test('kustomize: --render finds what only the build shows, says nothing twice, and uses no network', async () => {
    const server = await fakeServer(() => ({}));
    const replacement = {
      source: { kind: 'ConfigMap', name: 'c', fieldPath: 'data.word' },
      targets: [{ select: { kind: 'Secret', name: 'db' }, fieldPaths: ['stringData.password'] }],
    };
    const report = await checked(
      {
        'base/kustomization.yaml': {
          resources: ['db.yaml'],
          secretGenerator: [{ name: 'api', literals: ['token=abc123'] }],
        },
        'base/db.yaml': `${HEAD}stringData:\n  password: ""\n`,
        'prod/c.yaml': `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: c }\ndata:\n  word: ${CANARY}\n`,
        'prod/kustomization.yaml': {
          namePrefix: 'prod-',
          resources: ['../base', 'c.yaml'],
          replacements: [replacement],
        },
        'remote/kustomization.yaml': { resources: [`${server.url}/a.yaml`] },
        'plugin/kustomization.yaml': { generators: ['g.yaml'] },
        'plugin/g.yaml': {
          apiVersion: 'example.com/v1',
          kind: 'Gen',
          metadata: { name: 'a', annotations: { 'config.kubernetes.io/function': 'exec: { path: ./missing }' } },
        },
      },
      { render: true },
    );
    server.stop();
    expect(report).toMatchObject({
      found: [
        'base/db.yaml:6 malformed-value',
        'base/kustomization.yaml:1 plaintext-in-git',
        'prod/c.yaml:5 gitops-string-data',
      ],
      skipped: ['plugin', 'remote'],
    });
    expect(server.requests).toEqual([]);
  });
});

onCluster('a generator is judged as what kustomize builds of it', () => {
  const literals = [`password=${CANARY}`];
  const allow = (selectors) => ({ allowlist: [{ rules: ['plaintext-in-git'], reason: 'Why', ...selectors }] });
  const account = { annotations: { 'kubernetes.io/service-account.name': 'robot' } };
  test.each([
    [
      { namespace: 'prod', secretGenerator: [{ name: 'db', namespace: 'sandbox', literals }] },
      { namespaceModes: [{ namespaces: ['sandbox'], mode: 'warn' }] },
      ['deny plaintext-in-git'],
    ],
    [{ namePrefix: 'shop-', secretGenerator: [{ name: 'db', literals }] }, allow({ names: ['shop-db-*'] }), []],
    [{ SecretGenerator: [{ Name: 'db', LITERALS: literals }] }, {}, ['deny plaintext-in-git']],
    [
      { secretGenerator: [{ name: 'db', type: 'kubernetes.io/service-account-token', options: account }] },
      {},
      ['deny legacy-token'],
    ],
    [
      {
        generatorOptions: { disableNameSuffixHash: true },
        secretGenerator: [{ name: 'db', options: { immutable: true } }],
      },
      {},
      ['warn immutable-unversioned'],
    ],
    [{ secretGenerator: [{ name: 'db', options: { immutable: true } }] }, {}, []],
    [
      { secretGenerator: [{ name: 'db', literals: [`sops_age_key=AGE-SECRET-KEY-1${'Q7'.repeat(29)}`] }] },
      {},
      ['deny plaintext-in-git'],
    ],
  ])('%j', async (source, policy, expected) => {
    const files = { 'kustomization.yaml': source };
    const built = (await must(run('kustomize', ['build', scratch(files)]))).stdout;
    const verdicts = async (given) =>
      (await checked(given, { policy })).findings.map(({ action, rule }) => `${action} ${rule}`);
    expect([await verdicts(files), await verdicts({ 'built.yaml': built })]).toEqual([expected, expected]);
  });

  test('also through two overlays, of which the outer one decides', async () => {
    const files = {
      'base/kustomization.yaml': { namespace: 'sandbox', secretGenerator: [{ name: 'db', literals }] },
      'middle/kustomization.yaml': { namespace: 'sandbox-2', resources: ['../base'] },
      'top/kustomization.yaml': { namespace: 'prod', resources: ['../middle'] },
    };
    const built = (await must(run('kustomize', ['build', `${scratch(files)}/top`]))).stdout;
    const policy = { namespaceModes: [{ namespaces: ['sandbox*'], mode: 'warn' }] };
    for (const given of [files, { 'built.yaml': built }])
      expect((await checked(given, { policy })).findings).toMatchObject([{ action: 'deny', namespace: 'prod' }]);
  });
});
