import { expect, test } from 'vitest';
import { identityOf, withRemark } from '../../src/policy/finding.ts';
import { triageOf } from '../../src/scan/triage.ts';
import { checkFinding } from '../harness/check.ts';
import { objectOf, secret, workload } from '../harness/manifests.ts';
import { scratch } from '../harness/processes.ts';
import { secretgate } from '../harness/secretgate.ts';

const role = (...rules) =>
  objectOf('rbac.authorization.k8s.io/v1', 'Role', 'shop', 'reader', {
    rules: rules.map(([resource, ...verbs]) => ({ apiGroups: [''], resources: [resource], verbs })),
  });
const reading = (...names) =>
  workload('Deployment', { containers: [{ name: 'app', envFrom: names.map((name) => ({ secretRef: { name } })) }] });

test('a finding keeps its identity while its words, its action and its place change', async () => {
  const finding = await checkFinding('secret-read-access', role(['secrets', 'get']));
  const moved = await checkFinding('secret-read-access', role(['pods', 'get'], ['secrets', 'get']));
  const reworded = withRemark({ ...moved, action: 'deny', cause: 'other words' }, { type: 'hidden' });
  expect(moved.path).not.toEqual(finding.path);
  expect(identityOf(reworded)).toBe(identityOf(finding));
});

test.each([
  ['secret-read-access', role(['secrets', 'get']), role(['secrets', 'get', 'list'])],
  ['secret-env', reading('a', 'b', 'c', 'd', 'e', 'f'), reading('a', 'b', 'c', 'd', 'e', 'g')],
  [
    'gitops-string-data',
    secret('shop', 'db', { stringData: { a: 'x' } }),
    secret('shop', 'db', { stringData: { b: 'x' } }),
  ],
  [
    'gitops-string-data',
    secret('shop', 'db', { stringData: { a: 'x' } }),
    secret('pay', 'db', { stringData: { a: 'x' } }),
  ],
  [
    'malformed-value',
    secret('shop', 'db', { data: { password: '' } }),
    secret('shop', 'db', { data: { password: 'x\n' } }),
  ],
])('%s tells two different faults apart (%#)', async (rule, one, other) => {
  expect(identityOf(await checkFinding(rule, one))).not.toBe(identityOf(await checkFinding(rule, other)));
});

test.each([
  [{ action: 'deny', atAdmission: true }, 'deny', 'refused'],
  [{ action: 'warn', wouldDeny: true, atAdmission: true }, 'deny', 'refused'],
  [{ action: 'deny', atAdmission: false, expected: 'unbound role' }, 'deny', 'needs action'],
  [{ action: 'warn', wouldDeny: true, atAdmission: false, expected: 'unbound role' }, 'deny', 'needs action'],
  [{ action: 'warn', atAdmission: true }, 'deny', 'needs action'],
  [{ action: 'warn', expected: 'unbound role' }, 'deny', 'expected'],
  [{ action: 'warn', expected: 'unbound role' }, 'warn', 'needs action'],
  [{ action: 'record' }, 'warn', 'expected'],
  [{ action: 'record' }, 'record', 'needs action'],
])('%j with --fail-on %s is: %s', (finding, failOn, triage) => {
  expect(triageOf(finding, failOn)).toBe(triage);
});

test.each(['text', 'json', 'sarif', 'junit', 'github'])('check says in %s which policy it went by', async (format) => {
  const files = { '.git/HEAD': '', 'db.yaml': secret('shop', 'db') };
  const output = async (more, ...flags) =>
    (await secretgate(['check', 'db.yaml', `--format=${format}`, ...flags], { cwd: scratch({ ...files, ...more }) }))
      .stdout;
  expect(await output({})).toContain('the built-in defaults, as no .secretgate.yaml was found');
  expect(await output({ '.secretgate.yaml': 'mode: warn' })).toContain('the policy .secretgate.yaml');
  expect(await output({ 'mine.yaml': 'mode: warn' }, '--policy=mine.yaml')).toContain('the policy mine.yaml');
});
