import { type Cel, or, slot } from '../cel/expression.ts';
import { entryText, hasEntry } from '../cel/request.ts';
import type { Metadata } from './metadata.ts';

export const PROTECTED_LABEL = 'secretgate/protected';
export const SEALING_KEY_LABEL = 'sealedsecrets.bitnami.com/sealed-secrets-key';

export type Protection = 'policy' | 'label' | 'sealing key';

/** Why a stored Secret is protected, if it is. */
export function protectionOf(
  { namespace, name, labels }: Metadata,
  listed: (namespace: string, name: string) => boolean,
): Protection | undefined {
  if (listed(namespace, name)) return 'policy';
  if (labels.has(SEALING_KEY_LABEL)) return 'sealing key';
  return labels.get(PROTECTED_LABEL) === 'true' ? 'label' : undefined;
}

/** `protectionOf` the stored object. With a very long `protectedSecrets` it says yes more often. */
export const MAY_BE_PROTECTED: Cel = or(
  `${entryText('oldObject', 'labels', PROTECTED_LABEL)} == "true"`,
  hasEntry('oldObject', 'labels', SEALING_KEY_LABEL),
  `(request.namespace + "/" + oldObject.metadata.name).matches(${slot('protectedSecrets')})`,
);
