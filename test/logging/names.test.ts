import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { showKey, WITHHELD } from '../../src/values/names.ts';
import { TEMPLATED } from '../../src/values/placeholder.ts';
import { fakeServer } from '../harness/http.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, leaksIn, secret, workload } from '../harness/manifests.ts';
import { scratch } from '../harness/processes.ts';
import { policyOf, reviewOf } from '../harness/reviews.ts';
import { certificate, kubeconfigFor, secretgate, startWebhook } from '../harness/secretgate.ts';

const HEAD = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n';
const { key: PEM } = await certificate();
const PEM_LINES = PEM.trim().split('\n').slice(1, -1);

// In each file a value has become a name.
const cwd = scratch({
  'assignment.yaml': `${HEAD}stringData:\n  user: app\n  password=${CANARY}: x\n`,
  'indentation.yaml': `${HEAD}stringData:\n  password:\n  ${CANARY}: x\n`,
  'nested.yaml': `${HEAD}data:\n  password=${CANARY}:\n    a: b\n`,
  'name.yaml': `apiVersion: v1\nkind: Secret\nimmutable: true\nmetadata:\n  namespace: ${CANARY}\n  name: db\n    ${CANARY}\n`,
  'label.yaml': `${HEAD}  labels:\n    ${CANARY}: [a]\n`,
  'reference.yaml': workload('Deployment', { containers: [{ envFrom: [{ secretRef: { name: CANARY } }] }] }),
  'kustomization.yaml': {
    secretGenerator: [{ name: 'a', envs: ['a.env'], literals: [`${CANARY}=q8Zr2LmX0vB7nT4kWc9Y`] }],
  },
  'a.env': `USER=app\nKEY=${PEM}${PEM}DB_PASSWORD=x\n`,
});

test.each(['text', 'json', 'sarif', 'junit', 'github'])(
  'check in %s shows no value that has become a name',
  async (format) => {
    const { stdout, output } = await secretgate(['check', '--all', '--format', format], { cwd });
    for (const file of readdirSync(cwd)) expect(stdout).toContain(file);
    expect([leaksIn(output), PEM_LINES.filter((line) => output.includes(line.slice(0, 8)))]).toEqual([[], []]);
  },
);

test('it gives the line instead', async () => {
  const { stdout } = await secretgate(['check', 'assignment.yaml', 'kustomization.yaml'], { cwd });
  expect(stdout).toMatch(/sets keys "user", \(withheld\) through stringData.* see line 7\./);
  expect(stdout).toMatch(/2: deny .* keys "KEY", "PEM", "DB_PASSWORD"/);
});

test('nor does the error for a policy', () => {
  expect(() => policyOf(`password=${CANARY}: x`)).toThrow('policy.yaml:1: (withheld) is an unknown key');
});

test('nor a response, a log line or an Event', async () => {
  const api = await fakeServer(() => ({}));
  const webhook = await startWebhook({ kubeconfig: kubeconfigFor(api.url), args: ['--log-level=trace'] });
  const stringData = { [CANARY]: '${A}', [`password=${CANARY}`]: 'x' };
  const answers = [];
  for (const name of ['db', CANARY]) {
    const object = secret('shop', name, { stringData, immutable: true, type: CANARY });
    answers.push((await webhook.post('/validate', reviewOf({ ...WRITERS.argo, object }))).text);
  }
  await webhook.stop('SIGINT');
  api.stop();
  for (const output of [answers.join(), webhook.output, JSON.stringify(api.requests)])
    expect([output, leaksIn(output)]).toEqual([expect.stringContaining('(withheld)'), []]);
});

const words = (text) => text.trim().split(/\s+/);

test.each(
  words(`password DB_PASSWORD tls.crt .dockerconfigjson s3AccessKey S3_SECRET oauth2ClientSecret k8sToken Neo4jPassword
  ConnectionStrings__Db1 id_ed25519 AUTH0_CLIENT_ID user1Password rsa4096.pem 01-init.sql X509Certificate awsS3Key2`),
)('the key %s is shown', (key) => {
  expect(showKey(key)).toBe(key);
});

test('what a template makes of a key is shown as an expression', () => {
  expect(showKey(`${TEMPLATED}-password`)).toBe('{{…}}-password');
});

test.each(
  words(`a=b a:b pass/word Zq7vT2mXw9Lk4RbN Tr0ut-Lantern-88 9f86d081884c7d659a2feaa0c55ad015 ghp_abcdefghijklmnopqrstuvwxyz
  MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7`),
)('the key %s is withheld', (key) => {
  expect(showKey(key)).toBe(WITHHELD);
});
