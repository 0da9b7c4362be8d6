import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fullCauseOf } from '../../src/policy/wording.ts';
import { checked } from '../harness/check.ts';
import { CANARY, leaksIn, secret } from '../harness/manifests.ts';
import { scratch } from '../harness/processes.ts';
import { secretgate } from '../harness/secretgate.ts';

const HEAD = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n';
const BAD = `${HEAD}stringData:\n  password: ${CANARY}\n`;

describe('reading', () => {
  test.each([
    ['a byte order mark and CRLF', `\uFEFF${BAD.replaceAll('\n', '\r\n')}`, 6],
    ['UTF-16', Buffer.from(`\uFEFF${BAD}`, 'utf16le'), 6],
    ['comments and empty documents', `# a\n---\n---\n# b\n${BAD}...\n---\n`, 10],
    ['a merge key', `${HEAD}x: &x { password: a }\nstringData:\n  <<: *x\n`, 6],
    ['a merge key as yq writes it', `${HEAD}x: &x { a: b }\ny: &y\n  !!merge <<: *x\nstringData: { a: b }\n`, 8],
    ['a comment that looks like a separator', `stringData: { a: b }\n# ---\n${HEAD}`, 1],
    ['a duplicate key', `${HEAD}stringData: {}\nstringData:\n  password: 1234\n`, 7],
    ['other YAML before it', `steps: [!Ref a]\n---\n- 1\n---\n${BAD}`, 10],
    ['JSON with tabs', JSON.stringify(secret('a', 'b', { stringData: { password: 'x' } }), null, '\t'), 9],
    ['a List', `kind: List\nitems:\n- kind: ConfigMap\n- apiVersion: v1\n  kind: Secret\n  stringData:\n    a: b\n`, 7],
    ['a SecretList', `apiVersion: v1\nkind: SecretList\nitems:\n- stringData: { a: b }\n`, 4],
  ])('%s changes nothing but the line', async (_, content, line) => {
    expect(await checked({ 'a.yaml': content })).toMatchObject({
      found: [`a.yaml:${line} gitops-string-data`],
      failed: [],
      skipped: [],
    });
  });

  test("a variable's default is a value, and a stub that a replicator fills is none", async () => {
    const stub = secret('shop', 'pull', {
      annotations: { 'replicator.v1.mittwald.de/replicate-from': 'base/pull' },
      type: 'kubernetes.io/dockerconfigjson',
      data: { '.dockerconfigjson': '{}' },
    });
    const report = await checked({ 'a.yaml': BAD.replace(CANARY, `\${PASSWORD:=${CANARY}}`), 'b.yaml': stub });
    expect(report.findings).toMatchObject([{ action: 'deny', line: 6 }]);
  });

  test('"yes" is true, as for kubectl', async () => {
    expect((await checked({ 'a.yaml': `${HEAD}immutable: yes` })).found).toEqual(['a.yaml:5 immutable-unversioned']);
  });

  test("ciphertext, placeholders and nulls are no values, and another API group's Secret is no Secret", async () => {
    const values = `${HEAD}stringData:\n  a: ENC[AES256_GCM,data:AA,type:str]\n  b: \${B}\n  c:\n  d: ""\n`;
    expect(await checked({ 'a.yaml': values, 'b.yaml': BAD.replace('v1', 'example.com/v1') })).toMatchObject({
      found: ['b.yaml:6 plaintext-outside-secret'],
      objects: 1,
    });
  });
});

describe('a broken file gives its line and cause, quotes nothing, and hides no other file', () => {
  const bomb = [
    'a0: &a0 [x, x]',
    ...Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`),
  ].join('\n');
  test.each([
    [`${BAD}\tuser: x\n`, /^a.yaml:7 not valid YAML: .*tab/],
    [BAD.replace(CANARY, `"${CANARY}`), /^a.yaml:\d not valid YAML/],
    [BAD.replace(CANARY, `*${CANARY}`), /^a.yaml:6 not valid YAML: an alias names no anchor/],
    [BAD.replace(CANARY, `!!${CANARY} x`), /^a.yaml:6 not valid YAML: a tag/],
    [BAD.replace(CANARY, `!${CANARY}!x y`), /^a.yaml:6 not valid YAML: a tag/],
    [BAD.replace(CANARY, `[${CANARY}]`), /^a.yaml:6 not a valid Secret: stringData.password must be text/],
    [`${HEAD}stringData: ${CANARY}`, /^a.yaml:5 not a valid Secret: stringData must be a mapping/],
    [`a: |\n  {{ .Alerts }}\n${BAD}\tuser: x\n`, /^a.yaml:9 not valid YAML/],
    [BAD.replace('Secret', 'secret'), /^a.yaml:2 not a valid Secret: kind must be Secret/],
    [bomb, /^a.yaml:\d+ aliases expand to more than 64 MiB/],
    ['a: &a [*a]', /inside its own anchor/],
    ['['.repeat(5000), /nested more than 100 levels/],
    [Buffer.alloc(33 * 1024 * 1024, '#'), /^a.yaml larger than the limit of 32 MiB/],
  ])('case %#', async (content, message) => {
    const report = await checked({ 'a.yaml': content, 'b.yaml': BAD });
    expect(report.failed).toEqual([expect.stringMatching(message)]);
    expect(report.found.filter((line) => line.startsWith('b'))).toEqual(['b.yaml:6 gitops-string-data']);
    expect([report.exitStatus('deny'), leaksIn(JSON.stringify([report.failed, report.findings]))]).toEqual([2, []]);
  });
});

