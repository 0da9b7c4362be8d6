import { matcherOf } from '../text/regex.ts';
import { wordList } from '../text/words.ts';

/**
 * What a key's name says of its value.
 *
 * - `secret`: it holds a credential.
 * - `ambiguous`: a credential, or the name of the Secret or key that has one, as in `tlsSecret` and `passwordKey`.
 * - `mention`: it has such a word somewhere, as in `token_signing_alg`.
 * - `weak`: as often something else, such as `key`, so the value has to look like a credential.
 * - `plain`: it describes a credential without being one, as in `token-url` and `secretName`.
 */
export type NameHint = 'secret' | 'ambiguous' | 'mention' | 'weak' | 'plain' | 'none';

/** The end of a name says most about it, so of a longer one only the end is read. */
const MAX_NAME_READ = 200;

/** How the name of a credential ends, once its words are run together. */
const SECRET_ENDINGS = wordList(`passwd password passphrase passcode token mnemonic seedphrase
  clientsecret appsecret apisecret jwtsecret cookiesecret sessionsecret sharedsecret webhooksecret signingsecret
  passwort kennwort wachtwoord motdepasse contrasena senha haslo
  nextauthsecret rpcsecret httpsecret consumersecret applicationcredentialsecret apitokens snmpcommunity communitystring
  apikey privatekey privkey secretaccesskey licensekey signingkey encryptionkey masterkey accountkey secretkey appkey
  sharedkey passhash pwhash csrfkey xsrfkey blockkey hmackey jwtkey cookiekey sessionkey fernetkey cryptkey cryptokey aeskey gossipkey sensitivepropskey
  authkey adminkey restuserkey erlangcookie bindpw rootpw masterauth rediscliauth dbpass adminpass rootpass userpass keypass storepass`);

/** What may follow such an ending, to give the credential's form or number: `tokenbase64`, `passwordhash`, `tokentxt`, `apikey2` */
const FORM_OR_NUMBER = /(?:base|base64|b64|value|hash|data|string|txt|\d{1,12})$/;

/** These are so short that they count only as words of their own. */
const SECRET_WORDS = new Set(wordList('pass passw pw pwd psw pswd psk pat pin requirepass'));

const MENTIONED_WORDS = wordList('passwd password passphrase secret token credential apikey privatekey accesskey');

/** Names, with their words run together, that as a rule say where a credential is. */
const isNameOfReference = matcherOf({
  /** `adminpasswordkey`, `secretkey` */
  keyInSecret: /(?:passw(?:or)?d|token|secret|key)key$/,
  /** `tlssecret`, `pullsecret` */
  nameOfSecret: /^(?:tls|ssl|pull|ca)secret$/,
});

const AMBIGUOUS_ENDINGS = new Set(wordList('secret secrets credential credentials creds'));
const WEAK_ENDINGS = new Set(
  wordList('key keys keyfile auth salt pepper cookie seed authorization bearer jwt community'),
);

const PLAIN_ENDINGS = new Set(
  wordList(`name names user username login email id uid url urls uri host hostname server endpoint address addr
  port path file dir type mode method provider engine backend enabled disabled required ttl timeout expiry expires expiration
  lifetime interval seconds minutes hours days ms length size count limit budget region zone bucket namespace project database
  db domain issuer audience scope scopes header prefix suffix version algorithm format policy ref arn fingerprint checksum digest
  sha256 hosts crt cert ca pub pubkey publickey recipient tenant env var variable field property claim attribute selector label pattern
  regex store source location description template command class role group level image tag kind duration validity lifespan
  strategy resource resources volume mount mechanism mechanisms scheme protocol driver alg`),
);
const PLAIN_WORDS = new Set(wordList('existing automount'));
/** These make a key or a token plain, but no password: `PUBLIC_DB_PASSWORD` is that of a database named "public". */
const PLAIN_QUALIFIERS = new Set(wordList('public publishable'));
/** These make a limit of a name, unless they are a person's or a product's: `max_tokens`, but `MAX_API_TOKEN` */
const LIMITS = new Set(wordList('max min'));
const NEVER_LIMITED = wordList('apitoken bottoken apikey');
const NEVER_PLAIN = wordList('password passwd pass secret secretkey secretaccesskey privatekey licensekey');

