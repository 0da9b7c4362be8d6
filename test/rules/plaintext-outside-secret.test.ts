import { expect, test } from 'vitest';
import { checked, checkFinding } from '../harness/check.ts';
import { CANARY, objectOf, secret, workload } from '../harness/manifests.ts';
import { repository } from '../harness/repository.ts';

const RULE = 'plaintext-outside-secret';
const pod = (container) => ({ containers: [{ name: 'a', ...container }] });
const env = (name, value) => workload('CronJob', pod({ env: [{ name, value }] }));
const object = (apiVersion, kind, fields) => objectOf(apiVersion, kind, 'shop', 'a', fields);
const configMap = (data) => object('v1', 'ConfigMap', { data });
const release = (values) => object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', { spec: { values } });
const application = (helm) => object('argoproj.io/v1alpha1', 'Application', { spec: { sources: [{ helm }] } });
const CIPHERTEXT = `AgB${'aB3/'.repeat(170)}`;
const HEX = '4e9a'.repeat(8);
const keystore = (hex) => Buffer.from(`feedfeed00000002${hex}00`, 'hex').toString('base64').replace(/.{12}/g, '$&\n');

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
  ['env "MYSQL_ROOT_PASSWORD"', env('MYSQL_ROOT_PASSWORD', 'root-password')],
  ['Helm value "rootPassword"', release({ rootPassword: 'rootpassword' })],
  ['env "VAULT_DEV_ROOT_TOKEN_ID"', env('VAULT_DEV_ROOT_TOKEN_ID', 'root')],
  ['field "password"', object('example.com/v1', 'User', { spec: { logins: [{ type: 'password', value: CANARY }] } })],
  ['key "key.json"', configMap({ 'key.json': `{\n"d": "${'Kq7'.repeat(15)}"}` })],
  ['setting "DB_PASS" of key "a.py"', configMap({ 'a.py': `import os\nx = os.getenv('DB_PASS', '${CANARY}')\n` })],
  ['key "push.sh"', configMap({ 'push.sh': `docker login -u ci -p ${CANARY} registry\n` })],
  ['Helm value "signing_key"', release({ signing_key: 'CHANGEME00000000' })],
  ['key "a.sql"', configMap({ 'a.sql': `INSERT INTO users (name, password) VALUES ('a', '${'e1'.repeat(16)}');\n` })],
  ['key "a.json"', configMap({ 'a.json': `{\n"redis://cache:6379": "${CANARY}"}` })],
  ['Helm value "credentials.admin"', release({ credentials: { admin: HEX } })],
  ['Helm value "apiKeys[0]"', release({ apiKeys: [HEX] })],
  ['Helm value "APP_ETHKEY"', release({ APP_ETHKEY: HEX })],
  ['env "WS_SECRET"', env('WS_SECRET', 'OtterBankSide')],
  ['Helm value "applicationCredentialSecret"', release({ applicationCredentialSecret: 'otterbank' })],
  ['key "users.properties"', configMap({ 'users.properties': `app = ${CANARY}\n` })],
  ...[
    'dev-do-not-use-in-production',
    'shop-jwt-secret-change-me',
    'change-me-in-production',
    'Example_2024',
    'test-api-key-for-ci',
    'placeholder12345',
    'EnterSandman',
    'secret-change-me',
    'Changeme-In-Production',
    // A stand-in's word or shape does not clear a value that has more to it.
    'todo123',
    'k8Qz-tbd4-Lm92-xxRt',
    'Fake!Xk29fjq8Lm',
    'EXAMPLE_Xk29fjq8Lm',
    'Xk29fjq8Lm7Pz__QW',
    'aB3notarealXk29',
    'my-secret-key',
    'dev_api_key',
    'super-secret-key',
    'this is a secret',
    'nokey-Tr0ub4dor',
    '`Tr0ub4dor',
    'Passw0rd***',
    'Summer2024...',
    '123.456',
    'p@ssw.rd',
  ].map((value) => ['env "API_KEY"', env('API_KEY', value)]),
  ['env "REFRESH_TOKEN_SECRET"', env('REFRESH_TOKEN_SECRET', 'otterbank')],
  ['Helm value "secret"', release({ secret: 'not-so-secret' })],
  ['Helm value "sessionSecurityKey"', release({ sessionSecurityKey: 'verySecureKey' })],
  ['Helm value "cryptoKey"', release({ secretName: 'a', cryptoKey: 'shop-crypto-key-change-me' })],
  ['Helm value "access_key"', release({ access_key: 'verySecretKey' })],
  ['env "DB_PASSWORD"', env('DB_PASSWORD', 'todo_password')],
  ['env "PUBLIC_DB_PASSWORD"', env('PUBLIC_DB_PASSWORD', CANARY)],
  ['env "PUBLIC_API_CLIENT_SECRET"', env('PUBLIC_API_CLIENT_SECRET', CANARY)],
  ['Helm value "secretKey"', release({ secretKey: 'dev-secret-key' })],
  ['Helm value "secretValue"', release({ secretValue: 'super-secret-text' })],
  ['Helm value "s3.secretKey"', release({ s3: { accessKey: 'myaccesskey', secretKey: 'mysecretkey' } })],
  ['Helm value "users[0]"', release({ users: ['admin:Tr0ub4dor'] })],
  ['key "a.sh"', configMap({ 'a.sh': `echo "root:${CANARY}" | chpasswd\n` })],
  ...[
    ['S3_PUBLIC_SECRET_KEY', HEX],
    ['PUBLIC_DB_PASS', 'sesame'],
    ['MAX_MIND_LICENSE_KEY', HEX],
    ['CHECKSUM_SECRET', HEX],
    ['JWT_SECRET', 'jwt-secret'],
    ['JWT_SECRET', 'shop-auth'],
    ['MEILI_MASTER_KEY', 'masterKey'],
    ['GRAPHQL_ADMIN_SECRET', 'myadminsecretkey'],
    ['AUTH_SECRET', 'my-secret-key'],
    ['DB_PASSWORD', 'files'],
    ['REDISCLI_AUTH', 'Winter2024'],
    ['SFTP_USERS', 'app:Winter2024:1001'],
  ].map(([name, value]) => [`env "${name}"`, env(name, value)]),
  ['Helm value "secrets.db"', release({ secrets: { db: HEX } })],
  ['Helm value "users.admin"', release({ users: { admin: HEX } })],
  ['key "user-data"', configMap({ 'user-data': `chpasswd:\n  list: |\n    root:${CANARY}\n` })],
  ['argument "command"', workload('Pod', pod({ command: ['mongodump', '-u', 'root', '-p', CANARY] }))],
  ['setting "HMAC_KEY" of key "a.py"', configMap({ 'a.py': `x = os.environ.get(\n  'HMAC_KEY',\n  '${HEX}'\n)\n` })],
  ['key "a.sh"', configMap({ 'a.sh': `aws configure set aws_secret_access_key ${CANARY}\n` })],
  ['Helm value "Credentials.Standby"', release({ Credentials: { Standby: 'sesame' } })],
  ['env "ONEPASSWORD_TOKEN"', env('ONEPASSWORD_TOKEN', CANARY)],
  ['Helm value "store"', release({ store: keystore('060a2b060104012a02110101') })],
  ['Helm value "license.key"', release({ license: { key: `a1.${HEX}${HEX}.b2` } })],
  ['env "DB_PSW"', env('DB_PSW', 'sesame')],
  ['setting "PASS" of key "a.yaml"', configMap({ 'a.yaml': 'a: b\nPASS: sesame1 # Ours\n' })],
  ['setting "password" of key "a.json"', configMap({ 'a.json': '{"password": ["sesame2"]}' })],
  ['env "SEATTLE_DB_PASSWORD"', env('SEATTLE_DB_PASSWORD', '83749201')],
  ['env "PROXY"', env('PROXY', `http://CORP\\bob:${CANARY}@proxy:8080`)],
  ['env "DSN"', env('DSN', `app:${CANARY}@(db:3306)/`)],
  ['Helm value "nodeSeed"', release({ nodeSeed: `SD${'UFQAYLKTW'.repeat(6).slice(1)}2` })],
  ['key ".htaccess"', configMap({ '.htaccess': 'admin:{PLAIN}otter\n' })],
  ['key "jwks"', configMap({ jwks: `{"kty":"oct","k":"${'Kq7'.repeat(15)}"}` })],
  ...[
    'docker run -e password=Welcome -d app',
    `password: >-\n  ${HEX}`,
    `password:\n  ${HEX}`,
    `password = ["${HEX}"]`,
    `{"password": {"type": "a", "value": "${HEX}"}}`,
    '<property>\n  <name>password</name>\n  <value>otter</value>\n</property>',
    '<property name="password" value="otter"/>',
    '[{"key":"password","value":"otter"}]',
    'password: "correct horse battery staple"',
    'password: "$k8Tq2mVx7Lp4"',
    '# password: Tr0ub4dor&3',
    '# password: 887Syd/BOvbtvRAKviazMg==',
  ].map((text) => ['setting "password" of key "a"', configMap({ a: `${text}\n` })]),
  ['setting "api_keys" of key "a"', configMap({ a: `api_keys:\n  - ${HEX}\n` })],
  [
    'setting "password" of key "a.sh"',
    configMap({
      'a.sh': `kubectl apply -f - <<EOF\napiVersion: v1\nkind: Secret\nstringData:\n  password: ${CANARY}\nEOF\n`,
    }),
  ],
  [
    'key "token"',
    configMap({
      'a.yaml': `kind: Secret\ndata: {}\n---\napiVersion: v1\nkind: ConfigMap\ndata:\n  token: ${CANARY}\n`,
    }),
  ],
  ['Helm value "passwords.api"', release({ passwords: { api: 'otter123bank' } })],
  ['key "kafka-users.json"', configMap({ 'kafka-users.json': '{\n  "app": "otter"\n}' })],
  ['key "basic.txt"', configMap({ 'basic.txt': 'app: otter,admin\n' })],
  ['env "WALLET"', env('WALLET', `xprv9${'s21ZrQH143'.repeat(11)}`)],
  ['env "HOOK"', env('HOOK', `T0CL3AB5X/B08KJ36BJAF/${'Kq7'.repeat(8)}`)],
  ['env "BASIC_AUTH_USER_INFO"', env('BASIC_AUTH_USER_INFO', 'app:otter')],
  ['setting "secret" of key "a.xml"', configMap({ 'a.xml': '<admin port="1" secret="SECRETPASSWORD"/>\n' })],
  ['env "SERVER_API_TOKENS"', env('SERVER_API_TOKENS', 'otter-bank')],
  ...Object.entries({
    NEO4J_AUTH: 'neo4j/otter',
    DB_PASSWORT: 'otter',
    SECRET: 's3cr3t',
    MYSQL_PASSWORD: '123',
    DRONE_RPC_SECRET: 'otter-bank-side',
    SA_PASSWORD: 'Your_password123',
    HSM_PIN: '7319',
    HEADER: `Basic:${btoa('otter:bank-side1')}`,
    BOT: `731904731:AA${HEX}a`,
    HOOK: `https://example.com/run?sv=1&sig=${HEX}${HEX}`,
  }).map(([name, value]) => [`env "${name}"`, env(name, value)]),
  ['setting "requirepass" of env "REDIS_ARGS"', env('REDIS_ARGS', '--requirepass otter')],
  ['env "SNMP_COMMUNITY"', env('SNMP_COMMUNITY', 'otter')],
  ['setting "secret" of key "realm"', configMap({ realm: '{\n"secret": "d23e4567-e89b-12d3-a456-426614174000"}' })],
  ['Helm value "jwt"', release({ jwt: HEX })],
  ['Helm value "walletPrivkey"', release({ walletPrivkey: 'feedbeef'.repeat(8) })],
  ['env "MNEMONIC"', env('MNEMONIC', 'otter bank side '.repeat(4).trim())],
  [
    'field "db-password"',
    object('tekton.dev/v1', 'Task', { spec: { params: [{ name: 'db-password', default: CANARY }] } }),
  ],
  [
    'field "db.password"',
    object('example.com/v1', 'Form', { questions: [{ variable: 'db.password', default: CANARY }] }),
  ],
  ...[
    'cqlsh -u app -p',
    'mongosh --host db -u app -p',
    'sqlcmd -U sa -P',
    'ldapadd -x -D cn=admin -w',
    'rabbitmqctl add_user app',
    'mc alias set store http://minio:9000 app',
  ].map((command) => ['key "init.sh"', configMap({ 'init.sh': `${command} ${CANARY}\n` })]),
  ['setting "url" of key "a.erb"', configMap({ 'a.erb': `url: <%= ENV['URL'] || 'postgres://app:${CANARY}@db' %>\n` })],
  ['setting "password" of key "a.ps1"', configMap({ 'a.ps1': `@"\n  password: ${CANARY}\n"@ | kubectl apply -f -\n` })],
  ['Helm value "password.value"', release({ password: { variable: 'ADMIN', value: CANARY } })],
  ['key "a.keytab"', configMap({ 'a.keytab': `0 u:daemon g:daemon n:a e:0 f:0 k:${HEX}\n` })],
  ['Helm value "restuserkey"', release({ restuserkey: 'admin' })],
  ['env "LOCK_SECRET"', env('LOCK_SECRET', '482913')],
  ['key "init.sh"', configMap({ 'init.sh': `curl -sS -u admin:${CANARY} http://grafana/api/org\n` })],
  ['key "init.sh"', configMap({ 'init.sh': `mysql -h db -u root -p${CANARY} < a.sql\n` })],
  ['setting "requirepass" of key "redis.conf"', configMap({ 'redis.conf': `port 6379\nrequirepass ${CANARY}\n` })],
  ['setting "db_password" of key "a.rb"', configMap({ 'a.rb': `rails['db_password'] = "${CANARY}"\n` })],
  ['Helm value "web.adminHash"', release({ web: { adminHash: `$2y$10$${'Kq7'.repeat(17)}ab` } })],
  ['setting "password" of key "a.ini"', configMap({ 'a.ini': `password${' '.repeat(30)}= "Ot4$terbank"\n` })],
  ['Helm value "existingDatabase.password"', release({ existingDatabase: { password: CANARY } })],
  ['Helm value "metadata.db.password"', release({ metadata: { db: { password: CANARY } } })],
  ['Helm value "clientSecret"', release({ clientSecret: 'secret' })],
  ['Helm value "vpn.preSharedKey"', release({ vpn: { preSharedKey: 'otterbankside' } })],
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
  ['env "AUTH"', env('AUTH', `Basic ${btoa('app:hello')}`)],
  ['setting "default_pass" of key "a.config"', configMap({ 'a.config': '[{rabbit, [{default_pass, <<"guest">>}]}].' })],
  ['setting "creds" of key "a.sh"', configMap({ 'a.sh': 'skopeo inspect --creds app:sesame docker://web\n' })],
  ['Helm value "secret"', release({ secret: 'password' })],
  ['Helm value "tls.key"', release({ tls: { secretName: 'a', key: `-----BEGIN PRIVATE KEY-----\n${HEX}` } })],
  ['Helm value "core.xsrfKey"', release({ core: { secretName: '', xsrfKey: 'Winter2024x' } })],
  ['Helm value "users[0].secretKey"', release({ users: [{ secretKey: 'Winter2024!' }] })],
  ['Helm value "secretKey"', release({ secretKey: 'not-a-secure-key' })],
  ['Helm value "jwt.secret"', release({ jwt: { secret: 'open-sesame' } })],
  ['Helm value "passwords[0]"', release({ passwords: ['sesame'] })],
  ['Helm value "password.admin"', release({ password: { admin: 'Winter2024x' } })],
  ['Helm value "secretRef.password"', release({ secretRef: { create: true, password: 'Winter2024x' } })],
  ['env "DB_PASSWORD_PROD"', env('DB_PASSWORD_PROD', 'Winter2024!')],
  ['env "REPOSITORY"', env('REPOSITORY', `https://${HEX}@git.example.com/shop.git`)],
  [
    'field "redisPassword"',
    object('dapr.io/v1alpha1', 'Component', { spec: { metadata: [{ name: 'redisPassword', value: CANARY }] } }),
  ],
  [
    'field "host"',
    object('keda.sh/v1alpha1', 'ScaledObject', {
      spec: { triggers: [{ metadata: { host: `amqp://a:${CANARY}@b` } }] },
    }),
  ],
  ...[
    ['curl', '-s', '-u', `app:${CANARY}`],
    ['mysqladmin', 'ping', '-uroot', `-p${CANARY}`],
    ['redis-cli', '-a', CANARY],
    ['docker', 'login', '-u', 'app', '-p', CANARY],
  ].map((command) => ['argument "command"', workload('Pod', pod({ command }))]),
  ['setting "HTTP_Passwd" of key "a.conf"', configMap({ 'a.conf': `[OUTPUT]\n  HTTP_Passwd ${CANARY}\n` })],
  ['key "a.cfg"', configMap({ 'a.cfg': `listen stats\n  stats auth app:${CANARY}\n` })],
  ['setting "DB_PASSWORD" of key "a.php"', configMap({ 'a.php': `define( 'DB_PASSWORD', '${CANARY}' );\n` })],
  [
    'setting "user_app" of key "a.conf"',
    configMap({ 'a.conf': `PlainLoginModule required\n  user_app="${CANARY}";\n` }),
  ],
  ['Helm value "secretKey"', release({ secretKey: 'mysupersecretkey' })],
  ['Helm value "app.key"', release({ app: { key: `base64:${'Kq7'.repeat(14)}a=` } })],
  ['env "NOTIFY"', env('NOTIFY', 'gotify://push.example.com/AKq7Kq7Kq7.Kq7K')],
  ['key "upsmon.conf"', configMap({ 'upsmon.conf': `MINSUPPLIES 1\nMONITOR ups@nas 1 mon ${CANARY} secondary\n` })],
  ['env "PLEX_CLAIM"', env('PLEX_CLAIM', 'claim-Kq7Kq7Kq7Kq7Kq7Kq7Kq')],
  ['env "MAX_API_TOKEN"', env('MAX_API_TOKEN', HEX)],
  ['Helm value "erlangFlags.setcookie"', release({ erlangFlags: { setcookie: 'sesame' } })],
  ['key "vm.args"', configMap({ 'vm.args': `-name db\n-setcookie ${CANARY}\n` })],
  ['env "USERS"', env('USERS', `scan|${CANARY}|/ftp/scan|1000`)],
  ['env "DNSIMPLE_OAUTH"', env('DNSIMPLE_OAUTH', HEX)],
  ['key "signing-key.txt"', configMap({ 'signing-key.txt': 'sesame42' })],
  ['Helm value "access_key"', release({ access_key: '123e4567-e89b-12d3-a456-426614174000' })],
  ['Helm value "network_key"', release({ network_key: Array(16).fill(7) })],
  ['setting "network_key" of key "a.yaml"', configMap({ 'a.yaml': `a: 1\nnetwork_key:\n${'  - 7\n'.repeat(16)}` })],
  ['Helm value "secretRefKey"', release({ secretRefKey: HEX })],
  ['Helm value "webhookKey"', release({ webhookKey: '12345678' })],
  ['Helm value "credentials.standby"', release({ credentials: { standby: 'sesame' } })],
  ['setting "OIDCClientSecret" of key "a.conf"', configMap({ 'a.conf': 'Listen 80\nOIDCClientSecret sesame\n' })],
])('finds %s', async (where, manifest) => {
  expect(await checkFinding(RULE, manifest)).toMatchObject({
    action: 'warn',
    cause: `there is a readable credential in ${where}.`,
  });
});

