// Tells a credential from configuration, in a Secret and outside one.
import { isUtf8 } from 'node:buffer';
import { countLineBreaks } from '../text/lines.ts';
import { isConfiguration, isLiteral, isPublicMaterial, looksGenerated } from './appearance.ts';
import { hintOf } from './credential-name.ts';
import { embeddedCredentialOffset } from './embedded-credential.ts';
import { isNamedCredential } from './named-credential.ts';
import { withoutPlaceholders } from './placeholder.ts';

/** The keys of binary files that hold no credential: `ca.der`, `logo.png`, `truststore.jks` */
const PUBLIC_BINARY = /\.(?:crt|cer|der|crl|gz|png|jpe?g|ico)$|truststore/i;

/** A shorter text has no room for a credential and the syntax around it. */
const MIN_SEARCHED_LENGTH = 8;

/** Whether all of a Secret's value is one credential, as opposed to having one somewhere inside. */
function isCredentialItself(key: string, text: string): boolean {
  const hint = hintOf(key);
  const isCount = hint === 'mention' && /^\d+$/.test(text);
  if (hint === 'plain' || isCount) return false;
  if (!isLiteral(text) || isPublicMaterial(text) || isConfiguration(text)) return false;
  return hint !== 'none' || looksGenerated(text);
}

/** Whether a value of a Secret is a literal credential: not ciphertext, a placeholder, public material or configuration. */
export function isCredential(key: string, value: Buffer): boolean {
  // A slip in the YAML can turn a value, such as a connection string, into a key.
  if (/[:=]/.test(key) && embeddedCredentialOffset('', key) !== undefined) return true;
  if (!isUtf8(value)) return !PUBLIC_BINARY.test(key);
  const text = value.toString().trim();
  return isCredentialItself(key, text) || embeddedCredentialOffset(key, withoutPlaceholders(text)) !== undefined;
}

/** The line, from 1, on which a setting outside a Secret holds a credential. Undefined if it holds none. */
export function credentialLine(name: string, value: string): number | undefined {
  if (!value.includes('\n') && isNamedCredential(name, value.trim()) && !isConfiguration(value)) return 1;
  if (value.length < MIN_SEARCHED_LENGTH) return undefined;
  const text = withoutPlaceholders(value);
  const offset = embeddedCredentialOffset(name, text);
  return offset === undefined ? undefined : 1 + countLineBreaks(text.slice(0, offset));
}
