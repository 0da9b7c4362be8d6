import { and, not, or } from '../cel/expression.ts';
import { HAS_DATA, IS_UPDATE, MAX_KEYS_IN_LOOP } from '../cel/request.ts';
import { MAY_BE_PROTECTED, PROTECTED_LABEL, type Protection, SEALING_KEY_LABEL } from '../kinds/protection.ts';
import { writtenKeys } from '../kinds/secret.ts';
import { clip, quote } from '../text/words.ts';
import { admissionRule, type AdmissionViolation } from './rule.ts';
import type { SecretDeletion, SecretWrite, Subject } from './subject.ts';

const WHY: Record<Protection, string> = {
  policy: 'it is listed in protectedSecrets',
  label: `it is labelled ${PROTECTED_LABEL}=true`,
  'sealing key': 'it is a Sealed Secrets sealing key',
};

function kubectl(verb: string, { metadata }: Subject): string {
  return `kubectl ${verb} secret ${clip(metadata.name)} -n ${clip(metadata.namespace)}`;
}

function onPurpose(subject: Subject, protection: Protection): string {
  if (protection === 'policy')
    return 'To do so on purpose, first take it out of protectedSecrets or add an allowlist entry.';
  const label = protection === 'label' ? PROTECTED_LABEL : SEALING_KEY_LABEL;
  return `To do so on purpose, first run "${kubectl('label', subject)} ${label}-".`;
}

function disown(subject: Subject): string {
  return `Remove the dangling owner reference: ${kubectl('patch', subject)} --type=merge -p '{"metadata":{"ownerReferences":null}}'.`;
}

function deletion(subject: SecretDeletion, protection: Protection): AdmissionViolation {
  const why = WHY[protection];
  if (subject.by === 'namespace controller') {
    // Refusing would leave the namespace in Terminating for ever.
    return {
      cause: `it was deleted with its namespace, although ${why}.`,
      fix: 'If that was a mistake, restore it from a backup.',
      brief: 'goes with its namespace',
      atMost: 'record',
    };
  }
  if (subject.by === 'garbage collector') {
    return {
      cause: `the garbage collector wants it, as its owner is going or gone, but ${why}. Refusing only postpones that.`,
      fix: `${disown(subject)} Or let it go. ${onPurpose(subject, protection)}`,
      brief: 'is protected; remove its owner reference',
    };
  }
  return {
    cause: `it may not be deleted, because ${why}.`,
    fix: onPurpose(subject, protection),
    brief: 'is protected; lift that before deleting it',
  };
}

function write(subject: SecretWrite, protection: Protection): AdmissionViolation | undefined {
  const { place, secret, old, owners } = subject;
  if (old && writtenKeys(old).length > 0 && writtenKeys(secret).length === 0) {
    return {
      cause: `it may not be emptied, because ${WHY[protection]}.`,
      fix: onPurpose(subject, protection),
      brief: 'is protected; lift that before emptying it',
    };
  }
  // The garbage collector leaves an object alone while any of its owners lives.
  const [first] =
    place === 'audit' && owners?.every(({ state }) => state === 'gone' || state === 'terminating') ? owners : [];
  if (!first) return undefined;
  return {
    cause: `its owner, ${clip(first.kind)} ${quote(first.name)}, is ${first.state}, so the garbage collector will take it as soon as the webhook is down.`,
    fix: disown(subject),
    brief: 'has no living owner; remove its owner reference',
    atMost: 'warn',
  };
}

const EMPTIES = and(
  'has(oldObject.data)',
  or(
    not(HAS_DATA),
    and(
      'object.data != oldObject.data',
      or(
        `size(object.data) > ${MAX_KEYS_IN_LOOP}`,
        'object.data.all(key, object.data[key] == "" || object.data[key] == null)',
      ),
    ),
  ),
);

export const protectedSecret = admissionRule({
  id: 'protected-secret',
  defaultAction: 'deny',
  places: ['admission', 'audit'],
  takes: ['write', 'deletion'],
  selectors: ['users', 'groups'],
  summary: 'a protected Secret is deleted or emptied',
  explanation: `A Secret is protected if it is listed in protectedSecrets, is labelled secretgate/protected=true, or is a
Sealed Secrets sealing key. That holds against the garbage collector and deletecollection, but not against the deletion
of its namespace, which is only logged, and not while the webhook is down. "audit" warns of a protected Secret whose
owners are gone.

To delete one on purpose, first remove the label or the policy entry.`,
  filter: { writes: and(IS_UPDATE, MAY_BE_PROTECTED, EMPTIES), deletions: MAY_BE_PROTECTED },
  example: {
    stored: { metadata: { labels: { [PROTECTED_LABEL]: 'true' } }, data: { password: 'eA==' } },
    applied: { data: { password: '' } },
  },
  check(subject) {
    if (!subject.protection) return [];
    const found =
      subject.type === 'deletion' ? deletion(subject, subject.protection) : write(subject, subject.protection);
    return found ? [found] : [];
  },
});
