import { isUtf8 } from 'node:buffer';
import { hintOf } from './credential-name.ts';
import { parseJson } from '../text/fields.ts';
import { hasPlaceholder, withoutPlaceholders } from './placeholder.ts';

// Every quantifier that could be retried is bounded, so that a large value takes linear time.

/** Credentials that are known by sight, under any name. */
const KNOWN_SHAPES = new RegExp(
  [
    /-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----\s{0,8}[^\s.$<]/,
    /AGE-SECRET-KEY-1[A-Z0-9]{20}/,
    /\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_live_|hvs\.|npm_|dop_v1_)[\w-]{20}/,
    /\beyJ[\w-]{8,512}\.eyJ[\w-]{8}/,
    /hooks\.slack\.com\/services\/T\w{4,16}\/B\w{4,16}\/\w{16}|discord(?:app)?\.com\/api\/webhooks\/\d{8,24}\/[\w-]{16}/,
    /\$(?:apr1|2[aby]|[156]|argon2i?d?)\$[^\s$]{1,64}\$\S{12}/,
    /\b(?:Bearer|Basic) (?=[\w.+/=-]{0,64}\d)[\w.+/=-]{16}/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

const URL_PASSWORD = /(?::\/\/[^\s:/@]{0,128}|^[\w.-]{1,128}(?=:[^\s@]{1,256}@tcp\()):([^\s@/]{1,256})@/g;
const ASSIGNMENT =
  /(?<![\w.-])([\w.-]{1,64})["']?[ \t]{0,16}[:=][ \t]{0,16}(?:"([^"\n]{0,1024})"|'([^'\n]{0,1024})'|([^\s,;&?"']{1,1024}))/g;
const XML_ELEMENT = /<([\w.-]{1,64})>([^<\n]{1,1024})<\//g;

/** What stands where a credential will go, or sets an option that is named after one. */
const STAND_INS = [
  /^(?:true|false|yes|no|on|off|null|nil|none|~|[|>][-+]?|[[{][\]}]?)$/i,
  /^(?:\$[{(]|\$__|\$[A-Z_][A-Z0-9_]+$|\{\{|%[({]|!(?:env|secret|vault)$)/,
  /^(?:<[^<>\n]{1,80}>|x{3,}|\*{3,}|\.{3}|_{2}\w+_{2}|todo|tbd|placeholder|redacted|replace[-_ ]?me|your[-_ ][\w -]+)$/i,
  /^CHANGE[-_]?ME$/,
  /^(?:\/[a-z0-9._-]+){2,16}$/,
];

const PUBLIC_MATERIAL =
  /^(?:-----BEGIN (?:CERTIFICATE|[A-Z ]{0,8}PUBLIC KEY)|ssh-(?:rsa|ed25519) |ecdsa-sha2-|age1[a-z0-9]{50})/;
const PUBLIC_BINARY = /\.(?:crt|cer|der|crl|gz|png|jpe?g|ico)$|truststore/i;

function isLiteral(value: string): boolean {
  return value !== '' && !hasPlaceholder(value) && !STAND_INS.some((pattern) => pattern.test(value));
}

/** One run of characters that no person would have typed, and no host name, path or UUID. */
function looksGenerated(value: string): boolean {
  const head = value.slice(0, 256);
  if (!/^[\w+/=!@#$%^&*~-]{16,}$/.test(head) || /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(head))
    return false;
  const changes = head.match(/[a-z][A-Z\d]|[A-Z]\d|\d[A-Za-z]/g)?.length ?? 0;
  return /\d/.test(head) && changes >= head.length / 6;
}

function isSecretSetting(name: string, value: string): boolean {
  const hint = hintOf(name);
  if (hint === 'plain' || hint === 'none' || !isLiteral(value)) return false;
  // Docker's `auth` is base64 of user:password.
  return (
    hint === 'secret' || looksGenerated(value) || /^[ -9;-~]+:[ -~]+$/.test(Buffer.from(value, 'base64').toString())
  );
}

/** Looks inside a connection string, or a configuration file of any common syntax. */
function embedsCredential(text: string): boolean {
  if (KNOWN_SHAPES.test(text)) return true;
  for (const [, password = ''] of text.matchAll(URL_PASSWORD)) if (isLiteral(password)) return true;
  for (const pattern of [ASSIGNMENT, XML_ELEMENT]) {
    for (const [, name = '', ...quotings] of text.matchAll(pattern))
      if (isSecretSetting(name, quotings.join(''))) return true;
  }
  return false;
}

function isConfiguration(text: string): boolean {
  return (text.includes('\n') && /[:=][ \t]{0,16}[^\s=]|<\//.test(text)) || typeof parseJson(text) === 'object';
}

/** Whether a value is a literal credential: not ciphertext, a placeholder, public material or plain configuration. */
export function isCredential(key: string, value: Buffer): boolean {
  if (!isUtf8(value)) return !PUBLIC_BINARY.test(key);
  const text = value.toString().trim();
  if (embedsCredential(withoutPlaceholders(text))) return true;
  if (!isLiteral(text) || PUBLIC_MATERIAL.test(text) || isConfiguration(text)) return false;
  const hint = hintOf(key);
  return hint === 'none' ? looksGenerated(text) : hint !== 'plain';
}
