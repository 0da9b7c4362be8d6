import { describe, expect, test } from 'vitest';
import { outcomeOf } from '../../src/policy/finding.ts';
import { DENIED_BY_STRICT } from '../../src/policy/levels.ts';
import { messageOf } from '../../src/policy/wording.ts';
import { checked } from '../harness/check.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, fluxLabels, objectOf, secret } from '../harness/manifests.ts';
import { findingOf } from '../harness/reviews.ts';

const strict = { level: 'strict' };
const INLINE = 'gitops-inline-data';
/** The phrase of a wallet whose seed is all zeros. */
const PHRASE = `${'abandon '.repeat(11)}about`;
const byArgo = (data, namespace = 'shop') => ({ object: secret(namespace, 'db', { data }), ...WRITERS.argo });
const credential = byArgo({ password: CANARY });

test('what strict denies never grows', () => {
  expect(DENIED_BY_STRICT).toEqual([INLINE, 'plaintext-outside-secret', 'sops-not-encrypted']);
});

describe('at admission, strict', () => {
  test('denies the credentials in data, and names only those', async () => {
    const finding = await findingOf(INLINE, byArgo({ host: 'db', password: CANARY }), { policy: strict });
    expect(finding).toMatchObject({ action: 'deny', keys: ['password'] });
    expect(messageOf(finding)).toContain('The level strict denies this.');
  });

  test.each([
    [{ 'client-secret': 'XXXXXXXX' }, ['client-secret']],
    [{ host: 'db', password: 'setme', token: CANARY }, ['token', 'password']],
    [
      { NEXTAUTH_SECRET: 'CHANGEME', 'tls.key': 'xxxx', DB_PASSWORD_PROD: 'setme' },
      ['NEXTAUTH_SECRET', 'tls.key', 'DB_PASSWORD_PROD'],
    ],
    [{ password: '$uperSecret1', token: '$token1', DB_PASS: '$dbPassword1' }, ['password']],
    [
      { SECRET_HEADER: 'otter-bank-side', AUTH_HEADER: 'Authentication', TOKEN_HEADER: 'X-OAuth2-Token' },
      ['SECRET_HEADER'],
    ],
    [
      {
        'a.json': '{"password": "$Tr0ng!pw"}',
        'b.yaml': 'a: b\npassword: $ecret123',
        'c.sh': 'a=b\npassword="$db_password"',
      },
      ['a.json', 'b.yaml'],
    ],
    [
      {
        auth_header: 'otterbank',
        AUTHORIZATION_HEADER: 'Bearer otterbank',
        API_KEY_HEADER: 'X-Api-Key',
        TOKEN_HEADER: 'Authorization',
      },
      ['auth_header', 'AUTHORIZATION_HEADER'],
    ],
    [
      {
        url: 'postgres://app:setme@db/shop',
        'app.ini': 'port = 80\npassword = REPLACE_ME\n',
        dsn: 'host=db password=XXXX',
      },
      ['url', 'app.ini', 'dsn'],
    ],
    [
      {
        url: 'postgres://app:${PASSWORD}@REPLACE_ME/shop',
        'app.yaml': '# password: setme\nhost: your-host\ntoken_env: DB_PASSWORD\noverride: true\n',
      },
      undefined,
    ],
    [{ wallet: PHRASE, 'node.toml': `port = 80\nwords = "${PHRASE}"\n` }, ['wallet', 'node.toml']],
    [{ tags: PHRASE.replace('about', 'above'), motd: 'and '.repeat(12).trim() }, undefined],
    [{ SASL_AUTH: 'SCRAM-SHA-512', SECRET_MANAGER: 'db', TOKEN_SIGNING_ALG: 'PS384' }, undefined],
    [
      { REDIS_AUTH: 'redis', DB_PASSWORD: 'db', PASSWORD_MANAGER: 'hunter' },
      ['REDIS_AUTH', 'DB_PASSWORD', 'PASSWORD_MANAGER'],
    ],
    [{ SECRET_MANAGER: '"db"', SMTP_AUTH: 'STARTTLS', DB_PASSWORD_PROD: 'database' }, ['DB_PASSWORD_PROD']],
    [{ url: 'amqp://app:CHANGEIT@queue', file: 'a: b\npassword: "change me"\n' }, ['url', 'file']],
    [{ args: `--wallet ${PHRASE}`, API_KEYS: `["${'4e9a'.repeat(8)}"]`, TOKENS: '{"limit": 5}' }, ['args', 'API_KEYS']],
    [
      { password: '<nil>', 'api-key': '<your-key>', token: '<path:kv/db#token>', host: '<nil>' },
      ['password', 'api-key'],
    ],
    [{ 'tls.key': 'This file should hold the private key of the server.\nYou must make that first.\n' }, undefined],
    [{ mail: 'qxzv bnrt kwpl hdgs' }, ['mail']],
    [{ mnemonic: 'oak fog lamp tide fern cup moss wool kite rain plum salt' }, ['mnemonic']],
    [
      {
        KAFKA_AUTH: 'SASL_SSL',
        CACHE_KEY: 'todo-list',
        passwordKey: 'DB_PASSWORD',
        theme: 'blue pink gray teal',
      },
      undefined,
    ],
    [
      {
        host: 'REPLACE_ME',
        'require-password': 'true',
        motd: 'all of us are glad that you came by the shop again today',
      },
      undefined,
    ],
  ])('with plain-configuration, of %j it denies %j', async (data, keys) => {
    const finding = await findingOf(INLINE, byArgo(data), { policy: { ...strict, presets: ['plain-configuration'] } });
    expect(finding.action === 'deny' ? finding.keys : undefined).toEqual(keys);
  });

  test('is alone in denying a stand-in, which is never sent to a ConfigMap', async () => {
    const write = byArgo({ password: 'setme' });
    expect((await findingOf(INLINE, write, { policy: { presets: ['plain-configuration'] } })).action).toBe('record');
    expect(await findingOf(INLINE, write)).toMatchObject({
      action: 'warn',
      fix: expect.stringMatching(/^A stand-in .* Use an ExternalSecret/),
    });
  });

  test('only records plain configuration', async () => {
    expect((await findingOf(INLINE, byArgo({ host: 'db' }), { policy: strict })).action).toBe('record');
  });

  test.each([
    ['configured', 'record', undefined],
    ['substitutes', 'record', undefined],
    ['absent', undefined, 'deny'],
  ])('with a Kustomization whose decryption is %s', async (decryption, ...actions) => {
    const object = secret('shop', 'db', { data: { password: CANARY }, labels: fluxLabels('shop', 'apps') });
    const options = { policy: strict, lookups: { decryption: () => decryption } };
    const actionOf = async (rule) => (await findingOf(rule, { object, ...WRITERS.flux }, options))?.action;
    expect([await actionOf(INLINE), await actionOf('gitops-untraced-value')]).toEqual(actions);
  });

  test.each([
    [{ rules: { [INLINE]: 'warn' } }, 'warn'],
    [{ rules: { [INLINE]: 'ignore' } }, undefined],
    [{ allowlist: [{ rules: [INLINE], names: ['db'], reason: 'r' }] }, 'record'],
    [{ namespaceModes: [{ namespaces: ['shop'], level: 'baseline' }] }, 'warn'],
    [{ namespaceModes: [{ namespaces: ['other'], level: 'baseline' }] }, 'deny'],
    [{ namespaceModes: [{ namespaces: ['shop'], rules: { 'secret-env': 'ignore' } }] }, 'deny'],
    [
      { rules: { [INLINE]: 'ignore' }, namespaceModes: [{ namespaces: ['shop'], rules: { [INLINE]: 'record' } }] },
      'record',
    ],
  ])('gives way to %j', async (more, action) => {
    expect((await findingOf(INLINE, credential, { policy: { ...strict, ...more } }))?.action).toBe(action);
  });
});

