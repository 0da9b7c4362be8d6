// Files that are no manifests, and from which manifests are made.
import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { checked } from '../harness/check.ts';
import { CANARY, leaksIn } from '../harness/manifests.ts';

const OUTSIDE = 'plaintext-outside-secret';
const VALUES = `db:\n  password: ${CANARY}\n`;
const CHART = { 'Chart.yaml': 'name: shop' };
const KEY = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
const template = (kind, data) => `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: a\ndata:\n  ${data}\n`;

test.each([
  [
    'values that helmfile renders',
    { 'a/shop.gotmpl': `tag: {{ .Values.tag }}\n${VALUES}` },
    `a/shop.gotmpl:3 ${OUTSIDE}`,
  ],
  [
    'values inside a helmfile',
    { 'helmfile.yaml': `releases:\n- name: a\n  values:\n  - password: ${CANARY}\n` },
    `helmfile.yaml:4 ${OUTSIDE}`,
  ],
  [
    'a file that a helmfile names, whatever its name',
    { 'helmfile.yaml': 'environments:\n  prod:\n    values: [.envs/prod.conf]\n', '.envs/prod.conf': VALUES },
    `.envs/prod.conf:2 ${OUTSIDE}`,
  ],
  [
    'a file that a helmfile names through a template',
    {
      'helmfile.yaml': 'releases:\n- name: a\n  values:\n  - envs/{{ .Environment.Name }}/a.conf\n',
      'envs/prod/a.conf': VALUES,
    },
    `envs/prod/a.conf:2 ${OUTSIDE}`,
  ],
  ["values in a chart's subfolder", { ...CHART, 'sites/north.yaml': VALUES }, `sites/north.yaml:2 ${OUTSIDE}`],
  ['values in a hidden folder', { '.helm/prod.yaml': VALUES }, `.helm/prod.yaml:2 ${OUTSIDE}`],
  ['values whose name only resembles a tool', { 'composer.yaml': VALUES }, `composer.yaml:2 ${OUTSIDE}`],
  ['values beside a chart', { ...CHART, 'prod.json': { password: CANARY } }, `prod.json:1 ${OUTSIDE}`],
  [
    'values that an Application names',
    {
      'apps/shop.yaml': {
        apiVersion: 'argoproj.io/v1alpha1',
        kind: 'Application',
        spec: { source: { path: 'shop', helm: { valueFiles: ['../envs/prod.yaml'] } } },
      },
      'envs/prod.yaml': `stages: [a]\n${VALUES}`,
    },
    `envs/prod.yaml:3 ${OUTSIDE}`,
  ],
  [
    'a dotfile that a template loads',
    {
      ...CHART,
      'templates/a.yaml': template('Secret', 'auth: {{ .Files.Get ".htpasswd" }}'),
      '.htpasswd': `a:${CANARY}`,
    },
    '.htpasswd:1 plaintext-in-git',
  ],
  ...['default (b64enc "Ot-ter-41")', 'default 48291377', 'default `Ot-ter-41`'].map((fallback) => [
    fallback,
    { ...CHART, 'templates/a.yaml': template('Secret', `password: {{ $given | ${fallback} }}`) },
    'templates/a.yaml:6 plaintext-in-git',
  ]),
  ...[`$password := "${CANARY}"`, `printf "amqp://app:${CANARY}@%s" $host`].map((expression) => [
    expression.replace(CANARY, '...'),
    { ...CHART, 'templates/_a.tpl': `\n{{ ${expression} }}` },
    `templates/_a.tpl:2 ${OUTSIDE}`,
  ]),
  [
    'a Secret whose branches are no YAML together',
    {
      ...CHART,
      'templates/a.yaml': template('Secret', `password: ${btoa(CANARY)}`).replace(
        'name: a',
        'labels:\n  {{- if .Values.a }}\n    a: b\n  {{- else }}\n    {}\n  {{- end }}',
      ),
    },
    'templates/a.yaml:11 plaintext-in-git',
  ],
  [
    'a file that Jsonnet imports into a Secret',
    { 'a.jsonnet': "{ kind: 'Secret', data: { password: std.base64(importstr 'db.txt') } }", 'db.txt': CANARY },
    'db.txt:1 plaintext-in-git',
  ],
  [
    'a file that a template loads into a Secret',
    {
      ...CHART,
      'templates/a.yaml': template('Secret', 'tls.key: {{ .Files.Get "pki/web.key" | b64enc }}'),
      'pki/web.key': KEY,
    },
    'pki/web.key:1 plaintext-in-git',
  ],
  [
    'files that a template loads by a pattern',
    {
      ...CHART,
      'templates/a.yaml': template('ConfigMap', '{{ (.Files.Glob "conf/*").AsConfig }}'),
      'conf/app.ini': `port = 80\npassword = ${CANARY}\n`,
    },
    `conf/app.ini:2 ${OUTSIDE}`,
  ],
  [
    "a template's default",
    { ...CHART, 'templates/a.yaml': template('ConfigMap', `login: {{ default "${CANARY}" .Values.db.password }}`) },
    `templates/a.yaml:6 ${OUTSIDE}`,
  ],
  [
    'a field of Jsonnet',
    { 'a.libsonnet': `local host = 'db';\n{\n  db+:: { host: host, password: '${CANARY}' },\n}\n` },
    `a.libsonnet:3 ${OUTSIDE}`,
  ],
  [
    'a Secret in Jsonnet',
    { 'a.jsonnet': `{\n  apiVersion: 'v1', kind: 'Secret',\n  data: { token: std.base64('${CANARY}') },\n}\n` },
    'a.jsonnet:3 plaintext-in-git',
  ],
  [
    "the default of a Jsonnet function's parameter, before a local",
    { 'a.jsonnet': `function(\n  DB_PASSWORD='${CANARY}',\n)\nlocal a = 1;\n{}` },
    `a.jsonnet:2 ${OUTSIDE}`,
  ],
  ['a comment of Jsonnet', { 'a.jsonnet': `{\n  // token: '${'4e9a'.repeat(8)}',\n}\n` }, `a.jsonnet:2 ${OUTSIDE}`],
  ['a token with a colon', { 'token.txt': '731904:Otter-bank\n' }, `token.txt:1 ${OUTSIDE}`],
  ['a list of users', { 'basic.txt': `app: ${CANARY},admin\n` }, `basic.txt:1 ${OUTSIDE}`],
  ['a file that is named as one', { 'signing.secret': 'otterbank' }, `signing.secret:1 ${OUTSIDE}`],
  [
    'a file that Jsonnet imports',
    { 'a.jsonnet': "{ config: importstr 'app.ini' }", 'app.ini': `password = ${CANARY}\n` },
    `app.ini:1 ${OUTSIDE}`,
  ],
])('a credential is found in %s', async (_, files, finding) => {
  const report = await checked(files);
  expect(report).toMatchObject({ found: [finding], failed: [] });
  expect(leaksIn(JSON.stringify(report))).toEqual([]);
});

