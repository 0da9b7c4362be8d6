// Whether a name and its value, outside the keys of a Secret, are a credential.
import { matcherOf, sequence } from '../text/regex.ts';
import { wordList } from '../text/words.ts';
import { isLiteral, isPublicMaterial, isUuid, looksChosen, looksGenerated } from './appearance.ts';
import { hintOf, type NameHint } from './credential-name.ts';
import { isForTryingOut, isMadeUpSecret } from './made-up-secret.ts';
import { hasFormOfWalletPhrase } from './wallet-phrase.ts';

/** `https://`, `git+ssh://` */
const URL_START = /^[a-z][a-z0-9+]*:\/\//;

/** Whether a value is the name of an object, a key or a file, or is an address. */
const isNameLike = matcherOf({
  /** `db-credentials`, `tls.key` */
  smallWords: /^[a-z][a-z0-9]*(?:[-_./]+[a-z0-9]+)*$/,
  /** `adminPassword` */
  camelCase: /^[a-z]+(?:[A-Z][a-z]+)+$/,
  /** `.dockerconfigjson` */
  dotFile: /^\.[a-z]+$/,
  url: URL_START,
  amazonResource: /^arn:/,
});

/** A password may start with a boast or a user, as "top.password" does: `postgres.` */
const NO_WEAK_START = /^(?!(?:super|top|very|my|admin|test)\.)/;
/** `postgres.password`, `dex.clientSecret` */
const KEY_OF_SERVICE = /[a-z][\w-]{0,80}\.(?:password|token|\w{1,80}Secret)$/;