describe('in check, strict', () => {
  const body = 'a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7';
  const configMap = (data) => objectOf('v1', 'ConfigMap', 'shop', 'app', { data });
  const actions = (files) =>
    Promise.all(
      [{}, strict].map(async (policy) =>
        (await checked(files, { policy })).findings.map(({ action }) => action).join(),
      ),
    );

  test.each([
    [{ token: `ghp_${body}` }, 'deny'],
    [{ anything: `AIza${body}` }, 'deny'],
    [{ 'app.conf': `port = 80\nhub = hf_${body}\n` }, 'deny'],
    [{ pem: `-----BEGIN PRIVATE KEY-----\n${body}\n` }, 'deny'],
    [{ pem: btoa(`-----BEGIN PRIVATE KEY-----\n${body}\n`) }, 'deny'],
    [{ AWS_SECRET_ACCESS_KEY: `${body}r8S9/t` }, 'deny'],
    [{ credentials: `[default]\naws_secret_access_key=${body}r8S9/t\n` }, 'deny'],
    [{ storage: `AccountName=shop;AccountKey=${body.repeat(3).slice(0, 86)}==;EndpointSuffix=a` }, 'deny'],
    [{ AZURE_STORAGE_KEY: `${body.repeat(3).slice(0, 86)}==` }, 'deny'],
    [{ AWS_SECRET_ACCESS_KEY: 'minio123' }, 'warn'],
    [{ password: `${body}r8S9/t` }, 'warn'],
    [{ password: CANARY }, 'warn'],
  ])('outside a Secret %#', async (data, action) => {
    expect(await actions({ 'a.yaml': configMap(data) })).toEqual(['warn', action]);
  });

  test('denies a token in an annotation and in the URL of a base, and shows neither', async () => {
    const annotations = { snippet: `proxy_set_header Authorization "Bearer ghp_${body}";`, 'auth-secret': 'basic1' };
    const files = {
      'a.yaml': objectOf('networking.k8s.io/v1', 'Ingress', 'shop', 'a', { metadata: { annotations } }),
      'k/kustomization.yaml': `resources:\n- ../a.yaml\n- https://ghp_${body}@example.com/a/b\n`,
    };
    expect(await actions(files)).toEqual(['warn,warn', 'deny,deny']);
    const report = await checked(files);
    expect(report.found).toContain('k/kustomization.yaml:3 plaintext-outside-secret');
    expect(JSON.stringify(report)).not.toContain(body);
  });

  test("denies a token in an annotation in JSON and in a Pod template's, and not again where kubectl repeats it", async () => {
    const json = JSON.stringify({ headers: { Authorization: `Bearer ghp_${body}` } });
    const annotated = (key) => ({ metadata: { annotations: { [key]: json } } });
    const deployment = (rest) => ({ 'a.yaml': objectOf('apps/v1', 'Deployment', 'shop', 'a', rest) });
    expect(await actions(deployment(annotated('example.com/checks')))).toEqual(['warn', 'deny']);
    const spec = { template: annotated('example.com/checks') };
    const repeated = annotated('kubectl.kubernetes.io/last-applied-configuration');
    expect(await actions(deployment({ ...repeated, spec }))).toEqual(['warn', 'deny']);
  });

  test('denies a private key in binaryData', async () => {
    const binaryData = { pem: btoa(`-----BEGIN PRIVATE KEY-----\n${body}\n`) };
    expect(await actions({ 'a.yaml': { ...configMap(), binaryData } })).toEqual(['warn', 'deny']);
  });

  test('denies a file that is marked for SOPS and plain', async () => {
    expect(await actions({ 'a.sops.yaml': configMap({ a: 'b' }) })).toEqual(['warn', 'deny']);
  });
});