test('what is computed is no credential', async () => {
  const report = await checked({
    ...CHART,
    'templates/a.yaml': template(
      'Secret',
      'password: {{ index $old.data (.Values.existingKey | default "password") }}',
    ),
    '.github/workflows/helmfile-apply.yaml': 'permissions: { id-token: write }\njobs: {}\n',
    '.secrets.baseline': `{"hashed_secret": "${'4e9a'.repeat(10)}"}`,
    'c/Chart.yaml': 'name: c',
    'c/templates/b.yaml': '{{ if and .Values.password (eq (.Values.mode | default "bundled") "a") }}{{ end }}',
    'c/templates/a.yaml': 'secretKeyRef:\n  key: {{ default "password" .Values.DB_SECRET_KEY }}\n',
    'a.gotmpl': 'password: {{ requiredEnv "PASSWORD" }}\ntoken: ref+vault://shop#/token\n',
    'a.jsonnet': "function(password) { password: password, token: std.extVar('token'), secret: '%s' % password }",
  });
  expect(report).toMatchObject({ found: [], failed: [] });
});

test('a source of manifests that is not read, or only in part, is listed with its reason', async () => {
  const { notChecked, skipped } = await checked({ 'a.cue': 'a: 1', 'b.jsonnet': '{}' });
  expect([skipped, notChecked.map(({ reason }) => reason)]).toEqual([
    ['a.cue', 'b.jsonnet'],
    ['other source', 'jsonnet'],
  ]);
});

