import { expect, test } from 'vitest';
import { checked } from '../harness/check.ts';
import { CANARY, LAST_APPLIED, leaksIn, objectOf, secret } from '../harness/manifests.ts';
import { scratch } from '../harness/processes.ts';
import { secretgate } from '../harness/secretgate.ts';

const HEAD = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n';
const DATA = `data:\n  password: ${btoa(CANARY)}\n`;
const BAD = `${HEAD}stringData:\n  password: ${CANARY}\n`;
const MAP = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\ndata:\n  colour: green\n';
const nested = secret('shop', 'db', { stringData: { password: CANARY } });
const indented = (text, spaces) => text.replace(/^(?=.)/gm, ' '.repeat(spaces));
const foundIn = async (files) => {
  const report = await checked(typeof files === 'string' || files.kind ? { 'a.yaml': files } : files);
  expect([report.failed, leaksIn(JSON.stringify(report.findings))]).toEqual([[], []]);
  return report.found;
};

test.each([
  ['a repeated section', `${HEAD}${DATA}data:\n  user: YQ==\n`, 'a.yaml:6 plaintext-in-git'],
  ['a repeated key', `${BAD}  password: $(PASSWORD)\n`, 'a.yaml:6 gitops-string-data'],
  ['a missing separator', `${HEAD}${DATA}${MAP}`, 'a.yaml:6 plaintext-in-git'],
  ['two missing separators', `${MAP}${HEAD}${DATA}${MAP}`, 'a.yaml:12 plaintext-in-git'],
  [
    'a separator glued to the line before',
    `${HEAD}stringData:\n  password: "${CANARY}"---\n${MAP}`,
    'a.yaml:6 gitops-string-data',
  ],
  ['a separator glued to the line after', `${BAD}---${MAP}`, 'a.yaml:6 gitops-string-data'],
  ['a JSON array', JSON.stringify([nested]), 'a.yaml:1 gitops-string-data'],
  ['a comment above JSON', `// exported\n${JSON.stringify(nested)}`, 'a.yaml:2 gitops-string-data'],
])('a value behind %s is found once', async (_, text, finding) => {
  expect(await foundIn(text)).toEqual([finding]);
});

test('a broken document hides no other, and braces elsewhere do not make it a template', async () => {
  const report = await checked({ 'a.yaml': `${MAP}  note: "{{ .Values.a }}"\n---\n${HEAD}data: [\n---\n${BAD}` });
  expect(report).toMatchObject({
    found: ['a.yaml:20 gitops-string-data'],
    failed: [expect.stringContaining('not valid YAML')],
    skipped: [],
  });
});

test.each([
  ['tasks.json', '{\n  // Note: a\n  "group": { "kind": "build" }\n}'],
  ['alerts.yaml', 'global:\n  url: {{.url}}\n'],
  ['site.yaml', 'title: a: b\n'],
])('%s is plainly no manifest, so it is only listed', async (name, text) => {
  const report = await checked({ [name]: text, 'ok.yaml': MAP });
  expect([report.skipped.length, report.exitStatus('warn')]).toEqual([1, 0]);
});

