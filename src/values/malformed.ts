import { isUtf8 } from 'node:buffer';
import { fieldsAt, isFields } from '../text/fields.ts';
import { parseJson } from '../yaml/json.ts';
import { hintOf } from './credential-name.ts';
import { isComposed } from './placeholder.ts';

/** Keys that hold a file, which ends in a newline by right. */
const FILE_KEY =
  /\.(?:pem|crt|cer|key|pub|asc|gpg|agekey|conf|cnf|cfg|config|ini|toml|ya?ml|json|xml|env|properties|txt|sh|py|js|sql|acl|tmpl|tpl|list|csv|lic|hcl|zsh)$|known_hosts|authorized_keys|htpasswd|pgpass|netrc|npmrc|^\.|^(?:auth|users|config|credentials|ca|identity)$/i;

/** Keys whose readers decode the value themselves. */
const ENCODED_KEY = /b(?:ase)?64|encoded|auth$|basic|cookie|fernet|encryption|signing|salt|seed/i;

const BASE64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;
const MAX_JUDGED = 64 * 1024;

export function isBase64(text: string): boolean {
  const joined = text.replace(/[\r\n]/g, '');
  return joined.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(joined);
}

/** What `echo value | base64` leaves. A line of configuration has spaces, brackets or an assignment. */
function endsInStrayNewline(key: string, text: string): boolean {
  const [, line] = /^([^\r\n]+)\r?\n$/.exec(text) ?? [];
  if (line === undefined || FILE_KEY.test(key) || /^AGE-SECRET-KEY-|^\S+:(?:\$|\{SHA)/.test(line)) return false;
  return hintOf(key) === 'secret' || !/\s|^[[{<#]|^[\w.-]+=[^=]/.test(line);
}

/** Random characters hardly ever decode to text. */
function isEncodedTwice(key: string, text: string): boolean {
  const joined = text.trim().replace(/\r?\n/g, '');
  if (joined.length < 8 || ENCODED_KEY.test(key) || !BASE64.test(joined)) return false;
  const inner = Buffer.from(joined, 'base64').toString('latin1');
  // Charts make keys for ciphers this way.
  if (/(?:key|secret)$/i.test(key) && /^(?:[A-Za-z0-9]{32}){1,2}$/.test(inner)) return false;
  return joined.endsWith('=') || joined.length >= 16 ? /^[ -~\r\n\t]+$/.test(inner) : /^[\w@!.-]+\n?$/.test(inner);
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
  if (value.length === 0)
    return /(?:passw(?:or)?d|(?:^|[-_.])pass)$/i.test(key) && hintOf(key) === 'secret' ? 'empty' : undefined;
  if (value.length > MAX_JUDGED || !isUtf8(value)) return undefined;
  const text = value.toString();
  if (isComposed(text)) return undefined;
  if (isEncodedTwice(key, text)) return 'twice';
  if (type === `kubernetes.io/${key.slice(1)}` && key.startsWith('.docker'))
    return isPullConfiguration(key, text) ? undefined : 'pull';
  return endsInStrayNewline(key, text) ? 'newline' : undefined;
}