test("another tool's file is listed if it seems to hold a credential, and judged if it is named", async () => {
  const files = { 'compose.yaml': VALUES, 'mkdocs.yml': 'theme: plain' };
  expect(await checked(files)).toMatchObject({ found: [], skipped: ['compose.yaml:2'] });
  expect((await checked(files, { paths: ['compose.yaml'] })).found).toEqual([`compose.yaml:2 ${OUTSIDE}`]);
});

test("the variables of Ansible's hosts are judged, unless they are looked up or encrypted", async () => {
  const report = await checked({
    'inventory/group_vars/all.yml': `k3s_version: v1\nk3s_token: ${CANARY}\n`,
    'host_vars/a.yml':
      'db_password: "{{ vault_db_password }}"\napi_token: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  6231336539666234\n',
  });
  expect(report).toMatchObject({ found: [`inventory/group_vars/all.yml:2 ${OUTSIDE}`], failed: [] });
  expect(leaksIn(JSON.stringify(report))).toEqual([]);
});

const ASSIGNED = `# ours\nDB_PASSWORD=${CANARY}\n`;

test.each([
  ['app.pem', `\n${KEY}`],
  ['keys/id_ed25519', `\n${KEY}`],
  ['id_rsa.prod', `\n${KEY}`],
  ['.netrc', `\nmachine a login app password ${CANARY}\n`],
  ['auth', `\nadmin:$apr1$saltsalt$${'Kq7'.repeat(7)}\n`],
  ['.env', ASSIGNED],
  ['.env.prod', ASSIGNED],
  ['app.properties.tmpl', ASSIGNED],
  ['values.yaml.bak', VALUES],
  ['app.cfg.20270101', ASSIGNED],
  ['values.yaml~', VALUES],
  ['shop.values', VALUES],
  ['app.json', `{\n"db": "app:${CANARY}@tcp(db:3306)/shop"}`],
  ['decrypt.sh', `set -e\nopenssl enc -d -pass pass:${CANARY}\n`],
  ['realm.json', `{\n"clientSecret": "${CANARY}"}`],
  ['install.sh', `set -e\nkubectl create secret generic db --from-literal=password=${CANARY}\n`],
  ['keystore.sh', `set -e\nopenssl pkcs12 -export -passout pass:${CANARY}\n`],
  ['templates/a.yaml', `a: b\nc: {{ \`{"auths":{"r":{"password":"${CANARY}"}}}\` | b64enc }}\n`],
])('finds the credential in %s, in a folder and by its name', async (file, text) => {
  const path = file.startsWith('templates') ? file : `src/main/k8s/${file}`;
  const files = { ...CHART, [path]: text };
  const report = await checked(files);
  expect(report.findings.map(({ rule, line, action }) => [rule, line, action])).toEqual([[OUTSIDE, 2, 'warn']]);
  expect(leaksIn(JSON.stringify(report.findings))).toEqual([]);
  expect((await checked(files, { paths: [path] })).found).toEqual(report.found);
});

