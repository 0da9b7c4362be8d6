// Tells a credential from configuration, in a Secret and outside one.

import { isUtf8 } from 'node:buffer';
import { lineFinder } from '../text/lines.ts';
import { matcherOf } from '../text/regex.ts';
import { unquoted, wordList } from '../text/words.ts';
import { isAppPassword, isConfiguration, isLiteral, isPublicMaterial, looksGenerated } from './appearance.ts';
import { hintOf, mentionsCredential, type NameHint, suggestsCredential } from './credential-name.ts';
import { withDefaults } from './defaults.ts';
import { defaultCredentials, embeddedCredentials, sightingsIn } from './embedded-credential.ts';
import { isEncodedKeystore } from './keystore.ts';
import { isNamedCredential } from './named-credential.ts';
import { hasPlaceholder, withoutPlaceholders } from './placeholder.ts';
import type { Sighting } from './sighting.ts';
import { isLeftToFillIn, isOnlyLeftToFillIn, withStandInsFilled } from './stand-in.ts';

/** The keys of binary files that hold no credential: `ca.der`, `logo.png`, `truststore.jks` */
const PUBLIC_BINARY = /\.(?:crt|cer|der|crl|gz|png|jpe?g|ico)$|truststore/i;

/** `true`, `off`, `30` */
const SWITCH = /^(?:true|false|yes|no|on|off|\d{1,3})$/i;

/** What a setting such as `SASL_AUTH` or `SECRET_MANAGER` chooses from. Names of databases are left out: they serve as passwords. */
const METHODS = new Set(
  wordList(`plain login scram-sha-1 scram-sha-256 scram-sha-512 cram-md5 md5 gssapi kerberos oauthbearer oauth oauth2 oidc starttls cookie header
    openid saml ldap basic bearer digest jwt iam mtls tls ssl x509 trust anonymous enabled disabled required optional
    auto internal external db database file env memory local vault kubernetes k8s aws gcp azure kms sha256 sha512 hs256 hs512 rs256 es256`),
);

/** A shorter text has no room for a credential and the syntax around it. */
const MIN_SEARCHED_LENGTH = 8;

/** `DB_PASSWORD_PROD` only mentions a credential, and still holds one. */
const choosesMethod = (key: string, hint: NameHint, text: string): boolean =>
  (hint === 'mention' || hint === 'weak' || /hash$/i.test(key)) &&
  !/pass/i.test(key) &&
  METHODS.has(unquoted(text).toLowerCase());

const isHeaderName = matcherOf({
  /** `X-B3-TraceId`, `HTTP_REMOTE_USER` */
  prefixed: /^(?:x|http)[-_][\w-]{1,60}$/i,
  /** `Authorization`, `api-key`, `Remote-User` */
  common: /^(?:auth[a-z]{0,9}ion|cookie|(?:[a-z]{1,12}-?)?(?:key|token|user))$/i,
});

const namesHeader = (key: string, text: string): boolean => /header$/i.test(key) && isHeaderName(unquoted(text));