/** Whether a value is ordinary configuration, even under the name of a credential. */
const isOrdinarySetting = matcherOf({
  url: URL_START,
  /** Says where a key comes from, or what kind a token is: `sds`, `jwt` */
  keyword: /^(?:sds|jwt|opaque|bearer)$/i,
  /** `backend:8080` */
  hostAndPort: /^[-a-z.]{1,200}:(?:80|443|[3589]\d{3})$/,
  /** `id_rsa` */
  sshKeyFile: /^id_(?:rsa|ecdsa|ed25519)$/,
  /** `argon2id`, `bcrypt`, `SHA-256` */
  algorithm: /^(?:argon2i?d?|[bs]crypt|pbkdf2|md5|(?:scram-)?sha-?\d{1,3})$/i,
  /** What a client sends to a local model server, which checks none: `ollama`, `lm-studio` */
  localModel: /^(?:ollama(?:-local)?|lm-?studio)$/,
  /** The name that Loki's chart gives to a token that it has made. */
  nameOfToken: /^self-monitoring$/,
  /** What a pipeline may do with its token, and sudo without a password: `write`, `ALL` */
  permission: /^(?:read|write|ro|rw|ALL)$/,
  /** What a policy does about a rule that is named after tokens: `warn` */
  action: /^(?:deny|warn|record)$/,
  /** Has Bank-Vaults put in a token of its own: `vault:login` */
  ownLogin: /^vault:login$/,
  /** `/host/etc/passwd:ro` */
  mount: /^\/[\w./-]{1,200}:r[ow]$/,
  /** `registry.example.com.password`, `shop-web.google.clientSecret` */
  property: /^(?:[a-z][\w-]{0,40}\.){2,9}(?:password|token|[a-z]{0,20}[sS]ecret)$/,
  ofService: sequence([NO_WEAK_START, KEY_OF_SERVICE]),
  /** `Authenticator.client_secret` */
  attribute: /^[A-Z][A-Za-z]{1,60}\.[a-z]{1,20}_(?:secret|password|token|key)$/,
  /** `30`, `5m` */
  numberOrDuration: /^(?!123$)\d{1,3}[smhd]?$/,
  /** `0.25`, `1e-6` */
  fraction: /^\d(?:\.\d{1,12})?(?:e-\d{1,2})?$/,
  /** `connect.sid` */
  nameOfCookie: /^[a-z]{1,40}\.sid$/,
  /** `enabled`, `true.` */
  switch: /^(?:(?:en|dis)abled|true|false)\W{0,3}$/i,
  /** Of a library that is named after tokens: `^9.0.0`, `v1` */
  version: /^(?:[~^]\d{1,3}\.\d{1,3}\.\d{1,3}|v\d)$/,
  /** `db.shop.svc.cluster.local:5432` */
  service: /\.svc(?:\.cluster\.local)?(?::\d+)?$/,
  /** `-config-file /etc/a.json` */
  option: /^--?[a-z][-a-z]+ /,
  /** In a password store: `bots/shop/registry-token` */
  storePath: /^[-a-z.]+(?:\/[-a-z.]+){2,}$/,
  /** `vpn/auth.txt` */
  fileName: /^[\w./-]{1,200}\.(?:txt|json|ya?ml|pem|key|lic|conf|cfg|env)$/,
  onlyPunctuation: /^\W*$/,
  /** `FILE:/tmp/token`, `see https://example.com` */
  pointer: /^(?:FILE:\/|see https?:)/,
  /** `env{DB_PASSWORD}` */
  lookup: /^[a-z]+\{[\w.:/#-]{1,200}(?:\}|$)/,
  /** `ask your administrator` */
  sentence: /\s\S+\s/,
});

/** These look like names, but no Secret or key is called so: `hunter123`, `730518`, `admin`, `changeme` */
const WEAK_PASSWORD = /^(?:[a-z]{28,}|[a-z]*\d{3,}|[a-z]*admin|changeme|s3cr[e3]t)$/;

/** No Secret can have a name with a capital: `SomeSharedSecret` */
const CAPITALISED_WORDS = /^(?:[A-Z][a-z]{1,20}){3,12}$/;

/** Nothing but a password is typed so: `minio123`, `12345678`, `s3cr3t` */
const CARELESS_PASSWORD = /^(?:[A-Za-z]+123\d*!?|1234567\d{0,3}|s3cr[e3]t)$/;

/** One word that has a letter, and a digit or a symbol: `Tr0ub4dor`, `Open!Sesame` */
const TYPED_PASSWORD = /^(?=.*[A-Za-z])(?=.*[\d!@#%^])[^\s,]+$/;

/** Printable ASCII on both sides of a colon: `user:password` */
const USER_AND_PASSWORD = /^[ -9;-~]+:[ -~]+$/;

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, '');

/** `JWT_SECRET=jwt-secret`, `MASTER_KEY=masterKey`. A webhook's is as often the name of the Secret with its certificate. */
export const echoesName = (name: string, value: string): boolean =>
  /^[a-z][-a-zA-Z]+$/.test(value) &&
  lettersOf(name).endsWith(lettersOf(value)) &&
  hintOf(name) === 'secret' &&
  !/webhook/i.test(name);

/** `clientSecret: client-secret` and `secretKey: admin-password` say under which key of a Secret the credential is. */
function namesKey(name: string, value: string): boolean {
  if (/^[a-z]\w*Key$/.test(name) && name === `${value}Key`) return true;
  if (!isNameLike(value) || hintOf(value) === 'none' || /\d/.test(value)) return false;
  if (/key$/i.test(name)) return /^[a-z]+$/.test(value) ? lettersOf(name).endsWith(value) : !isForTryingOut(value);
  // People really do use these as passwords.
  if (['pass', 'password', 'secret'].includes(value)) return false;
  // A key is named in words, as `root-password` is, and not in an environment variable.
  if (/password$/i.test(name) && (value === name || /^[a-z]+$/.test(value) || /^[A-Z_]+$/.test(name))) return false;
  return lettersOf(name).endsWith(lettersOf(value));
}

/** `admission-server-cert`, `registry-credentials` */
const NAME_OF_SECRET = /^[a-z][-a-z0-9]*-(?:certs?|certificates?|tls|ca|creds|credentials)$/;

/** Whether a setting could as well hold the name of a Secret as a secret, as in `WEBHOOK_SECRET: operator-webhook`. */
export const mayNameSecret = (name: string, value: string): boolean =>
  /secrets?$/i.test(name) && value.includes('-') && isNameLike(value);

/** `AUTH_SECRET`, `REFRESH_TOKEN_SECRET` */
const VARIABLE_FOR_SIGNING = /(?:^|_)(?:AUTH|TOKEN|ACCESS|REFRESH|ADMIN|HMAC)_SECRET$/;
/** Unlike `otterbank` and `my-secret-key`, these may name a Secret: `github-token`, `regcred` */
const USUAL_NAME = /-(?!secret-key$|key$)|cred|htpasswd/;

/** Under a name that may refer to a Secret or a key: whether the value is rather a password. */
function isNoName(name: string, value: string): boolean {
  // Keycloak gave its clients UUIDs as secrets.
  if (value === 'secret' || isUuid(value)) return /secret$/i.test(name);
  if (value === 'password') return name === 'secret';
  if (VARIABLE_FOR_SIGNING.test(name) && !USUAL_NAME.test(value)) return true;
  if (CAPITALISED_WORDS.test(value)) return /secret$/i.test(name) && !/tls|ssl|pull/i.test(name);
  return (
    WEAK_PASSWORD.test(value) || /^[A-Z]+PASSWORD$/.test(value) || (!isNameLike(value) && TYPED_PASSWORD.test(value))
  );
}

/** `admin_credentials`, `basicAuth` */
const NAME_OF_LOGIN = /(?:credentials?|creds|(?:basic|http|proxy)[-_.]?auth|user.?info)$/i;
/** `admin:sesame`, but not a host and its port. After a namespace, the name of a Secret has the same form. */
const LOGIN = /^[\w.@-]{1,128}:(?!\d{1,5}$)([^\s:/]{1,256})$/;
/** Says where to look: `env:LOGIN` */
const LOOKUP = /^(?:env|file|secret|ref|vault):/;

function isLogin(name: string, value: string): boolean {
  if (name === 'NEO4J_AUTH') return value.startsWith('neo4j/') && isLiteral(value.slice('neo4j/'.length));
  const [, password = ''] = LOGIN.exec(value) ?? [];
  return NAME_OF_LOGIN.test(name) && !LOOKUP.test(value) && isLiteral(password) && !NAME_OF_SECRET.test(password);
}

/** `MNEMONIC`, `seed_phrase` */
const NAME_OF_PHRASE = /(?:mnemonic|seed[-_]?phrase)$/i;

/** `otter bank side` */
const SMALL_WORDS = /^[a-z]{3,12}(?: [a-z]{3,12}){2,7}$/;
const WORDS_OF_SENTENCES = new Set(
  wordList(`the your you for and not with from this that are was will must has see ask set use enter leave please here
    password passphrase secret user admin empty blank change wrong invalid incorrect required missing new old`),
);

/** Words that make no sentence, such as a hint or a label would be. */
const isPassphrase = (name: string, value: string): boolean =>
  /pass(?:word|phrase)$/i.test(name) &&
  SMALL_WORDS.test(value) &&
  !value.split(' ').some((word) => WORDS_OF_SENTENCES.has(word));

/** Sysdig's have this form, and no second part. */
const isUuidAsAccessKey = (name: string, value: string): boolean => /access_?key$/i.test(name) && isUuid(value);

/** These say what they are by their form, although they have spaces, hyphens or a colon. */
const hasFormOfItsName = (name: string, value: string): boolean =>
  isLogin(name, value) ||
  isPassphrase(name, value) ||
  isUuidAsAccessKey(name, value) ||
  (NAME_OF_PHRASE.test(name) && hasFormOfWalletPhrase(value));

/** These only ever name a Secret or a key: `key`, `envFromSecret`, `tlsSecret`, `passwordKey` */
const ONLY_REFERS = /^key$|(?:from|tls|ssl|pull)_?secret$|(?:password|token)\w{0,7}key$/i;

function isMadeUpFor(name: string, hint: NameHint, value: string): boolean {
  const mayHoldOne = hint !== 'mention' || /key$|value$/i.test(name);
  return isMadeUpSecret(value) && mayHoldOne && !ONLY_REFERS.test(name) && !NAME_OF_SECRET.test(value);
}

/** `minutesToExpireToken`, `TTL_OF_TOKEN` */
const NAME_OF_TIME = /seconds|minutes|expir|timeout|lifetime|(?<![a-z])ttl/i;
/** Git's `signingkey` takes the address that a key belongs to: `dev@example.com` */
const MAIL_ADDRESS = /^[a-z][\w.-]{0,63}@[-a-z.]{1,200}\.[a-z]{2,6}$/;

/** Of a circuit board: `P2.2`, `!PA1`, `gpio4`, `A0`, `RX`, `probe:z_endstop` */
const HARDWARE_PIN = /^[!^~]{0,2}(?:P[A-L]?\d[\d.]{0,3}|gpio\d+|[AD]\d{1,2}|[RT]X|\w+:\S+)$/i;

/** In APT's preferences: `version`, `release` */
const PINNED_BY = /^(?:version|release|origin)$/;

/** Of a package such as jsonwebtoken: `9.0.2` */
const VERSION = /^\d{1,3}\.\d{1,3}\.\d{1,3}$/;

/** Of a language model's answer: `MAX_API_TOKEN` */
const NAME_OF_LIMIT = /^max[-_].*token$/i;

/** `Old Password:` */
const CAPTION = /^[A-Z][a-z]{1,20}(?: [A-Za-z]{1,20}){1,3}:?$/;

/** Whether a value is what the rest of its name asks for, although that ends like a credential's. */
function fitsOtherMeaning(name: string, value: string): boolean {
  if ((NAME_OF_TIME.test(name) || NAME_OF_LIMIT.test(name)) && /^\d+$/.test(value)) return true;
  // A form's text, under a name that is made from it.
  if (CAPTION.test(value)) return lettersOf(name) === lettersOf(value);
  if (/pin$/i.test(name)) return HARDWARE_PIN.test(value) || PINNED_BY.test(value);
  if (/^[-a-z]+tokens?$/.test(name)) return VERSION.test(value);
  if (name === 'PWD') return value.startsWith('/');
  // nsswitch.conf says where users are looked up.
  if (name === 'passwd') return value === 'files' || value === 'compat';
  // Vault names the key of a key service so.
  if (name === 'crypto_key') return isNameLike(value);
  return name === 'signingkey' && MAIL_ADDRESS.test(value);
}

/** A part of a host's name is shorter. */
const MIN_LENGTH_OF_SIGNATURE = 64;

/** Random parts with dots between them, as a licence has. */
const isSignedToken = (value: string): boolean =>
  !value.includes('/') &&
  value.split('.').some((part) => part.length >= MIN_LENGTH_OF_SIGNATURE && looksGenerated(part));

function looksLikeCredential(value: string): boolean {
  // `key: s3AccessKey` names a key, however random it looks.
  if (/[a-z]{3}Key$/.test(value)) return false;
  // Docker's `auth` is base64 of user:password.
  return (
    looksGenerated(value) ||
    isSignedToken(value) ||
    CARELESS_PASSWORD.test(value) ||
    USER_AND_PASSWORD.test(Buffer.from(value, 'base64').toString())
  );
}

/** Outside a Secret's own keys most values are configuration, so the name has to suggest a credential. */
export function isNamedCredential(name: string, value: string): boolean {
  const hint = hintOf(name);
  if (hint === 'plain' || hint === 'none' || !isLiteral(value) || isPublicMaterial(value)) return false;
  if (hasFormOfItsName(name, value) || isMadeUpFor(name, hint, value)) return true;
  if (hint === 'weak') return looksLikeCredential(value);
  if (looksGenerated(value)) return true;
  if (isOrdinarySetting(value) || fitsOtherMeaning(name, value)) return false;
  // As in `DB_PASSWORD_PROD`, which may as well be a setting about passwords.
  if (hint === 'mention') return /passw/i.test(name) && looksChosen(value);
  if (hint === 'ambiguous') return isNoName(name, value);
  return !namesKey(name, value) && !(mayNameSecret(name, value) && NAME_OF_SECRET.test(value));
}