test('leaves prose, programs and binary files alone, and lists a text that is too large', async () => {
  const names = ['README.md', 'main.go', 'src/test/resources/a.properties', 'locales/de.json', 'a.md.bak'];
  const report = await checked({
    ...Object.fromEntries(names.map((name) => [name, ASSIGNED])),
    'bin/tool': `\0${ASSIGNED}`,
    'edit.sh': "sed -e '/^token=/d' -e 's|PASSWORD=.*|PASSWORD=$new|' a\n",
    Makefile: 'a:\n\tpassword=$$(pwgen) && echo "me ALL=NOPASSWD:ALL"\n',
    '.github/workflows/a.yml': 'permissions:\n  id-token: write\n',
    kubectl: '\0'.repeat(33 * 1024 * 1024),
    'postman.json': '[{"key": "showPassword",\n "value": false,\n "a": 1}]',
    'dump.sql': 'x'.repeat(33 * 1024 * 1024),
  });
  expect(report).toMatchObject({ found: [], failed: [], skipped: ['dump.sql'] });
});

test('a file that is named like a credential, and holds one word, is one', async () => {
  const { found } = await checked({ 'password.txt': 'otterbank\n', 'notes.txt': 'otterbank\n' });
  expect(found).toEqual([`password.txt:1 ${OUTSIDE}`]);
});

test.each([
  ['secret.yaml.bak', `data:\n  tls.key: ${btoa(KEY)}\n`],
  ['secrets/db.properties', ASSIGNED],
  ['secrets/.env.prod', ASSIGNED],
  ['secrets/a.json', `{"password": "${CANARY}"}`],
])('strict denies %s, as a private key or as marked for SOPS', async (file, text) => {
  const files = {
    '.sops.yaml': 'creation_rules:\n- path_regex: ^secrets/\n',
    'secrets/README': 'Ask us.',
    [file]: text,
  };
  const { findings } = await checked(files, { policy: { level: 'strict' } });
  expect(findings.filter(({ action }) => action === 'deny').map((one) => one.file.endsWith(file))).toEqual([true]);
});

test.each([
  ['.env', 'URL=postgres://app:Summer-Secret:2024xyzQ@db/x', 'Summer'],
  ['a.sh', 'mysql -pOpenSesamePass=Zx81kQp0', 'Sesame'],
])('takes no part of a password in %s for the name of a setting', async (file, text, part) => {
  const { findings } = await checked({ [file]: text });
  expect(findings.map(({ cause }) => cause.includes(part))).toEqual([false]);
});

test.each([
  [`#! ours\n${template('Secret', `a: ${btoa(KEY)}`)}`, ['input:7 plaintext-in-git'], []],
  [`--- {apiVersion: v1, kind: Secret, stringData: {a: b}}`, ['input:1 gitops-string-data'], []],
  ['\u001f\0\0', [], ['input:1']],
])('a named file of no known type, %#', async (text, found, skipped) => {
  expect(await checked({ input: text }, { paths: ['input'] })).toMatchObject({ found, skipped });
});

test('a broken manifest is an error, and its credential is found all the same', async () => {
  const report = await checked({ 'a.yaml': template('ConfigMap', `a: [\n  url: redis://app:${CANARY}@cache`) });
  expect([report.found, report.failed.length]).toEqual([[`a.yaml:7 ${OUTSIDE}`], 1]);
});

test("a template with Terraform's directives is read as one, and is no error", async () => {
  const text = template('ConfigMap', `password: ${CANARY}\n%{ for one in all ~}\n  a: b\n%{ endfor ~}`);
  expect(await checked({ 'a.yaml.tmpl': text })).toMatchObject({ found: [`a.yaml.tmpl:6 ${OUTSIDE}`], failed: [] });
});

test('a keystore that shows a private key is a credential', async () => {
  const shroudedKeyBag = Buffer.from('3082000530820001060b2a864886f70d010c0a0102a082', 'hex');
  const report = await checked({ 'server.p12': Buffer.concat([shroudedKeyBag, Buffer.from(CANARY)]) });
  expect(report).toMatchObject({ found: [`server.p12:1 ${OUTSIDE}`], skipped: [] });
  expect(leaksIn(JSON.stringify(report))).toEqual([]);
});