const hasRandomPart = (text: string): boolean => text.split(/[\s"',?&=:.[\]{}<>]/).some(looksGenerated);

/** `API_KEYS` with a list or a mapping of them, in JSON. */
const isGroupOfCredentials = (key: string, text: string): boolean =>
  key.toLowerCase().endsWith('s') && hintOf(key.slice(0, -1)) === 'secret' && hasRandomPart(text);

/** Whether all of a Secret's value is one credential, as opposed to having one somewhere inside. */
function isCredentialItself(key: string, text: string): boolean {
  const hint = hintOf(key);
  const isCount = hint === 'mention' && /^\d+$/.test(text);
  if (hint === 'plain' || isCount || choosesMethod(key, hint, text) || namesHeader(key, text)) return false;
  if (!isLiteral(text) || isPublicMaterial(text)) return false;
  if (isConfiguration(text)) return isGroupOfCredentials(key, text);
  return hint !== 'none' || looksGenerated(text) || isAppPassword(text);
}

/** One credential in a value. Its text is for comparing, and goes into no finding. */
export interface FoundCredential {
  readonly text: string;
  /** In the value, from 1. */
  readonly line: number;
  /** Its text is base64. */
  readonly isBinary?: true;
  /** It is only a part of the value. */
  readonly isInside?: true;
  /** The name that it has there. */
  readonly setting?: string;
}

function placed(sightings: readonly Sighting[], text: string): FoundCredential[] {
  if (sightings.length === 0) return [];
  const lineAt = lineFinder(text);
  return sightings.map(({ offset, ...sighting }) => ({ ...sighting, line: lineAt(offset), isInside: true }));
}

function credentialsInside(key: string, value: string): FoundCredential[] {
  const text = withoutPlaceholders(withDefaults(value));
  const found = placed(embeddedCredentials(key, text), text);
  const idOf = ({ line, text: literal }: FoundCredential): string => `${line} ${literal}`;
  const seen = new Set(found.map(idOf));
  return [...found, ...placed([...defaultCredentials(value)], value).filter((one) => !seen.has(idOf(one)))];
}

const hasAny = (sightings: Generator<Sighting>): boolean => !sightings.next().done;

/** A slip in the YAML can turn a value, such as a connection string, into a key. */
const isCredentialAsKey = (key: string): boolean => /[:=]/.test(key) && hasAny(sightingsIn('', key));

/** Whether a value of a Secret is a literal credential: not ciphertext, a placeholder, public material or configuration. */
export function isCredential(key: string, value: Buffer): boolean {
  if (isCredentialAsKey(key)) return true;
  if (!isUtf8(value)) return !PUBLIC_BINARY.test(key);
  const written = value.toString().trim();
  const text = withDefaults(written);
  if (isCredentialItself(key, text)) return true;
  return hasAny(sightingsIn(key, withoutPlaceholders(text))) || hasAny(defaultCredentials(written));
}

/**
 * Whether a value that is no credential has a stand-in where one belongs, as all of it or inside a URL or a file. Once
 * that is deployed, it is the credential, and one that anybody can guess.
 */
export function holdsStandIn(key: string, value: Buffer): boolean {
  const text = value.toString().trim();
  const isOfCredential = hintOf(key) === 'secret' || /^secret$/i.test(key);
  const isStandIn = isOfCredential ? isLeftToFillIn(text) : suggestsCredential(key) && isOnlyLeftToFillIn(text);
  // No program expands `<password>`, or the `<nil>` that Helm makes of an unset value, as one may a variable.
  if (isStandIn) return !hasPlaceholder(text) || /^<[\w.-]+>$/.test(text);
  const written = withoutPlaceholders(text);
  const filled = withStandInsFilled(written);
  return filled !== written && hasAny(sightingsIn(key, filled));
}

/** `password`, `api_key` */
const TALK_OF_CREDENTIAL = /pass|pwd|secret|token|credential|auth|users|community|[a-z][-_]?keys?\b/i;

/** Whether a value that is not taken for a credential is also plainly something else. `value: sesame` is neither. */
export function isEvidentlyPlain(key: string, value: Buffer): boolean {
  const text = value.toString().trim();
  if (text === '' || !isUtf8(value) || isPublicMaterial(text) || SWITCH.test(text)) return true;
  if (holdsStandIn(key, value)) return false;
  // In a file, a credential may stand in a way that is not known.
  if (isConfiguration(text)) return !TALK_OF_CREDENTIAL.test(`${key} ${text}`) && !hasRandomPart(text);
  if (hintOf(key) !== 'plain') return false;
  // A client's id looks random, and is none. An address with a random part may well be one.
  const isSuspect = mentionsCredential(key) || text.includes('://');
  return !isSuspect || !text.split(/[/?&=:.]/).some(looksGenerated);
}

/** Each credential in a value of a Secret that `isCredential`. */
export function credentialsOfKey(key: string, value: Buffer): FoundCredential[] {
  if (isCredentialAsKey(key)) return [{ text: key, line: 1 }];
  if (!isUtf8(value)) return [{ text: value.toString('base64'), line: 1, isBinary: true }];
  const written = value.toString();
  const text = withDefaults(written.trim());
  // One key can hold several private keys.
  const inside = isCredentialItself(key, text) && !text.startsWith('-----BEGIN') ? [] : credentialsInside(key, written);
  const [only, other] = inside;
  if (!only) return [{ text, line: 1 }];
  return !other && text.startsWith(only.text) ? [{ text: only.text, line: 1 }] : inside;
}

/** `eyJhdXRocyI6e319eyJhdXRocyI6e319` */
const LONG_BASE64 = /^[A-Za-z0-9+/]{32,}={0,2}$/;

/** Charts take a private key or a pull Secret in base64. Undefined if a value is no base64 of a text. */
function textBehind(value: string): string | undefined {
  const bytes = LONG_BASE64.test(value) ? Buffer.from(value, 'base64') : undefined;
  return bytes && isUtf8(bytes) ? bytes.toString() : undefined;
}

/** Each credential in a setting outside a Secret. */
export function credentialsOfSetting(name: string, value: string): FoundCredential[] {
  if (!value.includes('\n') && suggestsCredential(name)) {
    const text = withDefaults(value.trim());
    if (isNamedCredential(name, text) && !isConfiguration(text)) return [{ text, line: 1 }];
  }
  if (value.length < MIN_SEARCHED_LENGTH) return [];
  if (isEncodedKeystore(value)) return [{ text: value.trim(), line: 1 }];
  const decoded = textBehind(value);
  if (decoded === undefined) return credentialsInside(name, value);
  return credentialsInside(name, decoded).map((credential) => ({ ...credential, line: 1 }));
}
