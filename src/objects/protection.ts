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