describe('an unrendered template', () => {
  test.each([
    [{ 'a.yaml': `{{- if .Values.on }}\n${HEAD}{{- end }}` }, 'a.yaml'],
    [{ 'a.yaml': `${HEAD}<#if on>\n  labels: {}\n</#if>\ntype: Opaque` }, 'a.yaml'],
    [{ 'a.yaml': BAD.replace(CANARY, '{{ .Values.password | quote }}') }, 'a.yaml'],
    [{ 'a.yaml': BAD.replace(CANARY, '"{{ .Values.password }}"') }, 'a.yaml:1'],
  ])('is not checked, and alone it is not clean (%#)', async (files, where) => {
    const report = await checked(files);
    expect(report).toMatchObject({ skipped: [where], found: [], failed: [] });
    expect(report.exitStatus('deny')).toBe(2);
  });

  test('in a chart is not checked, and the chart is clean alone as it is among other files', async () => {
    const report = await checked({
      'Chart.yaml': 'name: a',
      'templates/a.yaml': BAD.replace(CANARY, '"{{ randAlphaNum 9 }}"'),
    });
    expect(report).toMatchObject({ skipped: [''], found: [], failed: [] });
    expect(report.exitStatus('deny')).toBe(0);
  });

  test('has its literal parts read, in every branch', async () => {
    const template = `{{- if .Values.on }}
{{/* a
comment */}}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "name" . }}
  labels: {{- include "labels" . | nindent 4 }}
data:
  token: {{ .Values.token | b64enc | quote }}
  {{- if .Values.demo }}
  password: {{ "hunter2" | b64enc | quote }}
  {{- else }}
  password: {{ randAlphaNum 9 | b64enc }}
  {{- end }}
{{- end }}`;
    const report = await checked({
      'c/Chart.yaml': 'name: a',
      'c/templates/a.yaml': template,
      'c/templates/b.yaml': '{{ a }}: [',
      'd.yaml': `{{- if .Values.on }}\n${BAD}{{- end }}`,
    });
    expect(report).toMatchObject({
      found: ['c/templates/a.yaml:12 plaintext-in-git', 'd.yaml:7 gitops-string-data'],
      skipped: ['d.yaml', 'c'],
      failed: [],
    });
    expect(report.exitStatus('deny')).toBe(1);
  });

  test('beside manifests is listed without failing the job', async () => {
    const report = await checked({ 'a.yaml': '{{ if .Values.a }}\na: 1\n{{ end }}', 'b.yaml': HEAD });
    expect([report.skipped, report.exitStatus('deny')]).toEqual([['a.yaml'], 0]);
  });

  test("is not confused with another tool's braces", async () => {
    const report = await checked({
      'a.yaml': `${HEAD}stringData:\n  alert: |\n    {{ .Labels.SortedPairs.Values }} fired\n`,
    });
    expect(report).toMatchObject({ skipped: [], found: ['a.yaml:6 gitops-string-data'] });
  });
});