function hasPlainWord(words: readonly string[], joined: string): boolean {
  if (words.some((word) => PLAIN_WORDS.has(word))) return true;
  const endsWith = (ending: string): boolean => joined.endsWith(ending);
  const isLimit = words.some((word) => LIMITS.has(word)) && !NEVER_LIMITED.some(endsWith);
  return (isLimit || words.some((word) => PLAIN_QUALIFIERS.has(word))) && !NEVER_PLAIN.some(endsWith);
}

/** Endings whose last word misleads. */
const EXCEPTIONS: readonly (readonly [ending: string, hint: NameHint])[] = [
  // etcd's only tell clusters apart, and choose a kind of token.
  ['initialclustertoken', 'plain'],
  ['etcdauthtoken', 'plain'],
  // These are sent to every browser.
  ['sentrykey', 'plain'],
  ['sitekey', 'plain'],
  ['tagmanagerauth', 'plain'],
  // The login of Kafka's schema registry.
  ['authuserinfo', 'weak'],
  ['passworddb', 'weak'],
  ['passworddatabase', 'weak'],
  // A header's name, or its value.
  ...wordList('authheader authorizationheader tokenheader keyheader secretheader').map(
    (ending) => [ending, 'weak'] as const,
  ),
  // The password of a Vault AppRole.
  ['secretid', 'weak'],
  ['roottokenid', 'secret'],
];

/** Where a word of camel case starts: `apiKey` */
const AFTER_SMALL_LETTER = /([a-z0-9])([A-Z])/g;
/** Where a word starts after an abbreviation: `APIKey` */
const AFTER_ABBREVIATION = /([A-Z]{2})([A-Z][a-z])/g;

/** A product's name, which says nothing of a value: `onepassword_vault` */
const PASSWORD_MANAGER = /^(?:one|1)[-_]?password(?=.)/i;

function wordsOf(name: string): string[] {
  if (/^[a-z]+$/.test(name)) return [name];
  return name
    .replace(PASSWORD_MANAGER, '')
    .replace(AFTER_SMALL_LETTER, '$1 $2')
    .replace(AFTER_ABBREVIATION, '$1 $2')
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .filter(Boolean);
}

function endsLikeSecret(joined: string): boolean {
  const stem = joined.replace(FORM_OR_NUMBER, '');
  return SECRET_ENDINGS.some((ending) => stem.endsWith(ending) || joined.endsWith(ending));
}

export function hintOf(name: string): NameHint {
  const words = wordsOf(name.slice(-MAX_NAME_READ));
  const last = words.at(-1) ?? '';
  const joined = words.join('');
  const [, exception] = EXCEPTIONS.find(([ending]) => joined.endsWith(ending)) ?? [];
  if (exception) return exception;
  if (PLAIN_ENDINGS.has(last) || hasPlainWord(words, joined)) return 'plain';
  // SECRET_KEY is a framework's own key, whereas secretKey often names a key of a Secret.
  if (/secret_key$/i.test(name)) return 'secret';
  if (isNameOfReference(joined)) return 'ambiguous';
  if (endsLikeSecret(joined) || SECRET_WORDS.has(last)) return 'secret';
  if (AMBIGUOUS_ENDINGS.has(last) || last.endsWith('secret')) return 'ambiguous';
  if (MENTIONED_WORDS.some((word) => joined.includes(word))) return 'mention';
  if (words.some((word) => SECRET_WORDS.has(word))) return 'mention';
  return WEAK_ENDINGS.has(last) || /(?:key|salt)$/.test(last) ? 'weak' : 'none';
}

const TELLING = [...SECRET_ENDINGS, ...SECRET_WORDS, ...MENTIONED_WORDS, ...AMBIGUOUS_ENDINGS, ...WEAK_ENDINGS];

/** Those that contain no other. */
const SHORTEST = TELLING.filter((word) => !TELLING.some((other) => other !== word && word.includes(other)));

/** A name that suggests a credential has one of those, and most names have none: `db_pass`, `apiKey` */
const TELLING_LETTERS = new RegExp(SHORTEST.join('|'), 'i');

/** Whether, outside a Secret, a value of this name could be a credential for no other reason. */
export function suggestsCredential(name: string): boolean {
  if (!TELLING_LETTERS.test(name)) return false;
  const hint = hintOf(name);
  return hint !== 'plain' && hint !== 'none';
}

/** Whether a name has such a word anywhere, whatever its last word says. */
export function mentionsCredential(name: string): boolean {
  const joined = wordsOf(name.slice(-MAX_NAME_READ)).join('');
  return MENTIONED_WORDS.some((word) => joined.includes(word));
}
