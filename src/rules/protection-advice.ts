import { NAMESPACE } from '../kinds/namespace.ts';
import {
  hasProtectedLabel,
  PROTECTED_LABEL,
  type Protection,
  SEALING_KEY_LABEL,
  SEALING_KEY_NAME,
} from '../kinds/protection.ts';
import { SECRET } from '../kinds/secret.ts';
import { CREATED_BY_LABEL } from '../tools/controllers.ts';
import { showName } from '../values/names.ts';
import type { Circumstances, Deletion, SecretWrite } from './subject.ts';

export const WHY_PROTECTED: Record<Protection, string> = {
  policy: 'it is listed in protectedSecrets',
  label: `it is labelled ${PROTECTED_LABEL}=true`,
  'sealing key': 'it is a Sealed Secrets sealing key',
};

function kubectl(verb: string, { kind, metadata }: Circumstances): string {
  const name = showName(metadata.name);
  return kind === NAMESPACE
    ? `kubectl ${verb} namespace ${name}`
    : `kubectl ${verb} secret ${name} -n ${showName(metadata.namespace)}`;
}

/** The arguments of `kubectl label` that leave nothing protecting an object. */
function unlabelling({ kind, metadata }: SecretWrite | Deletion): string {
  const changes = metadata.labels.has(SEALING_KEY_LABEL) ? [`${SEALING_KEY_LABEL}-`] : [];
  if (kind === SECRET && metadata.name === SEALING_KEY_NAME) changes.push(`${PROTECTED_LABEL}=false --overwrite`);
  else if (changes.length === 0 || hasProtectedLabel(metadata)) changes.push(`${PROTECTED_LABEL}-`);
  return changes.join(' ');
}

export function liftAdvice(subject: SecretWrite | Deletion, protection: Protection): string {
  if (protection === 'policy')
    return 'To do so on purpose, first take it out of protectedSecrets or add an allowlist entry.';
  // A write is judged by the stored labels.
  const stored = subject.type === 'write' && subject.old ? { ...subject, metadata: subject.old.metadata } : subject;
  return `To do so on purpose, first run "${kubectl('label', subject)} ${unlabelling(stored)}".`;
}

export function disownAdvice(subject: Circumstances): string {
  return `Remove the dangling owner reference: ${kubectl('patch', subject)} --type=merge -p '{"metadata":{"ownerReferences":null}}'.`;
}

/** External Secrets finds what to delete by the owner reference in one case, and by its label in the other. */
export function detachAdvice(subject: Circumstances): string {
  const patch = JSON.stringify({ metadata: { ownerReferences: null, labels: { [CREATED_BY_LABEL]: null } } });
  return `To keep the Secret and let it go on, run: ${kubectl('patch', subject)} --type=merge -p '${patch}'.`;
}