describe("a Namespace's labels", () => {
  const [MODE, LEVEL] = ['secretgate/mode', 'secretgate/level'];
  const on = { namespaceLabels: true };

  test.each([
    [on, { [LEVEL]: 'strict' }, 'deny'],
    [{}, { [LEVEL]: 'strict' }, 'warn'],
    [{ ...on, ...strict }, { [MODE]: 'warn' }, 'would-deny'],
    [{ ...on, ...strict }, { [MODE]: 'off' }, 'deny'],
    [{ ...on, ...strict, mode: 'warn' }, { [MODE]: 'enforce' }, 'deny'],
    [{ ...on, namespaceModes: [{ namespaces: ['shop'], ...strict }] }, { [MODE]: 'warn', [LEVEL]: 'baseline' }, 'deny'],
  ])('under %j, %j give %s', async (policy, labels, outcome) => {
    expect(outcomeOf(await findingOf(INLINE, credential, { policy, labels }))).toBe(outcome);
  });

  test('do not loosen protected-secret', async () => {
    const options = { policy: { ...on, protectedSecrets: [{ names: ['db'] }] }, labels: { [MODE]: 'warn' } };
    expect((await findingOf('protected-secret', { old: credential.object }, options)).action).toBe('deny');
  });

  test.each([
    ['enforce', 'warn', 'deny'],
    ['warn', 'enforce', 'deny'],
    ['warn', 'warn', 'warn'],
  ])('in check, under the mode %s the label %s gives %s', async (mode, label, action) => {
    const files = {
      'a.yaml': secret(undefined, 'db', { stringData: { password: CANARY } }),
      'z.yaml': objectOf('v1', 'Namespace', undefined, 'base', { metadata: { labels: { [MODE]: label } } }),
      'kustomization.yaml': { namespace: 'shop', resources: ['a.yaml', 'z.yaml'] },
    };
    expect((await checked(files, { policy: { ...on, mode } })).findings).toMatchObject([{ action }]);
  });
});
