// What clears a false alarm must not clear a password, so each syntax is tried with many that generators make.
import { expect, test } from 'vitest';
import { credentialsOfSetting, isCredential } from '../../src/values/credential.ts';
import { chance } from '../harness/chance.ts';

const LETTERS_AND_DIGITS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';
const WORDS = 'otter bank lantern gravel mosaic velvet turnip harbor quilt ember'.split(' ');
const ALPHABETS = {
  'letters and digits': LETTERS_AND_DIGITS,
  hex: '0123456789abcdef',
  base64: `${LETTERS_AND_DIGITS}+/`,
  'base64 for URLs': `${LETTERS_AND_DIGITS}-_`,
  'shifted digits': `${LETTERS_AND_DIGITS}!@#$%^&*`,
  'mild symbols': `${LETTERS_AND_DIGITS}!@.-_*`,
};
const AMOUNT = 1000;

const random = chance('passwords');
const drawn = (choices, length) => Array.from({ length }, () => random.pick(choices));
const many = (make) => Array.from({ length: AMOUNT }, make);
const PASSWORDS = {
  ...Object.fromEntries(
    Object.entries(ALPHABETS).map(([name, alphabet]) => [
      name,
      many(() => drawn(alphabet, 16 + random.below(9)).join('')),
    ]),
  ),
  words: many(() => drawn(WORDS, 4).join(random.pick('-._'))),
};

test.each([
  ['password', '§'],
  ['JWT_SECRET', '§'],
  ['args', '--password=§'],
  ['DATABASE', 'Server=db;User Id=sa;Password=§;'],
  ['a.toml', 'port = 1\npassword = "§"\n'],
  ['a.json', '{\n"password": "§"\n}'],
  ['a.properties', 'port=1\ndb.password=§\n'],
  ['a.ini', '[db]\npassword = §\n'],
  ['a.yaml', 'db:\n  password: §\n'],
  ['a.xml', '<db>\n<password>§</password>\n</db>'],
  ['a.sql', "CREATE USER app WITH PASSWORD '§';\n"],
  ['redis.conf', 'port 1\nrequirepass §\n'],
  ['a.sh', "export DB_PASSWORD='§'\n"],
  ['a.sh', "redis-cli -a '§' ping\n"],
  ['a.sh', "mysql -u root -p'§' shop\n"],
  ['a.sh', "app --password '§'\n"],
  ['a.sh', "curl -u 'app:§' http://web\n"],
])('%s with %j: of each kind of password, no more than one in 500 passes', (name, syntax) => {
  for (const [kind, passwords] of Object.entries(PASSWORDS)) {
    const passed = passwords.filter((one) => credentialsOfSetting(name, syntax.split('§').join(one)).length === 0);
    expect(passed.slice(AMOUNT / 500), kind).toEqual([]);
  }
});

test.each([
  ['a.sh', 'redis-cli -a +Xk29fjq8Lm'],
  ['a.sh', "redis-cli -a '+hunter2'"],
  ['a.toml', 'password = "Xk29{}fjq8Lm"'],
  ['a.toml', 'password = "open{}sesame"'],
  ['a.env', 'password=string'],
  ['a.env', 'password=new'],
  ['a.env', 'password=super-secret-xxx'],
  ['a.sh', 'docker run --name mysql -p3306:3306 db -uroot -phunter22'],
  ['a.yaml', 'password: remove'],
  ['a.yaml', 'PASS: Winter2024 (the old one)'],
  ['password', 'super.secret'],
  ['password', '1.2.3'],
  ['password', 'EnterTheDragon'],
  ['password', 'EnterprisePassword'],
  ['a.sh', 'sshpass -p switch ssh admin@sw1'],
  ['password', 'admin.password'],
  ['password', '$Xk29fjq8Lm'],
  ['password', '$Tr0ub4dor'],
  ['a.sh', "PASSWORD='$kQzWx9LpVbRt'"],
  ['password', 'abc{Xk29;f'],
])('%s with %j is a credential, although it looks like something else', (name, text) => {
  expect(credentialsOfSetting(name, name === 'password' ? text : `port = 1\n${text}\n`)).toHaveLength(1);
});

test('of short passwords that start with a dollar, no more than one in 30 passes', () => {
  const passwords = many(() => `$${drawn(ALPHABETS['shifted digits'], 11).join('')}`);
  expect(passwords.filter((one) => !isCredential('password', Buffer.from(one))).slice(AMOUNT / 30)).toEqual([]);
});

const quoted = (value) => `password = "${value}"`;

test.each([
  'password = b64dec(cfg.dbPwd)',
  'password = vault.readSomeValue(name)',
  'password = config.database.login',
  'password = $k8sApiKey1',
  'password = /mnt/Vol1/db2/file',
  'url = http://web/?token=&id=Xk29fjq8LmQ7',
  'docker login -p "+password)',
  'password: string',
  'PASSWORD=$dbAdminPw',
  'TOKEN="$k8sAuthJwt"',
  'LOGIN_SECRET="$dbUser:$pgAdminPw1"',
  'password = remote.http.grafana.content',
  'token = dependency.vault.outputs.root',
  'sh "mysql -u root -p"+creds[0]+" db"',
  'sh "sshpass -p "+ pw +" ssh"',
  ...['InsertApiKey', 'ReplaceWithAPIToken', 'EnterYourAPIKey', 'ReplaceWithAStrongPassword'].map(quoted),
  ...['ReplaceThisValue', 'InsertValueHere', 'ReplaceBeforeDeploy'].map(quoted),
  ...['$mySQLRootPw', '$vCenterPw', '$db2InstPw', '$oauth2Jwt'].map(quoted),
  ...['sk-ant-...', 'sk_test_...', 'github_pat_...', 'sk-xxx', 'ghp_xxx', 'glpat-xxx'].map(quoted),
  'password = "keycloak.password"',
])('%j holds none', (text) => {
  expect(credentialsOfSetting('a', `port = 1\n${text}\n`)).toEqual([]);
});
