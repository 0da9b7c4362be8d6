/** `weak` names, such as `key`, are as often something else, so they need a value that looks the part. */
export type NameHint = 'secret' | 'weak' | 'plain' | 'none';

const SECRET =
  /passw(?:or)?d|passphrase|secret|token|credential|(?:api|private|access|license|signing|encryption|master)key/;
const SECRET_WORDS = new Set(['pass', 'pw', 'pwd', 'psk', 'pat', 'creds', 'pin']);
const WEAK_WORDS = new Set(['key', 'keys', 'keyfile', 'auth', 'salt', 'cookie', 'seed', 'authorization', 'bearer']);

/** A name that ends in one of these describes a credential without being one: `token-url`, `secretName`. */
const PLAIN_ENDINGS = new Set(
  `name names user username login email id uid url urls uri host hostname server endpoint address addr port path file
  dir type mode method provider engine backend enabled disabled required ttl timeout expiry expires expiration lifetime
  interval seconds length size region zone bucket namespace project database db domain issuer audience scope scopes
  header prefix suffix version algorithm format policy ref arn fingerprint checksum digest sha256 hosts crt cert ca pub
  recipient tenant`.split(/\s+/),
);
const PLAIN_WORDS = new Set(['public', 'existing', 'publishable']);

/** What a key's name says of its value. */
export function hintOf(name: string): NameHint {
  const words = name
    .replace(/([a-z0-9])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .filter(Boolean);
  if (PLAIN_ENDINGS.has(words.at(-1) ?? '') || words.some((word) => PLAIN_WORDS.has(word))) return 'plain';
  if (SECRET.test(words.join('')) || words.some((word) => SECRET_WORDS.has(word))) return 'secret';
  return WEAK_WORDS.has(words.at(-1) ?? '') ? 'weak' : 'none';
}