test.each([
  [
    'the pins of a board',
    configMap({ 'printer.cfg': 'step_pin: P2.2\ndir_pin: !PA6\nendstop_pin: probe:z_endstop\n' }),
  ],
  ["a rule's action", release({ rules: { 'legacy-token': 'warn' } })],
  ['a login of Bank-Vaults', env('VAULT_TOKEN', 'vault:login')],
  ['a title', release({ subtitle: 'Password manager' })],
  ['the key of a Secret, under its own name', release({ existingSecret: { name: 'db', password: 'Db1Password' } })],
  ["Sentry's address", env('DSN', `https://${HEX}@sentry.example.com/42`)],
  ['a user and a group', workload('Pod', pod({ command: ['docker', 'run', '-u', 'app:app', '-p', '80:80', '-port'] }))],
  ['words after Basic', env('TITLE', 'Basic Authentication')],
  ['a Basic login of stand-ins', env('AUTH', `Basic ${btoa('app:TODO')}`)],
  ...[
    'arn:aws:secretsmanager:r:1:secret:db',
    'projects/1/secrets/db/versions/latest',
    '@Microsoft.KeyVault(SecretName=db)',
    'ENC(aB1cD2eF3=)',
    '{cipher}aB1cD2eF3',
    'supplied_at_runtime',
    'external-secret',
    'db-password@azurekeyvault',
    'db-login/DB_PASSWORD',
    'SHOP__DB__PASSWORD',
    'PLACEHOLDERPASSWORD',
    'SETPASSWORDHERE',
    'not-a-real-password',
    'notarealkey',
    'please-do-change-me',
    'placeholder1',
    'todo',
    `encrypted:B${'Kq7'.repeat(40)}`,
    'ReplaceWithMailPassword',
    'passwordNotUsed',
    'managed-by-secret',
    'postgres.password',
    'shop-web.google.clientSecret',
    'GENERATE_HEX_32',
    'SECRET[store.token]',
    'your-base64urlsafe32byte-key',
    'TODO_PASSWORD',
    'sk-...',
    'tskey-auth-xxx',
    'generate-a-long-random-token',
    'your-key-change-me',
    'EXAMPLE_DB_PASS2024',
    'XXXYYYXXXYYY=',
    'base64-of-the-secrets-here',
    'db-login/adminPassword',
    'Shop4k__AUTH__KEY',
    'base64encodedpassword',
    '`apps/db.yaml`',
  ].map((value) => [value, env('DB_PASSWORD', value)]),
  ['what APT pins a package by', configMap({ preferences: 'Package: kubelet\nPin: version 1.34.*\n' })],
  ['Python under the name of a user list', configMap({ accounts: 'user = f"team-{group}"\n' })],
  ['names that only look made up', release({ secret: 'my-secret', secretKey: 'my-secret-key', key: 'top-secret' })],
  ['the name of a key, in words', release({ apiKey: 'shop-api-key', passwordKey: 'superuser-password' })],
  ...[
    ['SA_TOKEN_SECRET', 'grafana-sa-token'],
    ['REGISTRY_AUTH_SECRET', 'regcred'],
    ['AUTH_SECRET', 'basic-auth'],
    ['NEXT_PUBLIC_API_KEY', HEX],
    ['TOKEN_SECRET', 'github-token'],
    ['WEBHOOK_SECRET', 'webhook-secret'],
    ['PWD', '/app'],
    ['PLEX_CLAIM', 'claim-xxxxxxxx'],
    ['MAX_NEW_TOKEN', '4096'],
    ['PROXY_PASS', 'backend:8080'],
  ].map(([name, value]) => [name, env(name, value)]),
  ...[
    { envFromSecret: 'my-super-secret' },
    { tls: { secret: 'super-secret-tls' } },
    { passwordKey: 'super-secret-password' },
    { secretKey: 'super-secret-key', remoteRef: { key: 'a' } },
    { tokenHelp: 'This is a secret' },
    { cacheKey: 'exchangeit' },
    { podAnnotations: { 'checksum/secret': HEX } },
    { users: ['system:admin', 'oidc:Alice2024'] },
    { s3: { accessKey: 'mysql-backup-access-key', secretKey: 'mysql-backup-secret-key' } },
    { passwordSecret: { secretName: 'my-user', password: 'password' } },
    { secrets: { encryptionKey: 'my-cluster-mongodb-encryption-key' } },
    { privateKey: 'id_rsa' },
    { secretRef: 'db', secretRefKey: { password: 'db-password' } },
    { podAnnotations: { 'vault.hashicorp.com/agent-inject-secret-db.password': 'shop.example/TLS' } },
    { rx_pin: 'RX', pin: 'A0' },
    { users: 'alice|bob|carol' },
    { jsonwebtoken: '9.0.2' },
    { store: keystore('0000') },
    { onepassword_vault: 'Homelab-K3s' },
  ].map((values) => [JSON.stringify(values), release(values)]),
  ...[
    'password = STDIN.read',
    'passwordToken = new Token(password);',
    'client_secret = string',
    'PASSWORD=<result of the command>',
    'echo "=== PASS: all-checks ==="',
    'sh "docker login -p "+env.PASSWORD+" -u app"',
    'fields = [{"name": "apiKey", "value": api_key1}]',
    "pw_hash = '@ByteArray({}:{})'.format(a, b)",
    'token=/tmp/$USER/token',
    'curl http://db -u $DB_ADMIN:$DB_PASS; done',
    'pat="httpd.*$name"',
    'challengePassword = A challenge password',
    'provisioner -token=self-monitoring',
  ].map((line) => [line, configMap({ a: `port = 80\n${line}\n` })]),
  ['where users are looked up', configMap({ 'nsswitch.conf': 'passwd: files\ngroup: files\n' })],
  ['a list of keys', release({ secrets: [{ secretKey: 'JDBCPASSWORD' }, { secretKey: 'K8SSERVER' }] })],
  ["a service account's name", release({ users: 'system:serviceaccount:shop:web' })],
  ['a comment and a tuple in Erlang', configMap({ 'a.config': '% password = sesame\n#{token => {file, "a"}}\n' })],
  ['a command as a default', configMap({ 'a.sh': 'key="${API_KEY:-$(cat "${FILE:-./key}")}"\n' })],
  ['a file that Ruby reads', configMap({ 'a.erb': `password='<%= File.read("/run/pw").gsub("'", "") %>'\n` })],
  ['the name of a hash', env('PASSWORD_HASH', 'argon2id')],
  ['what a local model server is sent', env('OPENAI_API_KEY', 'ollama')],
  ['a login that is turned off', env('NEO4J_AUTH', 'none')],
  ['a blank in underscores', env('DB_PASSWORD', '_PASSWORD_')],
  ['groups of zeros', env('CLIENT_SECRET', '0000-0000')],
  ['what another will give', env('DB_PASSWORD', 'provided-by-platform')],
  ['what does not apply', env('CLIENT_SECRET', 'n/a')],
  env('DB_PASSWORD', '$(OTHER)'),
  env('PASSWORD_FILE', '/run/db'),
  env('TOKEN', '/var/run/token'),
  env('USE_TOKEN', 'true'),
  env('TLS_SECRET', 'web-tls'),
  env('MAX_TOKENS', '4096'),
  release({ key: 's3ArchiveAccessKey' }),
  configMap({
    'a.sql': "ALTER USER app WITH PASSWORD :'pgpass';\n",
    'a.conf': `# key: ${btoa('-----BEGIN PRIVATE KEY-----').slice(0, 24)}...\n`,
  }),
  release({ token: 'encrypted:k8s!n:ci!k:token', password: 'registry.example.com.password', apiKey: 'YYYYY' }),
  configMap({ 'run.sh': 'docker run -v /etc/passwd:/host/etc/passwd:ro a\n' }),
  release({ credentials: 'kube-system:aws-creds' }),
  ...[
    'mc alias set store http://minio:9000 "$(cat /login/user)" "$(cat /login/password)"',
    'rabbitmqctl add_user "$(cat /login/user)" "$(cat /login/password)"',
    'rabbitmqctl add_user "$1" "$2"',
    'rabbitmqctl add_user app < /login/password',
    'ldapsearch -D cn=admin -w `cat /login/password`',
    'mongosh -u root -p --authenticationDatabase admin',
    'docker run --name mongo -u 999 -p 27017:27017 mongo',
    'echo "rabbitmqctl add_user failed for $USER"',
  ].map((command) => configMap({ 'a.sh': `${command}\n` })),
  release({ gpgKeys: [HEX], tokens: { coin: `0x${'4e9a'.repeat(10)}` }, privateKey: 'k8s://ci/signing' }),
  object('tekton.dev/v1', 'Task', { spec: { params: [{ name: 'TOKEN_SECRET_KEY', default: 'token' }] } }),
  release({ password: 'passwordPlaceholder', key: '-----BEGIN PRIVATE KEY-----\nREPLACE_WITH_YOUR_PRIVATE_KEY\n' }),
  configMap({
    'a.sh': 'cqlsh -u app -p "$PASSWORD"\nmc alias set store $URL $USER $PASSWORD\nmongosh db && mkdir -p out\n',
    'b.sh': 'docker run --name mongo -p 27017:27017 mongo\nkubectl patch statefulset mongo -p \'{"spec":{}}\'\n',
  }),
  release({ secrets: ['db-login-7f9g2k5m8b'], publicKeys: [HEX], credentials: { clientId: HEX }, jwt: 'enabled' }),
  release({ mnemonic: 'ask the owner of the wallet', licenseKey: 'license.lic' }),
  object('tekton.dev/v1', 'Task', { spec: { params: [{ name: 'token-secret', default: 'git-login' }] } }),
  configMap({
    'a.yaml': 'password: (@= data.values.password @)\n',
    'a.yml.erb': 'password: "<%= File.read("/etc/db/password").strip %>"\n',
    'a.ps1': '$password = Read-Host "Password"\n',
    'package.json': '{\n"jsonwebtoken": "^9.0.0"}',
  }),
  workload('Pod', pod({ image: 'example/reset-password:5.2.3', args: ['--sidecar=example/api-token:latest'] })),
  release({
    minutesToExpireRefreshToken: 1440,
    cost_per_token: '0.0001',
    apiKey: '{env:API_KEY}',
    s3_apikey: 'S3_APIKEY',
  }),
  release({
    password: 'from-env',
    token: 'sk-noauth',
    apiKey: 'do-not-use',
    rootPw: 'REPLACEROOTPW',
    jwt: 'eyJhbGci...',
  }),
  release({ key: 'Q-123e4567-e89b-12d3-a456-426614174000-0', siteKey: HEX, pubkey: HEX, csp: `/a/?sentry_key=${HEX}` }),
  configMap({
    'a.hcl': 'crypto_key = "vault"\nsigningkey = dev@example.com\njsonwebtoken = "9.2"\n',
    'a.yml': 'api_key: !env_var API_KEY\nnote: it has automountServiceAccountToken=true.\n',
    'a.tpl': 'scheme://[:password@]host\nmatch "(?:https)://(?:[^@]+@)"\n',
    'add-admin-users': 'staff = get_config("staff")\nadmin_users = staff\n',
    'a.sql': 'UPDATE users SET\napikey = CASE\nWHEN a THEN b END;\n',
  }),
  ...[
    'echo "Password: kubectl -n shop get secret db"',
    'echo "Password: [hidden]"',
    'echo "curl -H \\"Access-Token: <token>\\" https://shop"',
    'grep -r password . | grep -v "password: changeme"',
    'app --admin-password `cat /login/password`',
    'echo "PWD=***MASKED***" ${DB_PASS:+given}',
    `psql -c "CREATE USER app WITH password '"$DB_PWD"';"`,
  ].map((command) => configMap({ 'a.sh': `${command}\n` })),
  release({
    tlsSecret: 'MyTlsSecret',
    hostkey: `AAAAC3NzaC1l${HEX}`,
    password: '@secret/redis/password',
    authKey: 'auth',
  }),
  release({
    sessionKey: 'app.sid',
    clientSecret: 'Authenticator.client_secret',
    images: [`example/basic-auth:${HEX}4e9a4e9a`],
  }),
  configMap({
    'a.yaml': `password: "ask the owner"\n# password: MyPassword123\npublic_keys:\n  - ${HEX}\nsecrets:\n  - db-7f9g2k5m8b-4e9a\n`,
    'a.sh': `curl -d '{"password": "'$raw'"}' shop\n`,
  }),
  release({
    token: 'xxSECRETxx',
    password: 'yourpassword',
    apiKey: `base64${'x'.repeat(20)}==`,
    passwords: { policy: 'level2' },
  }),
  release({ privateKey: `-----BEGIN PRIVATE KEY-----\n${'X'.repeat(32)}\n`, clientSecret: `${HEX}-...-...` }),
  configMap({ 'a.libsonnet.tpl': "{\n  api_key: importstr 'key.txt',\n}\n" }),
  release({
    admin_key: `xpub6${'s21ZrQH143'.repeat(11)}`,
    password: '${ALIAS=db_alias}',
    url: 'db://~USER~:~PASS~@db',
  }),
  configMap({
    'credentials.txt': 'username: app\nregion: north\n',
    'users.json': '{"admin": {"role": "owner"}, "theme": "dark", "size": 1}',
    'a.graphql': 'type A {\n  apiKey: ApiKey!\n}\n',
    'a.py.tpl': 'login = {"type": "password", "value": self.password}\npassword: str\n',
  }),
  env('KAFKA_CFG_SUPER_USERS', 'User:admin'),
  configMap({ 'a.tf': 'password = random_password.db-login.result\ntoken = data.client_config.shop-3.access_token\n' }),
  release({ token: 'FILE:/tmp/a.token', password: 'see https://example.com/a' }),
  env('API_KEY', 'your-key-here'),
  env('IMAGE_TOKEN', `sha256:${'a1'.repeat(32)}`),
  release({ tls: { privateKey: 'sds' }, password: 'setthisvalue', token: 'zzzzzzzz' }),
  env('LLM_API_KEY', 'provided_by_user'),
  env('DB_PASSWORD', '%%env_DB_PASSWORD%%'),
  configMap({
    'a.js': 'const token = process.env.TOKEN;\nconnect({ password: password });\n',
    'a.py': 'logger.warning(f"Cannot read the password: {error}")\n',
    'a.yaml': 'db:\n  password: # set,by-the-operator\n',
    'a.sh': 'curl -s http://a | docker run -u 1000:1000 web\ncurl http://a\necho $(date -u +%H:%M:%S)\n',
    'b.sh': 'find /var/lib/mysql -type f -print\necho "use the --password option"\nlog "token: missing"\n',
    'b.py': `url = f"postgresql://{env('USER')}:{env('PASS')}@db"\n`,
  }),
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

test('reports each credential of an embedded file by its setting and its line, also after a comment', async () => {
  const lines = ['# password: see the wiki', 'db_password = First-pw-41', 'port = 80', 'api_token = Second-pw-42'];
  const text = `apiVersion: v1\nkind: ConfigMap\ndata:\n  app.ini: |\n${lines.map((line) => `    ${line}\n`).join('')}`;
  expect((await checked({ 'a.yaml': text })).findings.map(({ line, cause }) => [line, cause])).toEqual([
    [6, 'there is a readable credential in setting "db_password" of key "app.ini".'],
    [8, 'there is a readable credential in setting "api_token" of key "app.ini".'],
  ]);
});

test.each([
  ['gethomepage.dev/widget.password', CANARY, 1],
  ['ad.datadoghq.com/redis.instances', JSON.stringify([{ password: CANARY }]), 1],
  ['checksum/password', HEX, 0],
  ['nginx.ingress.kubernetes.io/auth-secret', 'Basic1Auth', 0],
  ['vault.hashicorp.com/agent-inject-template-db', 'password="{{ .Data.password }}"', 0],
])('the annotation %s', async (key, value, amount) => {
  const service = object('v1', 'Service', { metadata: { annotations: { [key]: value } } });
  const { findings } = await checked({ 'a.yaml': service });
  expect(findings.map(({ keys }) => keys)).toEqual(Array(amount).fill([key]));
});

test('nothing that is said of an annotation, a command or a group of passwords shows the value', async () => {
  const { write, check } = await repository();
  write({
    'a.yaml': object('v1', 'Service', { metadata: { annotations: { 'example.com/password': CANARY } } }),
    'b.yaml': workload('Pod', pod({ command: ['mysql', `-p${CANARY}`] })),
    'c.yaml': workload('Pod', pod({ command: ['curl', '-u', `app:${CANARY}`] })),
    'd.yaml': release({ credentials: { standby: CANARY }, passwords: [CANARY] }),
  });
  // `check` fails on the canary in any output.
  expect(new Set((await check()).findings.map(({ file }) => file)).size).toBe(4);
});

test("another tool's list, such as a playbook, is listed if it seems to hold one", async () => {
  const playbook = (vars) => ({ 'site.yml': [{ hosts: 'all', vars }] });
  expect((await checked(playbook({ token: CANARY }))).skipped).toEqual(['site.yml:1']);
  expect((await checked(playbook({ port: 80 }))).skipped).toEqual([]);
});

test('the name of a Secret among the files is no credential', async () => {
  const files = { 'a.yaml': env('WEBHOOK_SECRET', 'gateway-serving-pair') };
  expect((await checked(files)).found).toEqual([`a.yaml:1 ${RULE}`]);
  expect((await checked({ ...files, 'b.yaml': secret('shop', 'gateway-serving-pair') })).found).toEqual([]);
});

test('a login that stands where a path in Vault belongs is found', async () => {
  const podAnnotations = { 'vault.hashicorp.com/agent-inject-secret-db': `postgres://app:${CANARY}@db/shop` };
  expect(await checkFinding(RULE, release({ podAnnotations }))).toMatchObject({ action: 'warn' });
});
