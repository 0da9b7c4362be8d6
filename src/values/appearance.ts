// What a value looks like by itself, whatever its name.
import { matcherOf } from '../text/regex.ts';
import { wordList } from '../text/words.ts';
import { parseJson } from '../yaml/json.ts';
import { isComposed } from './placeholder.ts';
import { isStandIn } from './stand-in.ts';

/** Whether a value is spelt out: it is not empty, not filled in later, and no stand-in for the real one. */
export function isLiteral(value: string): boolean {
  return value !== '' && !isComposed(value) && !isStandIn(value);
}

/** Whether a value looks random and is still safe to publish. */
export const isPublicMaterial = matcherOf({
  /** `-----BEGIN CERTIFICATE`, `-----BEGIN RSA PUBLIC KEY` */
  pem: /^-----BEGIN (?:CERTIFICATE|[A-Z ]{0,8}PUBLIC KEY)/,
  /** The first line of a certificate, in base64: `LS0tLS1CRUdJTiBDRVJU` */
  encodedCertificate: /^LS0tLS1CRUdJTiBDRVJU/,
  /** `ssh-ed25519 AAAA`, `ecdsa-sha2-nistp256 AAAA`, `AAAAC3NzaC1l` */
  sshPublicKey: /^(?:ssh-(?:rsa|ed25519) |ecdsa-sha2-|AAAA(?:[BC]3NzaC1|E2VjZHNh))/,
  /** A wallet's: `xpub6a…` */
  extendedKey: /^[xyzt]pub[6D]\w{100}/,
  /** `age1q…` */
  ageRecipient: /^age1[a-z0-9]{50}/,
  /** What kubeseal has encrypted: `AgBa…` */
  sealed: /^Ag[A-D][\w+/]{300}/,
  /** `sha256:0a1b` */
  digest: /^sha(?:256|512):/,
});

/** The start of a long value is enough to tell whether it is random. */
const SAMPLE_LENGTH = 256;
/** Random text goes from one class of character to another at least this often. */
const CHARACTERS_PER_CHANGE = 6;

/** No spaces, dots or colons, so no sentence, host name or address: `a1B2…` */
const UNBROKEN_RUN = /^[\w+/=!@#$%^&*~-]{16,}$/;
/** Also as Grafana marks a query: `123e4567-e89b-12d3-a456-426614174000`, `Q-123e4567-e89b-12d3-a456-426614174000-0` */
const UUID = /^(?:Q-)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?:-\d)?$/i;
/** `aB`, `a1`, `B2`, `3c`. A capital before a small letter is how words start, and does not count. */
const CHANGE_OF_CLASS = /[a-z][A-Z\d]|[A-Z]\d|\d[A-Za-z]/g;

/** Random bytes, in base64 or as a seed in base32: `aB1…==`, `SA2…` */
const ENCODED_BYTES = /^(?:(?=.*[a-z])(?=.*\d)[A-Za-z0-9+/]{22,86}={1,2}|S[A-D][A-Z2-7]{54})$/;

export const isUuid = (value: string): boolean => UUID.test(value);

/** One run of characters that no person would have typed, and no host name, path or UUID. */
export function looksGenerated(value: string): boolean {
  const sample = value.slice(0, SAMPLE_LENGTH);
  if (!UNBROKEN_RUN.test(sample) || UUID.test(sample) || !/\d/.test(sample)) return false;
  if (ENCODED_BYTES.test(sample)) return true;
  const changes = sample.match(CHANGE_OF_CLASS)?.length ?? 0;
  return changes >= sample.length / CHARACTERS_PER_CHANGE;
}

/** Small letters, capitals and a digit, and nothing of a path or a list of options: `Tr0ub4dor&3` */
const WELL_CHOSEN = /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[^\s/:=()]{8,80}$/;

/** Such as a person makes up to meet the rules for a password. */
export const looksChosen = (value: string): boolean => WELL_CHOSEN.test(value);

/** `abcd efgh ijkl mnop` */
const FOUR_GROUPS = /^[a-z]{4}(?: [a-z]{4}){3}$/;

/** What a mail provider issues to an app. A group without a vowel tells it from four words. */
export const isAppPassword = (value: string): boolean =>
  FOUR_GROUPS.test(value) && value.split(' ').some((group) => !/[aeiouy]/.test(group));

const hasConfigurationSyntax = matcherOf({
  /** `port: 80`, `port=80`, but not the padding of base64 */
  assignment: /[:=][ \t]{0,16}[^\s=]/,
  closingTag: /<\//,
  endOfStatement: /;$/m,
});

const WORDS_OF_PROSE = wordList('the this that you your should must will for with to of is be');
const MIN_WORDS_OF_PROSE = 4;

/** Such as a note that stands in the place of a key until that is made. */
function isProse(text: string): boolean {
  const words = new Set(text.slice(0, SAMPLE_LENGTH).toLowerCase().split(/\s/));
  return WORDS_OF_PROSE.filter((word) => words.has(word)).length >= MIN_WORDS_OF_PROSE;
}

/** Whether a value is a file of settings or of prose, and so not one credential. */
export function isConfiguration(text: string): boolean {
  if (text.includes('\n') && (hasConfigurationSyntax(text) || isProse(text))) return true;
  return /^[[{]/.test(text) && typeof parseJson(text) === 'object';
}