test('another binary keystore is listed as not checked, and a store of trusted certificates is not', async () => {
  const binary = Buffer.from([0xfe, 0xed, 0xfe, 0xed, 0, 0, 0, 2]);
  const report = await checked({
    'server.jks': binary,
    'zero-trust.p12.bak': binary,
    'truststore.jks': binary,
    'logo.dat': binary,
  });
  expect([report.skipped, report.exitStatus('warn')]).toEqual([['server.jks', 'zero-trust.p12.bak'], 0]);
});

test('each file that git-crypt has encrypted is listed once, and is no credential, but its key is not passed for one', async () => {
  const locked = Buffer.from('\0GITCRYPT\0\xff\xfe\x80', 'latin1');
  const names = ['a.env', 'a.sops.yaml', 'a.yaml', 'notes.conf', 'tls.key'];
  const generating = (file) => ({
    resources: ['a.yaml'],
    secretGenerator: [{ name: 'a', envs: ['a.env'], files: [file, 'a.yaml'] }],
  });
  const files = Object.fromEntries(names.map((name) => [name, locked]));
  const report = await checked({ ...files, 'kustomization.yaml': generating('tls.key') });
  expect([report.found, report.failed, report.skipped.sort()]).toEqual([[], [], names]);
  expect(report.notChecked.map(({ reason }) => reason)).toEqual(names.map(() => 'git-crypt'));
  const key = Buffer.from('\0GITCRYPTKEY\0\xff\xfe\x80', 'latin1');
  const { found } = await checked({ ...files, key, 'kustomization.yaml': generating('key') });
  expect(found).toEqual(['key:1 plaintext-in-git']);
  expect((await checked({ exported: key })).found).toEqual([`exported:1 ${OUTSIDE}`]);
});

test("a chart's unit test that is not quite YAML is listed, and a manifest with the same fault is an error", async () => {
  const body = 'tests:\n  - asserts:\n      - containsDocument:\n          kind: Secret\n      - pattern: "\\s"\n';
  const report = await checked({ 'a_test.yaml': `suite: a\n${body}`, 'b.yaml': `kind: A\nsuite: a\n${body}` });
  expect([report.skipped, report.failed]).toEqual([
    ['a_test.yaml:6'],
    ['b.yaml:7 not valid YAML: unknown escape sequence'],
  ]);
});

test.each([
  [`{{- define "shop.db.password" -}}\n${CANARY}\n{{- end }}`, 1],
  [`auth: {{ htpasswd "admin" "${CANARY}" }}`, 1],
  ['{{- define "shop.passwordKey" -}}\nadmin-password\n{{- end }}', 0],
  [`a: {{ toString "user=app password='${CANARY}'" | b64enc }}`, 1],
  ['{{ if eq (default "not-external" .Values.password) "external" }}{{ end }}', 0],
  ['{{ define "shop.serviceAccountKey" }}example.com/account{{ end }}', 0],
  ['{{ define "shop.secret.password" }}password{{ end }}', 0],
  ['auth: {{ htpasswd "admin" .Values.password }}', 0],
])('a password that a template defines, hashes or encodes: case %#', async (template, amount) => {
  const report = await checked({ 'Chart.yaml': 'name: a', 'templates/_helpers.tpl': template });
  expect(report.found).toEqual(Array(amount).fill(`templates/_helpers.tpl:1 ${OUTSIDE}`));
  expect(leaksIn(JSON.stringify(report))).toEqual([]);
});

