import { isUtf8 } from 'node:buffer';
import { countLineBreaks } from '../text/lines.ts';
import { parseJson } from '../yaml/json.ts';
import { hintOf } from './credential-name.ts';
import { isComposed, withoutPlaceholders } from './placeholder.ts';
import { isStandIn } from './stand-in.ts';

// Every quantifier that could be retried is bounded, so that a large value takes linear time.

/** Credentials that are known by sight, under any name. */
const KNOWN_SHAPES = new RegExp(
  [
    /-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n){0,64}(?:[\w+/]{24}|Proc-Type|Version)/,
    /AGE-SECRET-KEY-1[A-Z0-9]{20}/,
    /\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_live_|hvs\.|npm_|dop_v1_|sk-(?:proj|ant)-|glsa_|tskey-)(?![\w-]{0,20}(?:xxxx|XXXX|your|YOUR))(?=[\w-]{0,40}\d)[\w-]{20}/,
    /\beyJ[\w-]{8,512}\.eyJ[\w-]{8}/,
    /hooks\.slack\.com\/services\/T\w{4,16}\/B\w{4,16}\/(?!X{8})\w{16}|discord(?:app)?\.com\/api\/webhooks\/\d{8,24}\/[\w-]{16}/,
    /\$(?:apr1|2[aby]|[156]|argon2i?d?)\$[^\s$]{1,64}\$\S{12}|:\{SHA\}[\w+/]{27}=/,
    /\b(?:Bearer|Basic) (?=[\w.+/=-]{0,64}\d)[\w.+/=-]{16}/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

/** Places that hold a password whatever it looks like: a URL, a Go DSN, and SQL. */
const PASSWORD_PLACES = [
  /(?::\/\/[^\s:/@]{0,128}|^[\w.-]{1,128}(?=:[^\s@]{1,256}@tcp\()):([^\s@/]{1,256})@/g,
  /\b(?:IDENTIFIED(?:\s{1,8}WITH\s{1,8}\w{1,40})?\s{1,8}BY|(?:USER|ROLE|LOGIN|SET)\s[^;]{0,160}?\bPASSWORD(?:\s{0,4}[=(])?)\s{0,8}N?'([^'\n]{1,256})'/gi,
];

const ASSIGNMENT =
  /(?<![\w.$-])([\w.-]{1,64})["']?[ \t]{0,16}([:=])[ \t]{0,16}(?:"([^"\n]{0,1024})"|'([^'\n]{0,1024})'|([^\s,;&?"']{1,1024})( [A-Za-z])?)/g;
const XML_ELEMENT = /<([\w.-]{1,64})>([^<\n]{1,1024})<\//g;

/** `users.properties`, `userlist.txt`, `htpasswd`: a user and a password on each line. */
const USER_LIST =
  /(?:^|[-_.])(?:users|userlist|accounts|htpasswd|passwd|passwords|pgpass)(?:$|\.(?:properties|txt|conf|list|acl|csv)$)/i;
