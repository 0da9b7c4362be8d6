// Finds a credential inside a longer text: a connection string, a script or a configuration file.
// Every quantifier that could be retried is bounded, so that a large value takes linear time.

import { either, matcherOf, matchesIn, sequence } from '../text/regex.ts';
import { unquoted, wordList } from '../text/words.ts';
import { isLiteral, looksGenerated } from './appearance.ts';
import { assignedCredentialsIn } from './assignment.ts';
import { hintOf } from './credential-name.ts';
import { defaultsIn } from './defaults.ts';
import { knownCredentialsIn } from './known-credential.ts';
import { isNamedCredential } from './named-credential.ts';
import { isScrambled } from './scrambled.ts';
import { distinct, type Sighting, sightingIn } from './sighting.ts';
import { passwordsOfUsers } from './user-list.ts';
import { walletPhrasesIn } from './wallet-phrase.ts';

/** A pattern finds the candidates, and a function gives the credential in each, if it is one. */
interface Search {
  readonly pattern: RegExp;
  readonly credentialIn: (match: RegExpExecArray) => Sighting | undefined;
}

/** Go's form of a MySQL address: `app:sesame@tcp(db:3306)/shop`, `app:sesame@(db)/` */
const DSN_PASSWORD = /(?<![^\s"'=])[\w.-]{1,128}:([^\s@/]{1,256})@(?=(?:tcp|unix)?\()/g;
/** With a bracket it is a pattern, or the syntax of a URL: `://app:` */
const URL_USER = /:\/\/[^\s:/@[]{0,128}(?<!\(\?):/;
/** A password in base64 may have a slash that nobody has escaped. A port and a path are none: `sesame@`, `open/sesame@` */
const PASSWORD_BEFORE_HOST = /([^\s@/]{1,256}|(?!(?:\d{1,5}|port)\/)[A-Za-z0-9+/]{8,256}={0,2})@/;
const URL_PASSWORD = sequence([URL_USER, PASSWORD_BEFORE_HOST], 'g');
/** A token in the place of the user. Sentry's is public, and has a number as its path: `://aB1aB1aB1aB1aB1aB1aB1@git.example.com/shop` */
const URL_TOKEN = /:\/\/([\w-]{20,256})@(?![^\s/]{1,200}\/\d{1,20}(?![\w.-]))/g;
/** `jdbc:oracle:thin:app/sesame@` */
const ORACLE_PASSWORD = /\bjdbc:oracle:\w{3,4}:\w{1,128}\/([^\s@]{1,256})@/g;

/** `IDENTIFIED BY`, `IDENTIFIED WITH mysql_native_password BY` */
const SQL_IDENTIFIED_BY = /\bIDENTIFIED(?:\s{1,8}WITH\s{1,8}\w{1,40})?\s{1,8}BY/;
/** Not the word as a string: `CREATE USER app WITH PASSWORD`, `SET PASSWORD =` */
const SQL_WITH_PASSWORD = /\b(?:USER|ROLE|LOGIN|SET)\s[^;]{0,160}?\b(?<!=')PASSWORD(?:\s{0,4}[=(])?/;
/** `'sesame'`, `N'sesame'` */
const SQL_STRING = /\s{0,8}N?'([^'\n]{1,256})'/;
const SQL_PASSWORD = sequence([either([SQL_IDENTIFIED_BY, SQL_WITH_PASSWORD]), SQL_STRING], 'gi');

/** `INSERT INTO users (name, password` */
const SQL_INSERT = /\bINSERT INTO [^;]{0,200}?password/;
/** `) VALUES ('admin', 'a…'` */
const SQL_DIGEST = /[^;]{0,400}?'([0-9a-f]{32,128})'/;
const SQL_PASSWORD_DIGEST = sequence([SQL_INSERT, SQL_DIGEST], 'gi');

/** `echo "root:sesame" | chpasswd` */
const CHPASSWD = /\becho ["']?[\w-]{1,64}:([^\s"']{1,256})(?=["']? ?\| ?(?:sudo )?chpasswd)/g;

/** cloud-init: `chpasswd:\n  list: |\n    root:sesame` */
const CLOUD_INIT_LOGIN = /\bchpasswd:[^]{0,80}?list: \|\s{1,80}[\w-]{1,64}:(?!R\b|RANDOM)(\S{1,256})/g;

/** Network UPS Tools: `MONITOR ups@host 1 monitor sesame secondary` */
const UPS_LOGIN = /\bMONITOR \S{1,200} \d{1,2} \S{1,128} (\S{1,256})(?= (?:pri|sec|mas|sla))/g;

/** In brackets, or with an item on each line: `network_key: [`, `"network_key": [` */
const START_OF_ZIGBEE_KEY = /\b(network_key)"?:[\s[-]{1,80}/;
/** `1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0x1f` */
const SIXTEEN_BYTES = /((?:(?:0x\w\w?|\d{1,3})[\s,-]{1,80}){15}(?:0x\w\w?|\d{1,3}))/;
const ZIGBEE_KEY = sequence([START_OF_ZIGBEE_KEY, SIXTEEN_BYTES], 'g');

/** The password file of Redis' exporter: `"redis://cache:6379": "sesame"` */
const PASSWORD_BY_ADDRESS = /"rediss?:\/\/[^"\s]{1,200}": ?"([^"\s]{1,256})"/g;

/** `"password": ["sesame"]` */
const PASSWORD_IN_LIST = /"(password)" ?: ?\[ ?"([^"\n]{1,256})" ?\]/g;

/** `<password>sesame</password>` */
const XML_ELEMENT = /<([\w.-]{1,64})>([^<\n]{1,1024})<\//g;

/** `{default_pass, <<"sesame">>}`, `{password, "sesame"}` */
const ERLANG_TUPLE = /\{(\w{1,64}), {0,40}(?:<< ?)?"([^"\n]{1,256})"(?: ?>>)? ?\}/g;

/** `user_app="sesame"` */
const JAAS_USER = /\buser_[\w-]{1,64}="([^"\n]{1,256})"/g;
/** How far before a user the name of its module may stand. */
const MAX_JAAS_ENTRY = 1000;

