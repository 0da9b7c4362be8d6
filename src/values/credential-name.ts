/**
 * What a key's name says of its value.
 *
 * - `secret`: it holds a credential.
 * - `ambiguous`: a credential, or the name of the Secret or key that has one, as in `tlsSecret` and `passwordKey`.
 * - `mention`: it has such a word somewhere, as in `token_signing_alg`.
 * - `weak`: as often something else, such as `key`, so the value has to look the part.
 * - `plain`: it describes a credential without being one, as in `token-url` and `secretName`.
 */
export type NameHint = 'secret' | 'ambiguous' | 'mention' | 'weak' | 'plain' | 'none';

const words = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

const SECRET =
  /(?:passw(?:or)?d|passphrase|token|(?:client|app|api|jwt|cookie|session|shared|webhook|signing)secret|(?:api|private|secretaccess|license|signing|encryption|master|account|secret|app)key)(?:base|base64|b64|value|hash|data|\d+)?$/;
const SECRET_WORDS = words('pass pw pwd psk pat pin requirepass');
const MENTIONS = /passw(?:or)?d|passphrase|secret|token|credential|apikey|privatekey|accesskey/;
const AMBIGUOUS_ENDINGS = words('secret secrets credential credentials creds');
const WEAK_ENDINGS = words('key keys keyfile auth salt cookie seed authorization bearer');

const PLAIN_ENDINGS =
  words(`name names user username login email id uid url urls uri host hostname server endpoint address addr
  port path file dir type mode method provider engine backend enabled disabled required ttl timeout expiry expires expiration
  lifetime interval seconds minutes hours days ms length size count limit budget region zone bucket namespace project database
  db domain issuer audience scope scopes header prefix suffix version algorithm format policy ref arn fingerprint checksum digest
  sha256 hosts crt cert ca pub recipient tenant env var variable field property claim attribute selector label pattern
  regex store source location description template command class role group level image tag kind duration validity lifespan
  strategy resource resources volume mount`);
const PLAIN_WORDS = words('public existing publishable max min');

function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z0-9])([A-Z])/g, '$1 $2')
    .replace(/([A-Z]{2})([A-Z][a-z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .filter(Boolean);
}

export function hintOf(name: string): NameHint {
  const all = wordsOf(name.slice(-200));
  const [last = '', joined] = [all.at(-1), all.join('')];
  if (PLAIN_ENDINGS.has(last) || all.some((word) => PLAIN_WORDS.has(word))) return 'plain';
  if (/secret_key$/i.test(name)) return 'secret';
  if (/(?:passw(?:or)?d|token|secret|key)key$|^(?:tls|ssl|pull|ca)secret$/.test(joined)) return 'ambiguous';
  if (SECRET.test(joined) || SECRET_WORDS.has(last)) return 'secret';
  if (AMBIGUOUS_ENDINGS.has(last)) return 'ambiguous';
  if (MENTIONS.test(joined) || all.some((word) => SECRET_WORDS.has(word))) return 'mention';
  return WEAK_ENDINGS.has(last) ? 'weak' : 'none';
}