test.each([
  ['an OpenShift Template', { apiVersion: 'template.openshift.io/v1', kind: 'Template', objects: [nested] }],
  [
    'a policy object',
    {
      apiVersion: 'a.io/v1',
      kind: 'Policy',
      spec: { templates: [{ objectDefinition: { spec: [{ objectDefinition: nested }] } }] },
    },
  ],
  [
    'a Kyverno generate rule',
    {
      apiVersion: 'kyverno.io/v1',
      kind: 'ClusterPolicy',
      spec: {
        rules: [
          { generate: { apiVersion: 'v1', kind: 'Secret', name: 'db', data: { stringData: nested.stringData } } },
        ],
      },
    },
  ],
  ['Helm values', JSON.stringify({ extraObjects: [nested] })],
  ['an Ansible task', JSON.stringify([{ name: 'Make it', 'kubernetes.core.k8s': { definition: nested } }])],
  ['text in a ResourceSet', { apiVersion: 'a.io/v1', kind: 'ResourceSet', spec: { resourcesTemplate: `---\n${BAD}` } }],
  [
    'text inside text',
    { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', spec: { values: `extra:\n  - |\n${indented(BAD, 4)}` } },
  ],
])('a Secret inside %s gets the same rule, once', async (_, file) => {
  expect(await foundIn(file)).toEqual(['a.yaml:1 gitops-string-data']);
});

test('a reference to a Secret is none', async () => {
  expect(
    await foundIn({
      apiVersion: 'a.io/v1',
      kind: 'A',
      spec: { from: [{ kind: 'Secret', name: 'db', immutable: true }] },
    }),
  ).toEqual([]);
});

test('kustomize patches of both kinds, inline and in files, and the generator plugin', async () => {
  const operations = `- op: add\n  path: /data/password\n  value: ${btoa(CANARY)}\n`;
  const found = await foundIn({
    'kustomization.yaml': `patches:\n- patch: |\n${indented(BAD, 4)}- target: { kind: Secret, name: api }\n  patch: |\n${indented(operations, 4)}- target: { kind: Secret, name: mail }\n  path: patch.yaml\n`,
    'patch.yaml': operations,
    'plugin.yaml': `apiVersion: builtin\nkind: SecretGenerator\nmetadata: { name: a }\nliterals:\n- password=${CANARY}\n`,
  });
  expect(found).toEqual([
    'kustomization.yaml:8 gitops-string-data',
    'kustomization.yaml:13 plaintext-in-git',
    'plugin.yaml:5 plaintext-in-git',
    'patch.yaml:3 plaintext-in-git',
  ]);
});

test.each([
  [
    'a SOPS file',
    (metadata) => ({ ...secret('shop', 'db', { metadata }), data: { password: 'ENC[AES256_GCM,data:AA,type:str]' } }),
  ],
  [
    'a SealedSecret',
    (metadata) => objectOf('bitnami.com/v1alpha1', 'SealedSecret', 'shop', 'db', { spec: { template: { metadata } } }),
  ],
])('a last-applied annotation left in %s is judged', async (_, make) => {
  expect(await foundIn(make({ annotations: { [LAST_APPLIED]: JSON.stringify(nested) } }))).toEqual([
    'a.yaml:1 plaintext-in-git',
  ]);
});

test.each([
  ['a list of millions', `a: [${'1,'.repeat(2_000_000)}]`, 'more than 1,500,000 keys and values'],
  ['hundreds of thousands of documents', '--- 1\n'.repeat(200_001), 'limit of 200,000 documents'],
  ['one key over and over', 'a: 1\n'.repeat(100), 'repeated more than 16 times'],
])('%s is refused with its limit', async (_, text, limit) => {
  expect((await checked({ 'a.yaml': text })).failed).toEqual([expect.stringContaining(limit)]);
});

test('too many lines that only Go reads are refused without a word of them', async () => {
  const cwd = scratch({ 'a.yaml': `password: "\\'${CANARY}"\n---\n${`- "\\'${CANARY}"\n`.repeat(65)}` });
  for (const format of ['text', 'json', 'sarif']) {
    const { stdout, stderr } = await secretgate(['check', '--format', format], { cwd });
    expect(stdout + stderr).toContain('the limit of 64 lines');
    expect(stdout + stderr).not.toContain(CANARY);
  }
});

test('millions of empty documents or env lines fit in a small heap', async () => {
  const cwd = scratch({
    'a.yaml': `${'---\n'.repeat(5_000_000)}${BAD}`,
    'kustomization.yaml': { secretGenerator: [{ name: 'a', envs: ['a.env'] }] },
    'a.env': 'a=b\n'.repeat(5_000_000),
  });
  const { stdout } = await secretgate(['check'], { cwd, env: { NODE_OPTIONS: '--max-old-space-size=200' } });
  expect(stdout).toMatch(/5000006: deny[^]*a.env: more than the limit of 100,000 lines/);
});

test('a file in which many keys are each there twice is read, with the earlier values', async () => {
  const twice = Array.from({ length: 40 }, (_, index) => `a${index}: 1\n`.repeat(2)).join('');
  const report = await checked({ 'values.yaml': `${twice}password: ${CANARY}\npassword: ''\n` });
  expect(report).toMatchObject({ found: ['values.yaml:81 plaintext-outside-secret'], failed: [] });
});
