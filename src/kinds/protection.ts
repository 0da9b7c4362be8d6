import { and, type Cel, constant, or } from '../cel/expression.ts';
import { entryText, hasEntry, STORED_NAMESPACE } from '../cel/request.ts';
import type { Metadata } from './metadata.ts';

export const PROTECTED_LABEL = 'secretgate/protected';
export const SEALING_KEY_LABEL = 'sealedsecrets.bitnami.com/sealed-secrets-key';

/** Sealed Secrets loads the Secret of this name as a key, with or without its label. */
export const SEALING_KEY_NAME = 'sealed-secrets-key';

export type Protection = 'policy' | 'label' | 'sealing key';

export const hasProtectedLabel = ({ labels }: Metadata): boolean => labels.get(PROTECTED_LABEL) === 'true';

export function isSealingKey({ name, labels }: Metadata): boolean {
  return labels.has(SEALING_KEY_LABEL) || (name === SEALING_KEY_NAME && labels.get(PROTECTED_LABEL) !== 'false');
}

/** Why a stored Secret is protected, if it is. */
export function protectionOf(
  metadata: Metadata,
  listed: (namespace: string, name: string) => boolean,
): Protection | undefined {
  if (listed(metadata.namespace, metadata.name)) return 'policy';
  if (isSealingKey(metadata)) return 'sealing key';
  return hasProtectedLabel(metadata) ? 'label' : undefined;
}

// The same tests in CEL, of the stored object.
const LABEL = entryText('oldObject', 'labels', PROTECTED_LABEL);
export const HAS_PROTECTED_LABEL: Cel = `${LABEL} == "true"`;
export const IS_SEALING_KEY: Cel = or(
  hasEntry('oldObject', 'labels', SEALING_KEY_LABEL),
  and(`oldObject.metadata.name == ${constant(SEALING_KEY_NAME)}`, `${LABEL} != "false"`),
);

/** `patterns` is a regular expression for NAMESPACE/NAME. */
export const storedNameMatches = (patterns: Cel): Cel =>
  `(${STORED_NAMESPACE} + "/" + oldObject.metadata.name).matches(${patterns})`;
