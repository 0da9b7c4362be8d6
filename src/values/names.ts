import { wordList } from '../text/words.ts';
import { TEMPLATED } from './placeholder.ts';

/** Stands in any output for a name that may be a value. */
export const WITHHELD = '(withheld)';

const TOKEN_PREFIXES = wordList(`ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxa- xoxb- xoxp- xoxr- xoxs- hvs. npm_
  dop_v1_ AKIA ASIA AGE-SECRET-KEY-1 eyJ`);
/** `sk_live`, `rk_test`, `sk-proj` */
const API_KEY_PREFIX = /^[sr]k[_-](?:live|test|proj|ant)/;
/** Enough after a prefix to be a token: `a…` */
const TOKEN_BODY = /^[\w.-]{14}/;

function startsLikeToken(name: string): boolean {
  const prefix = TOKEN_PREFIXES.find((one) => name.startsWith(one)) ?? API_KEY_PREFIX.exec(name)?.[0];
  return prefix !== undefined && TOKEN_BODY.test(name.slice(prefix.length));
}

/** Ordinary words that mix letters and digits: `k8s`, `log4j`, `oauth2` */
const NUMERONYMS = /k[38]s|e2e|i18n|2fa|[a-z]{1,9}4j|x509|ec2|sha\d+|md5|base64|p12|o?auth[02]/gi;
/** Those so short that they count only at the end of a word: `S3`, `R2`, `v1` */
const SHORT_NUMERONYMS = /(?:[Ss]3|[RBVv]\d)(?![a-z])/g;
/** `Client`, `id`, `URL`, `42` */
const WORD = /[A-Z]?[a-z]+|[A-Z]{1,253}(?![a-z])|\d+/g;
/** `myApiKey2` */
const NUMBERED_CAMEL_CASE = /^[a-z]+(?:[A-Z][a-z]{2,})+\d$/;

/** A run that lacks small letters, capitals or digits has to be this long before it can be told from a word. */
const MIN_UNMIXED_LENGTH = 16;
/** A run that has all three has to fall into this many words. */
const MIN_MIXED_WORDS = 3;
/** The words of a real name are at least this long on average. In a short name they may be abbreviations. */
const MIN_MEAN_WORD_LENGTH = 3.2;
const MIN_MEAN_WORD_LENGTH_IF_SHORT = 2.1;
const SHORT_RUN_LENGTH = 12;
const MIN_BASE64_LENGTH = 32;

/** In base64, zero bytes make runs of capitals, which pass for words. No name is that long with so few small letters. */
function looksLikeBase64(run: string): boolean {
  const capitalsAndDigits = run.replace(/[a-z]/g, '').length;
  return run.length >= MIN_BASE64_LENGTH && capitalsAndDigits > run.length / 3;
}

/** Whether, in a run of letters and digits, the two alternate faster than words do. */
function isScrambled(run: string): boolean {
  if (run.length < MIN_UNMIXED_LENGTH && !/[A-Z]/.test(run)) return false;
  const rest = run.replace(NUMERONYMS, '').replace(SHORT_NUMERONYMS, '');
  const words = rest.match(WORD)?.length ?? 0;
  const meanWordLength = rest.length / words;
  const isMixed = /[a-z]/.test(rest) && /[A-Z]/.test(rest) && /\d/.test(rest);
  if (!isMixed) return rest.length >= MIN_UNMIXED_LENGTH && meanWordLength < MIN_MEAN_WORD_LENGTH;
  if (words < MIN_MIXED_WORDS || NUMBERED_CAMEL_CASE.test(rest)) return false;
  const least = rest.length < SHORT_RUN_LENGTH ? MIN_MEAN_WORD_LENGTH_IF_SHORT : MIN_MEAN_WORD_LENGTH;
  return meanWordLength < least || looksLikeBase64(rest);
}

/** Most names are too short to be a token or to look random without a capital: `db-password` */
const SHORT_AND_SMALL = /^[^A-Z]{0,15}$/;

function looksLikeValue(name: string): boolean {
  if (SHORT_AND_SMALL.test(name)) return false;
  return startsLikeToken(name) || name.split(/[^A-Za-z0-9]+/).some(isScrambled);
}

/** `tls.key`, `DB_PASSWORD` */
export const VALID_KEY = /^[-.\w]{1,253}$/;

/** A slip of indentation turns a value into a key. So a key is shown only if Kubernetes would take it and it reads like one. */
export function showKey(key: string): string {
  return VALID_KEY.test(key) && !looksLikeValue(key) ? key.replaceAll(TEMPLATED, '{{…}}') : WITHHELD;
}

/** `app.kubernetes.io/` */
const DOMAIN_PREFIX = /^[-a-z0-9]+\.[-a-z0-9.]+\//;
/** Kubernetes' limit: a domain of 253 characters, a slash, and a name of 63. */
const MAX_FIELD_LENGTH = 317;

/** The name of a field, a label, an annotation or a type, which may have a domain before it. */
export function showField(name: string): string {
  if (name.length > MAX_FIELD_LENGTH) return WITHHELD;
  return showKey(name.replace(DOMAIN_PREFIX, '')) === WITHHELD ? WITHHELD : name;
}

/** `db-credentials.v2`, or no name at all */
const VALID_NAME = /^(?:[a-z0-9][-a-z0-9.]{0,252})?$/;

/** Real names often end in a hash, so only a name that is nothing but a hash counts as a value. */
export function showName(name: string): string {
  if (!VALID_NAME.test(name) || startsLikeToken(name)) return WITHHELD;
  const isOneRun = !/[-.]/.test(name);
  return isOneRun && isScrambled(name) ? WITHHELD : name;
}

/** Kubernetes lets roles and their bindings have nearly any name: `system:controller:job-controller` */
const VALID_RBAC_NAME = /^[^/%]{0,253}$/;

export function showRbacName(name: string): string {
  return VALID_RBAC_NAME.test(name) && !looksLikeValue(name) ? name : WITHHELD;
}