const USER_LINE =
  /^[ \t]*(?:"[^"\n]{1,64}"[ \t]+"([^"\n]{1,256})"|user \S{1,64} [^>\n]{0,80}>(\S{1,256})|(?:[^\s:#]{1,128}:){1,4}([^\s:,]{1,256})|[\w.@-]{1,64} ?= ?([^\s,]{1,256}))/gm;

const PUBLIC_MATERIAL =
  /^(?:-----BEGIN (?:CERTIFICATE|[A-Z ]{0,8}PUBLIC KEY)|LS0tLS1CRUdJTiBDRVJU|ssh-(?:rsa|ed25519) |ecdsa-sha2-|age1[a-z0-9]{50}|Ag[A-D][\w+/]{300}|sha(?:256|512):)/;
const PUBLIC_BINARY = /\.(?:crt|cer|der|crl|gz|png|jpe?g|ico)$|truststore/i;

/** The name of an object, a key or a file, or an address. */
const NAME_LIKE = /^(?:[a-z][a-z0-9]*(?:[-_./]+[a-z0-9]+)*|[a-z]+(?:[A-Z][a-z]+)+|\.[a-z]+)$|^[a-z+]+:\/\/|^arn:/;

/** No Secret or key is called this. */
const WEAK_PASSWORD = /^(?:[a-z]+\d{3,}|[a-z]*admin|changeme|supersecret\w*)$/;

/** Source code, which reads a credential from somewhere else. */
const EXPRESSION = /^(?:[\w.]+[([]|[a-z_]\w*(?:\.[A-Za-z_]\w*)+$|[`(\\]|\$\w|![A-Za-z_]+$)/;

function isLiteral(value: string): boolean {
  return value !== '' && !isComposed(value) && !isStandIn(value);
}

/** One run of characters that no person would have typed, and no host name, path or UUID. */
function looksGenerated(value: string): boolean {
  const head = value.slice(0, 256);
  if (!/^[\w+/=!@#$%^&*~-]{16,}$/.test(head) || /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(head))
    return false;
  const changes = head.match(/[a-z][A-Z\d]|[A-Z]\d|\d[A-Za-z]/g)?.length ?? 0;
  return /\d/.test(head) && changes >= head.length / 6;
}

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, '');

/** `clientSecret: client-secret` and `secretKey: admin-password` say under which key of a Secret the credential is. */
function namesKey(name: string, value: string): boolean {
  if (!NAME_LIKE.test(value) || hintOf(value) === 'none' || /\d/.test(value)) return false;
  return /key$/i.test(name) || (lettersOf(name).endsWith(lettersOf(value)) && !/^pass(?:word)?$/.test(value));
}

/** Outside a Secret's own keys most values are configuration, so the name has to speak for a credential. */
function isNamedCredential(name: string, value: string): boolean {
  const hint = hintOf(name);
  if (hint === 'plain' || hint === 'none' || !isLiteral(value) || PUBLIC_MATERIAL.test(value)) return false;
  if (looksGenerated(value)) return true;
  // Docker's `auth` is base64 of user:password.
  if (hint === 'weak') return /^[ -9;-~]+:[ -~]+$/.test(Buffer.from(value, 'base64').toString());
  if (hint === 'mention' || /^[a-z+]+:\/\/|^\d{1,3}[smhd]?$|^\W*$|^[a-z]+\{|\s\S+\s/.test(value)) return false;
  if (hint === 'ambiguous')
    return (
      WEAK_PASSWORD.test(value) || (!NAME_LIKE.test(value) && /^(?=.*[A-Za-z])(?=.*[\d!@#%^])[^\s,]+$/.test(value))
    );
  return !namesKey(name, value);
}

function isAssignedCredential([whole, name = '', operator, double, single, bare, nextWord]: RegExpMatchArray): boolean {
  const quoted = double ?? single ?? '';
  // In a script, one string's closing quote and the next one's opening quote enclose code.
  if (bare === undefined) return !/^[\s\\)[]|\s$|\$[\w({]/.test(quoted) && isNamedCredential(name, quoted);
  const isVariable = operator === '=' && /^[a-z_]+$/i.test(bare) && hintOf(bare) !== 'none';
  const isProse = nextWord !== undefined && (operator === ':' || /^[A-Z][a-z]+$/.test(bare));
  return (
    !isProse &&
    !EXPRESSION.test(bare) &&
    !(isVariable && (whole.includes(' = ') || !/^[a-z]+$/.test(bare))) &&
    isNamedCredential(name, bare.replace(/[)}\]]+$/, ''))
  );
}

/** What is commented out is mostly an example, so there it has to look real. */
function isExample({ 0: found, index = 0, input = '' }: RegExpMatchArray): boolean {
  const before = input.slice(Math.max(0, index - 200), index);
  const commented = /(?:^|\n)[ \t]*(?:#|\/\/ |;)[^\n]*$/.test(before) && (index <= 200 || before.includes('\n'));
  return (
    (commented && !found.split(/[\s:=@"']+/).some(looksGenerated)) ||
    /^:\/\/(?:user(?:name)?:pass(?:word)?|\w*:token)@/.test(found)
  );
}

/** Looks inside a connection string, a script, or a configuration file of any common syntax. Gives the offset. */
function embeddedCredential(key: string, text: string): number | undefined {
  const searches: [RegExp, (match: RegExpMatchArray) => boolean][] = [
    ...PASSWORD_PLACES.map((pattern): (typeof searches)[number] => [
      pattern,
      ([, password = '']) => isLiteral(password),
    ]),
    [ASSIGNMENT, isAssignedCredential],
    [XML_ELEMENT, ([, name = '', value = '']) => isNamedCredential(name, value)],
  ];
  if (USER_LIST.test(key))
    searches.push([
      USER_LINE,
      ([, ...passwords]) => isLiteral(passwords.join('')) && !/^(?:\d+|x|\/.*)$/.test(passwords.join('')),
    ]);
  for (const [pattern, isFound] of searches)
    for (const match of text.matchAll(pattern)) if (isFound(match) && !isExample(match)) return match.index;
  return KNOWN_SHAPES.exec(text)?.index;
}

function isConfiguration(text: string): boolean {
  return (
    (text.includes('\n') && /[:=][ \t]{0,16}[^\s=]|<\/|;$/m.test(text)) ||
    (/^[[{]/.test(text) && typeof parseJson(text) === 'object')
  );
}

/** Whether a value of a Secret is a literal credential: not ciphertext, a placeholder, public material or configuration. */
export function isCredential(key: string, value: Buffer): boolean {
  // What should have been the value may have become the key.
  if (/[:=]/.test(key) && embeddedCredential('', key) !== undefined) return true;
  if (!isUtf8(value)) return !PUBLIC_BINARY.test(key);
  const text = value.toString().trim();
  const hint = hintOf(key);
  const isCount = hint === 'mention' && /^\d+$/.test(text);
  const isWhole = !isCount && isLiteral(text) && !PUBLIC_MATERIAL.test(text) && !isConfiguration(text);
  if (isWhole && (hint === 'none' ? looksGenerated(text) : hint !== 'plain')) return true;
  return embeddedCredential(key, withoutPlaceholders(text)) !== undefined;
}

/** The line, from 1, on which a setting outside a Secret holds a credential. Undefined if it holds none. */
export function credentialLine(name: string, value: string): number | undefined {
  if (!value.includes('\n') && isNamedCredential(name, value.trim()) && !isConfiguration(value)) return 1;
  if (value.length < 8) return undefined;
  const text = withoutPlaceholders(value);
  const offset = embeddedCredential(name, text);
  return offset === undefined ? undefined : 1 + countLineBreaks(text.slice(0, offset));
}