describe('a folder', () => {
  const files = {
    '.gitignore': 'out/\n*.local.yaml\n',
    'apps/.gitignore': '!keep.local.yaml\r\n',
    'apps/keep.local.yaml': BAD,
    'apps/a.local.yaml': BAD,
    'apps/b.YML': BAD,
    'apps/notes.md': BAD,
    'apps/tsconfig.json': '{ // a comment: with, "odd": [ }',
    'out/c.yaml': BAD,
  };
  const filesIn = async (options) =>
    ((report) => [...report.found, ...report.failed].map((line) => line.split(':')[0]))(await checked(files, options));

  test('honours every .gitignore from the root of the repository down', async () => {
    expect(await filesIn()).toEqual(['apps/b.YML', 'apps/keep.local.yaml']);
    expect(await filesIn({ paths: ['apps', 'apps/b.YML'] })).toEqual(['apps/b.YML', 'apps/keep.local.yaml']);
  });

  test('is checked when it is named, even if ignored, and so is a file', async () => {
    expect(await filesIn({ paths: ['out', 'apps/notes.md'] })).toEqual(['out/c.yaml', 'apps/notes.md']);
  });

  // Other systems refuse such a name.
  test.runIf(process.platform === 'linux')('is read even if its name is not UTF-8', async () => {
    const cwd = scratch();
    const folder = Buffer.from(`${cwd}/caf\xe9`, 'latin1');
    mkdirSync(folder);
    writeFileSync(Buffer.concat([folder, Buffer.from('/a.yaml')]), BAD);
    expect(await secretgate(['check'], { cwd })).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('/a.yaml'),
    });
  });

  test('with a loop of links is read once, and --exclude leaves paths out', async () => {
    const cwd = scratch({ 'a/b.yaml': BAD, 'vendor/c.yaml': BAD });
    symlinkSync('..', join(cwd, 'a/up'));
    const { stdout } = await secretgate(['check', '--format=json', '--exclude=vendor/'], { cwd });
    expect(JSON.parse(stdout).findings.map(({ file }) => file)).toEqual(['a/b.yaml']);
  });
});

test('a secretGenerator is judged with the files that it names', async () => {
  const report = await checked({
    '.gitignore': 'local.env',
    'kustomization.yaml': `secretGenerator:
  - name: db
    literals:
      - user=app
      - password="x"
    envs: [db.env, sops.env, local.env, missing.env]
    files: [api-token=a.txt, app.conf]
`,
    'db.env': '\uFEFF# comment\r\nHOST=db\r\nDB_PASSWORD=x\r\n',
    'sops.env': `TOKEN=ENC[AES256_GCM,data:AA,type:str]
sops_age__list_0__map_enc=q8Zr2LmX0vB7nT4kWc9Y
sops_mac=ENC[AES256_GCM,data:AA,type:str]
`,
    'local.env': 'TOKEN=x',
    'a.txt': 'x\n',
    'app.conf': 'port = 80\n',
  });
  expect(report.found).toEqual(
    ['kustomization.yaml:5', 'db.env:3', 'a.txt:1'].map((where) => `${where} plaintext-in-git`),
  );
  expect(report.skipped).toEqual(['kustomization.yaml:6']);
});

describe('an allowlist entry', () => {
  const files = { 'a.yaml': `${HEAD}stringData: { url: x }` };
  const policy = (selectors) => ({ allowlist: [{ rules: ['gitops-string-data'], reason: 'r', ...selectors }] });
  const pinned = policy({ namespaces: ['shop'], sources: ['argocd'], apps: ['web'] });

  test('matches on what the flags supply', async () => {
    expect(await checked(files, { policy: pinned, namespace: 'shop', source: 'argocd', app: 'web' })).toMatchObject({
      found: [],
      allowlisted: [{}],
    });
  });

  test.each([
    [
      pinned,
      { source: 'argocd' },
      'could not be evaluated, as it selects on namespaces and apps; pass --namespace and --app.',
    ],
    [policy({ users: ['*'] }), {}, 'could not be evaluated, as it selects on users.'],
    [pinned, { source: 'flux' }, 'through stringData.'],
  ])('does not match on what is unknown (%#)', async (chosen, flags, ending) => {
    const [finding] = (await checked(files, { policy: chosen, ...flags })).findings;
    expect([finding.action, fullCauseOf(finding).slice(-ending.length)]).toEqual(['deny', ending]);
  });
});

test.each([
  [['-'], BAD, 1],
  [['-'], HEAD, 0],
  [['-'], '', 2],
  [['-'], `${HEAD}immutable: true`, 0],
  [['-', '--fail-on=warn'], `${HEAD}immutable: true`, 1],
  [['missing.yaml'], '', 2],
  [['-', '--format=xml'], HEAD, 2],
])('check %j exits as it should (%#)', async (args, input, status) => {
  expect((await secretgate(['check', ...args], { input })).status).toBe(status);
});

test('braces in a comment after a JSON object start no other', async () => {
  const text = `${JSON.stringify(secret('shop', 'db', { stringData: { password: CANARY } }))}\n# { "a": 1 },\n# { "b": 2 },\n`;
  expect(await checked({ 'a.yaml': text })).toMatchObject({ failed: [], found: ['a.yaml:1 gitops-string-data'] });
});
