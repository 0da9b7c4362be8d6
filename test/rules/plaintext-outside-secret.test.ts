import { expect, test } from 'vitest';
import { checked, checkFinding } from '../harness/check.ts';
import { CANARY, objectOf, workload } from '../harness/manifests.ts';

const RULE = 'plaintext-outside-secret';
const pod = (container) => ({ containers: [{ name: 'a', ...container }] });
const env = (name, value) => workload('CronJob', pod({ env: [{ name, value }] }));
const object = (apiVersion, kind, fields) => objectOf(apiVersion, kind, 'shop', 'a', fields);
const configMap = (data) => object('v1', 'ConfigMap', { data });
const release = (values) => object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', { spec: { values } });
const application = (helm) => object('argoproj.io/v1alpha1', 'Application', { spec: { sources: [{ helm }] } });
const CIPHERTEXT = `AgB${'aB3/'.repeat(170)}`;

test.each([
  ['env "DB_PASSWORD"', env('DB_PASSWORD', CANARY)],
  ['env "URL"', env('URL', `amqp://app:${CANARY}@queue`)],
  [
    'env "TOKEN"',
    object('example.com/v1', 'Runner', {
      spec: { pool: { template: { spec: pod({ env: [{ name: 'TOKEN', value: CANARY }] }) } } },
    }),
  ],
  ['argument "api-key"', workload('Pod', pod({ args: [`--api-key=${CANARY}`] }))],
  ['argument "requirepass"', workload('Pod', pod({ command: ['redis-server', '--requirepass', CANARY] }))],
  ['setting "PGPASSWORD" of argument "args"', workload('Pod', pod({ args: ['-c', `PGPASSWORD=${CANARY} psql`] }))],
  [
    'field "PASSWORD"',
    JSON.stringify([{ op: 'add', path: '/spec/containers/0/env/-', value: { name: 'PASSWORD', value: CANARY } }]),
  ],
  [
    'setting "connectionPassword" of key "jaas.conf"',
    configMap({ 'jaas.conf': 'Ldap required\n  connectionPassword=secret\n' }),
  ],
  ['setting "password" of key "app.ini"', configMap({ 'app.ini': `[db]\npassword = ${CANARY}\n` })],
  ['Helm value "auth.rootPassword"', release({ auth: { rootPassword: CANARY } })],
  ['Helm value "auth.password"', application({ parameters: [{ name: 'auth.password', value: CANARY }] })],
  ['Helm value "auth.password"', application({ values: `auth:\n  password: ${CANARY}\n` })],
  [
    'field "password"',
    object('external-secrets.io/v1', 'ExternalSecret', {
      spec: { target: { template: { data: { password: CANARY } } } },
    }),
  ],
  ['key "password"', object('bitnami.com/v1alpha1', 'SealedSecret', { spec: { encryptedData: { password: CANARY } } })],
  [
    'field "token"',
    object('isindir.github.com/v1alpha3', 'SopsSecret', {
      spec: { secretTemplates: [{ name: 'a', stringData: { token: CANARY } }] },
    }),
  ],
])('finds %s', async (where, manifest) => {
  expect(await checkFinding(RULE, manifest)).toMatchObject({
    action: 'warn',
    cause: `there is a readable credential in ${where}.`,
  });
});

test.each([
  env('DB_PASSWORD', '$(OTHER)'),
  env('PASSWORD_FILE', '/run/db'),
  env('TOKEN', '/var/run/token'),
  env('USE_TOKEN', 'true'),
  env('TLS_SECRET', 'web-tls'),
  env('MAX_TOKENS', '4096'),
  env('API_KEY', 'your-key-here'),
  env('IMAGE_TOKEN', `sha256:${'a1'.repeat(32)}`),
  release({
    auth: { existingSecret: 'db', secretKeys: { adminPasswordKey: 'admin-password' }, clientSecret: 'client-secret' },
  }),
  configMap({
    'run.sh': 'TOKEN=$(cat /token)\necho "token: $TOKEN"\n# PASSWORD=example1\n',
    'app.py': 'token = f.read()\nself._password = password\n',
  }),
  object('external-secrets.io/v1', 'ExternalSecret', {
    spec: {
      data: [{ secretKey: 'user', remoteRef: { key: 'db' } }],
      target: { template: { data: { password: '{{ .password }}' } } },
    },
  }),
  object('bitnami.com/v1alpha1', 'SealedSecret', { spec: { encryptedData: { password: CIPHERTEXT } } }),
])('is quiet on case %#', async (manifest) => {
  expect(await checkFinding(RULE, manifest)).toBeUndefined();
});

test("reads a chart's values and a configMapGenerator, gives the line inside a text, and leaves other tools' files alone", async () => {
  const values = `image: a\nconfig: |\n  port = 80\n  password = ${CANARY}\n`;
  const generator = { configMapGenerator: [{ name: 'a', envs: ['a.env'] }] };
  const files = {
    'a/Chart.yaml': 'name: a',
    'a/prod.yaml': values,
    'values-prod.yaml': values,
    'compose.yaml': values,
    'kustomization.yaml': generator,
    'a.env': 'A=b\nTOKEN=abc123',
  };
  expect((await checked(files)).found).toEqual(
    ['a/prod.yaml:4', 'values-prod.yaml:4', 'a.env:2'].map((where) => `${where} ${RULE}`),
  );
});
