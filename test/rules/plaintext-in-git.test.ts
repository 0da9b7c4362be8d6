import { expect, test } from 'vitest';
import { checked, checkFinding } from '../harness/check.ts';
import { secret } from '../harness/manifests.ts';
import { certificate } from '../harness/secretgate.ts';

const RULE = 'plaintext-in-git';
const ENC = 'ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]';
const pair = await certificate();
const keysFor = async (key, value) => (await checkFinding(RULE, secret('a', 'b', { data: { [key]: value } })))?.keys;

test.each([
  ['password', 'admin'],
  ['DB_PASS', '1234'],
  ['clientSecret', 'abc'],
  ['WEB_SYSTEMPASSCODE', 'abc'],
  ['proxy.cnf', 'port=6032\nadmin_credentials="admin:admin"\n'],
  ['scrape.yaml', 'port: 80\nbasicAuth: metrics:otter\n'],
  ['api-key', 'abc'],
  ['store', '{"mode":"CBC","aesKeyString":"Kq7Kq7Kq7"}'],
  ['AWS_SECRET_ACCESS_KEY', '/aB3dE5/gH7jK9mN1pQ'],
  ['key', 'open sesame'],
  ['password', '{not json'],
  ['stripe', 'q8Zr2LmX0vB7nT4kWc9Y'],
  ['hmac', '9f86d081884c7d659a2feaa0c55ad015'],
  ['DATABASE_URL', 'postgres://app:hunter2@db/shop'],
  ['callback', 'https://example.com/hook?token=abc123'],
  ['cache', 'redis://:hunter2@cache'],
  ['DATABASE_URL', 'postgres://app:k8Jd/2mQx+Zp@db:5432/shop'],
  ['ORACLE_URL', 'jdbc:oracle:thin:app/hunter2@db:1521/shop'],
  ['dsn', 'app:hunter2@tcp(db:3306)/shop'],
  ['connection', 'Server=db;User Id=app;Password=hunter2;'],
  ['bundle.pem', pair.cert + pair.key],
  ['app.ini', '[db]\nuser = app\npassword = hunter2\n'],
  ['app.yaml', `smtp:\n  token: ${ENC}\n  authPassword: "hunter 2"\n`],
  ['settings.xml', '<server>\n<password>hunter2</password>\n</server>'],
  ['.dockerconfigjson', JSON.stringify({ auths: { 'example.com': { auth: btoa('app:hunter2') } } })],
  ['users', 'admin:$apr1$abcdefgh$0123456789abcdefghijkl'],
  ['init.sql', "CREATE DATABASE a;\nCREATE USER 'a'@'%' IDENTIFIED BY 'hunter2';\n"],
  ['roles.sql', "ALTER ROLE a WITH LOGIN PASSWORD 'hunter2';\n"],
  ['users.properties', 'alice=hunter2\nbob=hunter3\n'],
  ['userlist.txt', '"alice" "hunter2"\n"bob" "hunter3"\n'],
  ['url', 'postgres://${USER}:hunter2@${HOST}/shop'],
  ['keystore.p12', Buffer.of(0x30, 0x82, 0xff, 0xfe)],
])('%s holds a credential (%#)', async (key, value) => {
  expect(await keysFor(key, value)).toEqual([key]);
});

test.each([
  ['password', ''],
  ['password', '${DB_PASSWORD}'],
  ['password', '$DB_PASSWORD'],
  ['password', 'REPLACE_ME'],
  ['CRYPTO_KEY_HASH', 'sha256'],
  ['password', '<your password here>'],
  ['password', 'op://infra/db/password'],
  ['AWS_SECRET_ACCESS_KEY', 'UPDATE_THIS_KEY'],
  ['secret_key', 'MY_SECRET_KEY'],
  ['authorization', 'Bearer ${TOKEN}'],
  ['password', '${PREFIX}-${SUFFIX}'],
  ['app.yaml', 'model: small\nmax_tokens: 4096\n'],
  ['values.yaml', 'auth:\n  existingSecret: db\n  adminPasswordKey: admin-password\n'],
  ['init.sql', "CREATE DATABASE a;\nCREATE USER a WITH PASSWORD '${PASSWORD}';\n"],
  ['username', 'admin'],
  ['url', 'https://example.com:8443/packages/@shop/web'],
  ['dbsecret', '://'],
  ['client-id', 'q8Zr2LmX0vB7nT4kWc9Y'],
  ['token-url', 'https://login.example.com/token'],
  ['PASSWORD_FILE', '/run/secrets/db'],
  ['use-token', 'true'],
  ['LOG_LEVEL', 'debug'],
  ['cluster', 'production-eu-west-1'],
  ['DATABASE_URL', 'postgres://app:${DB_PASSWORD}@db:5432/shop'],
  ['DATABASE_URL', 'postgres://app:<path:kv/data/db#password>@db/shop'],
  ['repo', 'ssh://git@example.com:22/shop.git'],
  ['tls.crt', pair.cert],
  ['root', pair.ca],
  ['deploy', 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIq8Zr2LmX0vB7nT4kWc9Y'],
  ['app.ini', '[server]\nport = 80\npassword_min_length = 12\n'],
  ['secrets.yaml', `db:\n  password: ${ENC}\n  existingSecret: db\n  key: tls.key\n  auth: basic\n`],
  ['app.cnf', 'port=80\ncredentials="env:LOGIN"\nbasic_auth="proxy:4180"\ncreds="app:${PASSWORD}"\n'],
  ['.dockerconfigjson', '{"auths":{}}'],
])('%s holds none (%#)', async (key, value) => {
  expect(await keysFor(key, value)).toBeUndefined();
});

test('a half-encrypted file is judged value by value', async () => {
  const data = { token: ENC, password: btoa('x'), 'api-key': '<path:kv#key>', secret: 'not base64!' };
  expect((await checkFinding(RULE, { ...secret('a', 'b'), data, sops: {} })).keys).toEqual(['password', 'secret']);
});

test('a key is reported once, and an allowlist entry for stringData does not hide a credential', async () => {
  const files = { 'a.yaml': secret('a', 'b', { stringData: { url: 'x', password: 'y' } }) };
  expect((await checked(files)).found).toEqual(['a.yaml:1 gitops-string-data']);
  const policy = { allowlist: [{ rules: ['gitops-string-data'], names: ['b'], reason: 'r' }] };
  expect((await checked(files, { policy })).findings).toMatchObject([{ rule: RULE, keys: ['password'] }]);
});

test('a finding that is set to warn hides none that would deny', async () => {
  const files = { 'a.yaml': secret('a', 'b', { stringData: { password: 'y' } }) };
  const { findings } = await checked(files, { policy: { rules: { 'gitops-string-data': 'warn' } } });
  expect(findings.map(({ rule, action }) => `${rule} ${action}`)).toEqual(['gitops-string-data warn', `${RULE} deny`]);
});