/** `Basic YXBwOnNlc2FtZQ==` */
const BASIC_LOGIN = /\b[Bb]asic ([A-Za-z0-9+/]{8,400}={0,2})/g;
/** `app:sesame` */
const DECODED_LOGIN = /^[\w.@-]{1,128}:([!-~]{1,256})\n?$/;

/** `curl -u `, `curl -sSu`, `curl --user=` */
const CURL_OPTION = /(?<=\s)(?:-[A-Za-z]{0,4}[uU]|--(?:proxy-)?user)[ =]?/;
/** `app:sesame`, `'app:sesame'` */
const LOGIN = /["']?[^\s:"']{1,128}:([^\s"']{1,256})(?<!;)/;
const CURL_LOGIN = sequence([CURL_OPTION, LOGIN], 'g');
/** How far before its option the word curl may stand. Other programs take `-u USER:GROUP`. */
const MAX_CURL_COMMAND = 400;
/** ` | `, ` && `, `; `, and a line break that no backslash or option continues: `\necho` */
const END_OF_COMMAND = / \| | && |; |(?<!\\\r?)\n(?![ \t]{0,80}-)/;

/** `app --db-password sesame`, `app --token 'sesame'` */
const FLAG_AND_VALUE = /(?<!\S)--([\w.-]{3,64}) (?:["']|(?![|&<>-]))([^\s"'\\;][^\s"';]{3,256})/g;
const SHORT_OPTIONS = {
  /** `mysql -u app -p` */
  mysql: /(?:bin\/|(?<![\w/-]))(?:mysql|mariadb)[-\w]{0,6}\b[^\n|;&]{0,200}? -p/,
  /** `redis-cli -h cache -a ` */
  redis: /\bredis-cli\b[^\n|;]{0,200}? -a /,
  /** `docker login -u app -p ` */
  registry: /\b(?:docker|podman|registry) login [^\n|;&]{0,200}?-p /,
  /** `login app password ` */
  netrc: /\blogin \S{1,128} password /,
  /** `cqlsh -u app -p `, `mongosh -u app -p ` */
  otherDatabase: /\b(?:cqlsh|mongo[a-z]{0,7}|cypher-shell)\b[^\n|;&]{0,200}? -u \S{1,99} -p /,
  /** `sqlcmd -U sa -P `, `mosquitto_pub -u app -P ` */
  capitalP: /\b(?:sqlcmd|mosquitto_[ps]ub) (?:[^\n|;&]{0,200}? )?-P /,
  /** `ldapadd -D cn=admin -w ` */
  ldap: /\bldap(?:add|search|modify|delete|passwd) (?:[^\n|;&]{0,200}? )?-w /,
  /** `rabbitmqctl add_user app ` */
  rabbitMq: /(?<!echo ["'])\brabbitmqctl (?:add_user|change_password) [^\s(`]{1,128} /,
  /** `mc alias set store http://minio:9000 app `, `mc config host add store http://minio app ` */
  minio: /\bmc (?:alias set|config host add) \w{1,64} [^\s(`]{1,200} [^\s(`]{1,128} /,
  /** HAProxy: `stats auth app:`, `user app insecure-password ` */
  haproxy: /\bstats auth [^\s:]{1,128}:| insecure-password /,
  /** `aws configure set aws_secret_access_key ` */
  aws: /\baws configure set aws_secret_access_key /,
  /** Erlang's: `-setcookie ` */
  erlang: /(?<!\S)-setcookie /,
  sshpass: /\bsshpass -p ?/,
  /** ` -passout pass:`, ` -storepass ` */
  keystore: / -(?:pass(?:in|out|word)? pass:|\w{0,4}(?:store|key)pass )/,
};
/** After a port, the search goes on to a later option: `sesame`, `'sesame'` */
const OPTION_VALUE = /["']?(?!\d{2,5}:\d)([^\s"';\\]{1,256})/;
const SHORT_OPTION_PASSWORD = sequence([either(Object.values(SHORT_OPTIONS)), OPTION_VALUE], 'g');
/** Redis, and others whose settings have no operator: `requirepass sesame` */
const DIRECTIVE = /^[ \t]{0,40}(\w{2,40}) +"?([^\s"=:{(][^\s"]{0,256}?)"?;?\r?$/gm;
const DIRECTIVES = new Set(
  wordList(`requirepass masterauth bindpw rootpw auth_pass password shared_key secret
  http_passwd http_token splunk_token bearer_token api_key apikey remote_password
  oidccryptopassphrase oidcclientsecret authldapbindpassword`),
);

/** `name: DB_PASSWORD`, `"type": "password",` */
const NAMING_FIELD = /\b(?:name|key|type)"? ?: ?["']?([\w.-]{1,64})["']?,?/;
/** ` value: sesame`, `"value": "sesame"` */
const VALUE_FIELD = /\s{0,80}"?value"? ?: ?["']?([^\s"',]{1,1024})/;
const NAME_AND_VALUE = sequence([NAMING_FIELD, VALUE_FIELD], 'g');

/** Hadoop's form: `<name>db.password</name> <value>sesame<` */
const XML_PROPERTY = /<name>([\w.-]{1,128})<\/name>\s{0,80}<value>([^<\n]{1,1024})</g;
/** `<property name="password" value="sesame"` */
const XML_ATTRIBUTES = /\s(?:name|key)="([\w.:-]{1,128})"\s{1,80}value="([^"\n]{1,1024})"/g;

/** `password:`, `"api_keys" =` */
const OUTER_NAME = /(?<![\w.$-])([\w.-]{3,64})\\?["']? ?[:=]/;
const WAYS_INWARD = {
  /** ` >-\n  `, `\n  - ` */
  nextLine: /(?: [>|][-+]?)? ?\r?\n[ \t]{0,80}(?:- )?/,
  /** ` [`, ` [\n  ` */
  list: / ?\[\s{0,80}/,
  /** ` {"type": "a", "value": ` */
  mapping: / ?\{[^{}]{0,200}?"(?:value|[Pp]lain)": ?/,
};
/** All of a line or a string: `sesame-sesame`, `"sesame-sesame"` */
const INNER_VALUE = /["']?([^\s"',:[\]]{12,1024})(?=["'\r\n]|$)/;
const VALUE_FURTHER_IN = sequence([OUTER_NAME, either(Object.values(WAYS_INWARD)), INNER_VALUE], 'g');

/** `os.getenv('DB_PASSWORD', `, `environ.get("TOKEN",`, and PHP's `define( 'DB_PASSWORD', ` */
const READ_OF_VARIABLE = /(?:[Ee]nv\w{0,9}|environ\.get|\bdefine)\(\s{0,40}["'](\w{1,64})["'],\s{0,40}/;
/** `'sesame'` */
const DEFAULT_ARGUMENT = /["']([^"'\n]{1,256})["']/;
const VARIABLE_WITH_DEFAULT = sequence([READ_OF_VARIABLE, DEFAULT_ARGUMENT], 'g');

/** These places hold a password, whatever it looks like. */
function literalPassword(match: RegExpExecArray): Sighting | undefined {
  const [, password = ''] = match;
  const isFormatField = password.startsWith('{') && password.endsWith('}');
  return isLiteral(unquoted(password)) && !isFormatField ? sightingIn(match, password) : undefined;
}

/** Whether what follows an option is something other than its value. */
const isRestOfCommand = matcherOf({
  /** `--host` */
  nextOption: /^--/,
  /** `<file`, `|tee` */
  redirection: /^[<>|`]/,
  /** `$1` */
  argument: /^\$\d/,
  /** A manual speaks of it: `to`, `option` */
  prose: /^(?:to|option)$/,
});

/** A program puts its command together: `"+env.PASSWORD+`, `"+login[0]+`, `"+password)`, `"+` */
const CONCATENATION = /["']\+(?:[\w.[\]()]{1,80}[+)]|[A-Za-z_.]{0,80})$/;

function optionPassword(match: RegExpExecArray): Sighting | undefined {
  const [command, value = ''] = match;
  const isOther = isRestOfCommand(value) || CONCATENATION.test(command);
  return isOther && !isScrambled(value) ? undefined : literalPassword(match);
}

function curlPassword(match: RegExpExecArray): Sighting | undefined {
  const command = match.input.slice(Math.max(0, match.index - MAX_CURL_COMMAND), match.index);
  return command.split(END_OF_COMMAND).at(-1)?.includes('curl ') ? literalPassword(match) : undefined;
}

function jaasPassword(match: RegExpExecArray): Sighting | undefined {
  const entry = match.input.slice(Math.max(0, match.index - MAX_JAAS_ENTRY), match.index);
  return entry.includes('LoginModule') ? literalPassword(match) : undefined;
}

function directiveValue(match: RegExpExecArray): Sighting | undefined {
  const [, name = ''] = match;
  // Fluent Bit and Apache take any letter case, but one word with a capital starts a title.
  const isTitle = /^[A-Z][a-z]+$/.test(name);
  return !isTitle && DIRECTIVES.has(name.toLowerCase()) ? namedValue(match) : undefined;
}

function basicLogin(match: RegExpExecArray): Sighting | undefined {
  const [header, encoded = ''] = match;
  const [, password = ''] = DECODED_LOGIN.exec(Buffer.from(encoded, 'base64').toString()) ?? [];
  return isLiteral(password) ? sightingIn(match, header) : undefined;
}

function namedValue(match: RegExpExecArray): Sighting | undefined {
  const [, name = '', value = ''] = match;
  return isNamedCredential(name, value) ? sightingIn(match, value, name) : undefined;
}

/** In JSON a text has quotes, so this is a program that passes a variable: `"value": api_key` */
const VARIABLE_AS_VALUE = /"value" ?: ?[A-Za-z_]/;

const valueOfPair = (match: RegExpExecArray): Sighting | undefined =>
  VARIABLE_AS_VALUE.test(match[0]) ? undefined : namedValue(match);

/** Much else stands below a name, so the value has to look the part. Names of Secrets and public keys stand in lists too. */
function valueFurtherIn(match: RegExpExecArray): Sighting | undefined {
  const [, name = '', value = ''] = match;
  const one = name.replace(/(?<=key|token|word)s$/i, '');
  const counts = hintOf(one) === 'secret' && looksGenerated(value) && isNamedCredential(one, value);
  return counts ? sightingIn(match, value, name) : undefined;
}

/** A manual speaks of "the --password option". */
const WORDS_FOR_FLAG = new Set(wordList('option flag argument parameter switch with when must instead'));

function flagValue(match: RegExpExecArray): Sighting | undefined {
  const [, name = '', value = ''] = match;
  // The quote before it may be the end of a string.
  if (/^[|&<>-]/.test(value) && !isScrambled(value)) return undefined;
  const isTelling = hintOf(name) === 'secret' || (name.endsWith('creds') && value.includes(':'));
  return isTelling && !WORDS_FOR_FLAG.has(value.replace(/[.,:]$/, '')) ? namedValue(match) : undefined;
}

const SEARCHES: readonly Search[] = [
  { pattern: DSN_PASSWORD, credentialIn: literalPassword },
  { pattern: URL_PASSWORD, credentialIn: literalPassword },
  {
    pattern: URL_TOKEN,
    credentialIn: (match) => (looksGenerated(match[1] ?? '') ? literalPassword(match) : undefined),
  },
  { pattern: JAAS_USER, credentialIn: jaasPassword },
  { pattern: ORACLE_PASSWORD, credentialIn: literalPassword },
  { pattern: SQL_PASSWORD, credentialIn: literalPassword },
  { pattern: SQL_PASSWORD_DIGEST, credentialIn: literalPassword },
  { pattern: PASSWORD_BY_ADDRESS, credentialIn: literalPassword },
  { pattern: CHPASSWD, credentialIn: literalPassword },
  { pattern: CLOUD_INIT_LOGIN, credentialIn: literalPassword },
  { pattern: UPS_LOGIN, credentialIn: literalPassword },
  { pattern: ZIGBEE_KEY, credentialIn: (match) => sightingIn(match, match[2] ?? '', match[1]) },
  { pattern: BASIC_LOGIN, credentialIn: basicLogin },
  { pattern: ERLANG_TUPLE, credentialIn: namedValue },
  { pattern: CURL_LOGIN, credentialIn: curlPassword },
  { pattern: SHORT_OPTION_PASSWORD, credentialIn: optionPassword },
  { pattern: FLAG_AND_VALUE, credentialIn: flagValue },
  { pattern: DIRECTIVE, credentialIn: directiveValue },
  { pattern: PASSWORD_IN_LIST, credentialIn: namedValue },
  { pattern: XML_ELEMENT, credentialIn: namedValue },
  { pattern: XML_PROPERTY, credentialIn: namedValue },
  { pattern: XML_ATTRIBUTES, credentialIn: namedValue },
  { pattern: NAME_AND_VALUE, credentialIn: valueOfPair },
  { pattern: VALUE_FURTHER_IN, credentialIn: valueFurtherIn },
  { pattern: VARIABLE_WITH_DEFAULT, credentialIn: namedValue },
];

/** How far back the start of a line is sought. */
const MAX_LOOK_BACK = 200;

/** Whether the start of a line opens a comment. */
const opensComment = matcherOf({
  /** `# url: `, `port: 80 # url: `, `// url: ` */
  anywhere: /(?:^|\s)(?:#|\/\/ )/,
  /** `; url = `, `-- url`, ` * url`, `<!-- url`, `%% url` */
  atStart: /^[ \t]*(?:;|-- |%+ |\/?\* |<!--)/,
});
/** What follows is sought, and not used: `grep -v "` */
const SEARCH_COMMAND = /\bgrep (?:-\w{1,9} ){0,4}["'][^"']{0,80}$/;
/** `://user:password`, `://oauth2:token` */
const SAMPLE_LOGIN = /:\/\/(?:user(?:name)?:pass(?:word)?|\w{0,40}:token)$/;
/** A Service's name, and so no sample: `@db:5432`, `@db.shop.svc` */
const HOST_IN_CLUSTER = /^@(?!\w{0,9}host|server)[-\w]{1,63}(?::\d|\.\S{1,80}\.svc)/;
/** The name that a line assigns to: `  DATABASE_URL = `, `export URL=` */
const LINE_NAME = /^\W{0,80}(?:export )?(\w[\w.-]{0,63})["']? ?(?:=|: )/;

/** What stands before an offset on its line. Empty on a line so long that this could say nothing. */
function startOfLine(text: string, offset: number): string {
  const before = text.slice(Math.max(0, offset - MAX_LOOK_BACK), offset);
  const lineBreak = before.lastIndexOf('\n');
  return lineBreak === -1 && offset > MAX_LOOK_BACK ? '' : before.slice(lineBreak + 1);
}

/** Small letters, capitals and a digit: `Tr0ub4dor&3` */
const OF_THREE_CLASSES = /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)\S{9,80}$/;
/** `MyP4ssword1` */
const WORD_OF_SAMPLE = /p[a4@]ss|s[e3]cr[e3]t|example|change|test|admin|token|key|123/i;

const looksReal = (found: string): boolean =>
  looksGenerated(found) || (OF_THREE_CLASSES.test(found) && !WORD_OF_SAMPLE.test(found));

/** What is commented out is mostly an example, so there it has to look real. */
function isExample({ text: found, offset }: Sighting, text: string): boolean {
  const start = startOfLine(text, offset);
  const after = text.slice(offset + found.length, offset + found.length + MAX_LOOK_BACK);
  const isSample = SAMPLE_LOGIN.test(start + found) && !HOST_IN_CLUSTER.test(after);
  return isSample || ((opensComment(start) || SEARCH_COMMAND.test(start)) && !looksReal(found));
}

/** Every syntax has one of these. Most values are one name or one path, and have none. */
const PUNCTUATION = /[\s:=<|]/;

function* bySyntax(key: string, text: string): Generator<Sighting> {
  if (!PUNCTUATION.test(text)) return;
  for (const { pattern, credentialIn } of SEARCHES) {
    for (const match of matchesIn(text, pattern)) {
      const sighting = credentialIn(match);
      if (sighting) yield sighting;
    }
  }
  yield* passwordsOfUsers(key, text);
  yield* assignedCredentialsIn(key, text);
}

/** The credentials in the text that stands under a key, in no order, and some perhaps twice. */
export function* sightingsIn(key: string, text: string): Generator<Sighting> {
  for (const sighting of bySyntax(key, text)) if (!isExample(sighting, text)) yield sighting;
  yield* knownCredentialsIn(text);
  yield* walletPhrasesIn(text);
}

/** Each credential in a text once, in order, and with the name that its line gives it if it has no other. */
export function embeddedCredentials(key: string, text: string): Sighting[] {
  // In a list of users, what starts a line is a part of the login.
  if (passwordsOfUsers(key, text).length > 0) return distinct(sightingsIn(key, text));
  return distinct(sightingsIn(key, text)).map((sighting) => ({
    ...sighting,
    setting: sighting.setting ?? LINE_NAME.exec(startOfLine(text, sighting.offset))?.[1],
  }));
}

/** The defaults of variables whose own names say that they are credentials, wherever in a text they stand. */
export function* defaultCredentials(text: string): Generator<Sighting> {
  for (const { variable, literal, offset } of defaultsIn(text)) {
    const sighting = { text: literal, offset, setting: variable };
    if (isNamedCredential(variable, literal) && !isExample(sighting, text)) yield sighting;
  }
}
