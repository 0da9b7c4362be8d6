import { isUtf8 } from 'node:buffer';
import { fieldsAt, isFields } from '../text/fields.ts';
import { matcherOf } from '../text/regex.ts';
import { parseJson } from '../yaml/json.ts';
import { hintOf } from './credential-name.ts';
import { isComposed } from './placeholder.ts';

/** Whether a key holds a file, which is right to end in a newline. */
const isFileKey = matcherOf({
  /** `tls.crt`, `id_rsa.pub` */
  keyMaterial: /\.(?:pem|crt|cer|key|pub|asc|gpg|agekey|lic)$/i,
  /** `app.conf`, `values.yaml` */
  configuration: /\.(?:conf|cnf|cfg|config|ini|toml|ya?ml|json|xml|env|properties|hcl)$/i,
  /** `init.sql`, `alert.tmpl` */
  scriptOrTemplate: /\.(?:sh|zsh|py|js|sql|tmpl|tpl)$/i,
  /** `notes.txt`, `users.acl` */
  list: /\.(?:txt|acl|list|csv)$/i,
  /** `known_hosts`, `admin-htpasswd` */
  wellKnownFile: /known_hosts|authorized_keys|htpasswd|pgpass|netrc|npmrc/i,
  dotFile: /^\./,
  /** `auth`, `credentials` */
  usualNameOfFile: /^(?:auth|users|config|credentials|ca|identity)$/i,
});

/** Whether a line is a file of one line, whatever its key. */
const isLineOfFile = matcherOf({
  ageKey: /^AGE-SECRET-KEY-/,
  /** `admin:$apr1$`, `admin:{SHA}` */
  htpasswd: /^\S+:(?:\$|\{SHA)/,
});

const isLineOfConfiguration = matcherOf({
  hasSpace: /\s/,
  bracketOrComment: /^[[{<#]/,
  /** `port=80`, but not the padding of base64 */
  assignment: /^[\w.-]+=[^=]/,
});

/** `sesame\n` */
const ONE_LINE_AND_NEWLINE = /^([^\r\n]+)\r?\n$/;

/** Keys whose readers decode the value themselves: `key_base64`, `cookie-secret`, `fernet-key` */
const ENCODED_KEY = /b(?:ase)?64|encoded|auth$|basic|cookie|fernet|encryption|signing|salt|seed/i;

/** `db-password`, `smtp_pass` */
const PASSWORD_KEY = /(?:passw(?:or)?d|(?:^|[-_.])pass)$/i;

/** `YWJjZA==`. The length is tested apart. */
const BASE64_CHARACTERS = /^[A-Za-z0-9+/]*={0,2}$/;

/** 32 or 64 letters and digits: `a…` */
const CIPHER_KEY = /^(?:[A-Za-z0-9]{32}){1,2}$/;
/** `open sesame\n` */
const PRINTABLE_TEXT = /^[ -~\r\n\t]+$/;
/** `sesame`, `p@ss-1\n` */
const ONE_WORD = /^[\w@!.-]+\n?$/;

const MAX_JUDGED_BYTES = 64 * 1024;

/** A shorter value is valid base64 too often by chance. */
const MIN_ENCODED_LENGTH = 8;
/** From this length on, base64 without padding is no longer likely to decode to printable text by chance. */
const CONVINCING_LENGTH = 16;

const isBase64Line = (line: string): boolean => line.length % 4 === 0 && BASE64_CHARACTERS.test(line);

export function isBase64(text: string): boolean {
  return isBase64Line(text.replace(/[\r\n]/g, ''));
}

/** Whether a value ends in the newline that `echo value | base64` leaves. */
function endsInStrayNewline(key: string, text: string): boolean {
  const [, line] = ONE_LINE_AND_NEWLINE.exec(text) ?? [];
  if (line === undefined || isFileKey(key) || isLineOfFile(line)) return false;
  return hintOf(key) === 'secret' || !isLineOfConfiguration(line);
}

/** Whether a decoded value is itself base64 of text. Random characters hardly ever decode to text. */
function isEncodedTwice(key: string, text: string): boolean {
  const joined = text.trim().replace(/\r?\n/g, '');
  if (joined.length < MIN_ENCODED_LENGTH || ENCODED_KEY.test(key) || !isBase64Line(joined)) return false;
  const inner = Buffer.from(joined, 'base64').toString('latin1');
  // Charts make keys for ciphers by encoding random letters, on purpose.
  if (/(?:key|secret)$/i.test(key) && CIPHER_KEY.test(inner)) return false;
  const isConvincing = joined.endsWith('=') || joined.length >= CONVINCING_LENGTH;
  return isConvincing ? PRINTABLE_TEXT.test(inner) : ONE_WORD.test(inner);
}

function isLogin(entry: unknown): boolean {
  const { auth, username, identitytoken, registrytoken } = fieldsAt(entry);
  if (typeof auth === 'string' && auth !== '') return isComposed(auth) || Buffer.from(auth, 'base64').includes(':');
  return [username, identitytoken, registrytoken].some(Boolean);
}

function isPullConfiguration(key: string, text: string): boolean {
  const parsed = parseJson(text);
  const logins = key === '.dockercfg' ? parsed : fieldsAt(parsed).auths;
  return isFields(logins) && Object.values(logins).every(isLogin);
}

export type ValueFault = 'newline' | 'twice' | 'pull' | 'empty';

export function faultOfValue(type: string, key: string, value: Buffer): ValueFault | undefined {
  if (value.length === 0) return PASSWORD_KEY.test(key) && hintOf(key) === 'secret' ? 'empty' : undefined;
  if (value.length > MAX_JUDGED_BYTES || !isUtf8(value)) return undefined;
  const text = value.toString();
  if (isComposed(text)) return undefined;
  if (isEncodedTwice(key, text)) return 'twice';
  // The type kubernetes.io/dockerconfigjson has the key .dockerconfigjson, and likewise for dockercfg.
  const isPullKey = key.startsWith('.docker') && type === `kubernetes.io/${key.slice(1)}`;
  if (isPullKey) return isPullConfiguration(key, text) ? undefined : 'pull';
  return endsInStrayNewline(key, text) ? 'newline' : undefined;
}