test.each(['../base', '../base/a.yaml'])('an overlay is listed if %s is outside the paths', async (resource) => {
  const files = {
    'base/a.yaml': { apiVersion: 'v1', kind: 'Service', metadata: { name: 'a' } },
    'base/kustomization.yaml': { resources: ['a.yaml'] },
    'prod/kustomization.yaml': { resources: [resource, 'https://example.com/a.yaml'] },
  };
  const skipped = async (options) => (await checked(files, options)).skipped;
  expect(await skipped({ paths: ['prod'] })).toEqual(['prod/kustomization.yaml']);
  expect(await skipped({ paths: ['prod', 'base'] })).toEqual([]);
});

test('a template may set a key in data or else in stringData, and a literal in either is found', async () => {
  const found = async (data) => {
    const branches = `{{ if .Values.on }}\nstringData:\n  password: {{ .Values.a }}\n{{ else }}\ndata:\n  password: ${data}\n{{ end }}`;
    return (await checked({ 'Chart.yaml': 'name: a', 'templates/a.yaml': `kind: Secret\n${branches}` })).found;
  };
  expect(await found('{{ b64enc .Values.a }}')).toEqual([]);
  expect(await found(btoa(CANARY))).toEqual(['templates/a.yaml:7 plaintext-in-git']);
});

test.each([
  { 'values.yaml.gotmpl': 'host: {{ .Values.host }}\n' },
  { 'a.libsonnet': '{}', 'b.yaml': 'host: {{ host }}\n{{ more }}\n' },
])('clean sources alone pass, and are listed: %j', async (files) => {
  const report = await checked(files);
  expect([report.exitStatus('warn'), report.notChecked.length]).toEqual([0, Object.keys(files).length]);
});

test('a text file whose name starts with password is one, if it is a single word', async () => {
  const files = { 'password-of-admin.txt': 'sesame\n', 'password-rules.txt': 'Use at least twelve letters\n' };
  expect((await checked(files)).found).toEqual([`password-of-admin.txt:1 ${OUTSIDE}`]);
});

test("the API server's static tokens are found, and other tables are not read", async () => {
  const table = `token,user,uid\n${'Kq7'.repeat(8)},admin,1\n`;
  const report = await checked({ 'known_tokens.csv': table, 'orders.csv': table });
  expect(report.found).toEqual([`known_tokens.csv:2 ${OUTSIDE}`]);
  expect(JSON.stringify(report)).not.toContain('Kq7');
});

test('a private key without its header is found, once, and a public one is not', async () => {
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const realm = (key, type) => ({ config: { a: [key.export({ type, format: 'der' }).toString('base64')] } });
  const { found } = await checked({
    'a.json': JSON.stringify(realm(privateKey, 'pkcs1')),
    'b.json': JSON.stringify(realm(privateKey, 'pkcs8')),
    'c.json': JSON.stringify(realm(publicKey, 'spki')),
    'd.pem': privateKey.export({ type: 'pkcs8', format: 'pem' }),
  });
  expect(found.sort()).toEqual(['a.json', 'b.json', 'd.pem'].map((file) => `${file}:1 ${OUTSIDE}`));
});

test('a private key in a file that is named like YAML is found', async () => {
  const { found } = await checked({ 'a.yaml': KEY, 'b.yaml': `---\n# Ours\n\n${KEY}` });
  expect(found).toEqual([`a.yaml:1 ${OUTSIDE}`, `b.yaml:4 ${OUTSIDE}`]);
});

test.each([
  ['of ESPHome', 'apps/lamp.yaml', 'wifi:\n  password: !secret wifi_password\n', 0],
  ['of ESPHome, beside a password', 'apps/lamp.yaml', `a:\n  password: !secret a_b\nb:\n  password: ${CANARY}\n`, 1],
  ['of Helm, which drops it', 'apps/values.yaml', 'db:\n  password: !secret open_sesame\n', 1],
])('a !secret tag in a file %s', async (_, file, text, amount) => {
  expect((await checked({ [file]: text })).found).toHaveLength(amount);
});
