import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { expect, test } from 'vitest';
import { github } from '../../src/report/github.ts';
import { CANARY, LAST_APPLIED, leaksIn, objectOf, secret } from '../harness/manifests.ts';
import { scratch, scratchFile } from '../harness/processes.ts';
import { secretgate } from '../harness/secretgate.ts';

const HOSTILE = '<a>&"]]>[x](y){0}\n::error::x\u001b[31m\u0000';
const FILE = '::odd, file%.yaml';
const policy = scratchFile({ rules: { 'secret-read-access': 'deny' } });

const cwd = scratch({
  [FILE]: {
    kind: 'List',
    items: [
      // Kubernetes takes nearly any name for a role, so that is where hostile text can be shown.
      objectOf('rbac.authorization.k8s.io/v1', 'Role', 'shop', HOSTILE, {
        rules: [{ apiGroups: [''], resources: ['secrets'], verbs: ['get'] }],
      }),
      secret('shop', HOSTILE, {
        stringData: { [HOSTILE]: CANARY },
        data: { password: CANARY },
        annotations: { [LAST_APPLIED]: CANARY },
      }),
    ],
  },
  'broken.yaml': `kind: Secret\npassword: "${CANARY}`,
  'shape.yaml': { ...secret('shop', 'a'), immutable: CANARY },
  'template.yaml': `{{ if .Values.a }}\npassword: ${CANARY}\n{{ end }}`,
  'kustomization.yaml': {
    secretGenerator: [{ name: 'a', literals: [`token=${CANARY}`, CANARY], files: [`password=${CANARY}`] }],
  },
  'warning.yaml': secret('shop', 'frozen', { immutable: true }),
});
const output = async (format) => (await secretgate(['check', '--policy', policy, '--format', format], { cwd })).stdout;

test.each(['text', 'json', 'sarif', 'junit', 'github'])(
  '%s shows no value and no control character, on any path',
  async (format) => {
    const result = await secretgate(['check', '.', 'missing.yaml', '--format', format], { cwd });
    expect(result.status).toBe(2);
    for (const file of ['broken', 'shape', 'template', 'kustomization', 'missing'])
      expect(result.stdout).toContain(`${file}.yaml`);
    expect(leaksIn(result.output)).toEqual([]);
    expect(result.output).not.toMatch(/[^\P{Cc}\n]/u);
  },
);

test('text is grouped by file, with the line, the fix and a summary', async () => {
  const text = await output('text');
  expect(text).toContain(`warning.yaml
  1: warn [immutable-unversioned] Secret shop/frozen: it can never be rotated in place, and its name has no version.
      Version its name, e.g. "frozen-v1", or drop "immutable".`);
  expect(text).toContain('6 findings (4 deny, 2 warn, 0 record) in 4 objects; 2 not checked; 2 errors');
  expect(text).not.toMatch(/^\s*::/m);
});

test('json has the documented fields', async () => {
  const { findings, errors } = JSON.parse(await output('json'));
  expect(findings.at(-1)).toEqual({
    rule: 'immutable-unversioned',
    action: 'warn',
    kind: 'Secret',
    namespace: 'shop',
    name: 'frozen',
    message: expect.stringContaining('Version its name'),
    file: 'warning.yaml',
    line: 1,
  });
  expect([findings[0].name, errors[0].file]).toEqual([HOSTILE, 'broken.yaml']);
});

test('sarif escapes links, parameters and paths', async () => {
  const [{ results, tool, invocations }] = JSON.parse(await output('sarif')).runs;
  expect(results[0].message.text).toContain('\\[x\\](y){{0}}');
  expect(results[0].locations[0].physicalLocation.artifactLocation.uri).toBe('%3A%3Aodd%2C%20file%25.yaml');
  expect(tool.driver.rules.map(({ id }) => id)).toEqual(expect.arrayContaining(results.map(({ ruleId }) => ruleId)));
  expect(invocations[0].executionSuccessful).toBe(false);
});

test('junit is well-formed, and fails what fails the command', async () => {
  const xml = await output('junit');
  expect(XMLValidator.validate(xml)).toBe(true);
  const { testsuite } = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '' }).parse(xml).testsuites;
  expect(testsuite).toMatchObject({ tests: '10', failures: '4', errors: '2', skipped: '2' });
  expect(testsuite.testcase[0].failure.message).toContain('<a>&"]]>');
});

test('github has one command for each finding, and none that a manifest wrote', async () => {
  const commands = (await output('github')).split('\n').filter((line) => line.startsWith('::'));
  expect(commands).toHaveLength(10);
  expect(commands[0]).toMatch(
    /^::error file=%3A%3Aodd%2C file%25.yaml,line=1,title=secret-read-access::\.\/::odd, file%25.yaml:1: Role shop\/.*\?::error/,
  );
  expect(
    github({
      findings: [],
      notChecked: [{ message: '%0A' }],
      errors: [],
      notes: [],
      allowlisted: [],
      policy: { source: 'file', file: 'a' },
      tally: () => 0,
    }),
  ).toContain('::%250A');
});
